(call_expression
  function: [(template_function name: (_) @call)
             (field_expression field: (template_method name: (_) @call))
             (qualified_identifier
               name: [(identifier) @call
                      (template_function name: (_) @call)
                      (qualified_identifier
                        name: [(identifier) @call
                               (template_function name: (_) @call)
                               (qualified_identifier name: (identifier) @call)])])])
(new_expression
  type: [(type_identifier) @call
         (template_type name: (_) @call)
         (qualified_identifier name: [(type_identifier) @call (template_type name: (_) @call)])])
(declaration
  type: [(type_identifier) @call (qualified_identifier name: (type_identifier) @call)]
  declarator: (init_declarator value: (argument_list)))

(base_class_clause
  [(type_identifier) @extends
   (template_type name: (_) @extends)
   (qualified_identifier
     name: [(type_identifier) @extends
            (template_type name: (_) @extends)
            (qualified_identifier name: (type_identifier) @extends)])])
