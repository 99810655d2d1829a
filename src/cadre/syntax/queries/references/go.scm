(call_expression
  function: [(identifier) @call
             (selector_expression field: (_) @call)
             (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])])
(composite_literal
  type: [(type_identifier) @call
         (qualified_type name: (_) @call)
         (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)])])
; The grammar cannot tell `f[T](x)` from a conversion.
(type_conversion_expression
  type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))

; Embedding is the nearest thing to inheritance.
(field_declaration
  !name
  type: [(type_identifier) @extends
         (qualified_type name: (_) @extends)
         (generic_type type: (type_identifier) @extends)])
(interface_type (type_elem . [(type_identifier) @extends (qualified_type name: (_) @extends)] .))
