(call_expression
  function: [(identifier) @call
             (scoped_identifier name: (_) @call)
             (field_expression field: (field_identifier) @call)
             (generic_function
               function: [(identifier) @call
                          (scoped_identifier name: (_) @call)
                          (field_expression field: (_) @call)])])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (_) @call)])
(struct_expression name: [(type_identifier) @call (scoped_type_identifier name: (_) @call)])
; A macro's arguments are only tokens, so there a call is a name before parentheses.
(token_tree (identifier) @call . (token_tree . "("))

(impl_item
  trait: [(type_identifier) @extends
          (scoped_type_identifier name: (_) @extends)
          (generic_type type: [(type_identifier) @extends (scoped_type_identifier name: (_) @extends)])])
(trait_item
  bounds: (trait_bounds
    [(type_identifier) @extends
     (scoped_type_identifier name: (_) @extends)
     (generic_type type: (type_identifier) @extends)]))
