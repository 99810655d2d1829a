(invocation_expression
  function: [(identifier) @call
             (generic_name (identifier) @call)
             (member_access_expression name: [(identifier) @call (generic_name (identifier) @call)])
             (member_binding_expression name: [(identifier) @call (generic_name (identifier) @call)])])
(object_creation_expression
  type: [(identifier) @call
         (generic_name (identifier) @call)
         (qualified_name name: [(identifier) @call (generic_name (identifier) @call)])])

(base_list
  [(identifier) @extends
   (generic_name (identifier) @extends)
   (qualified_name name: [(identifier) @extends (generic_name (identifier) @extends)])
   (primary_constructor_base_type type: [(identifier) @extends (generic_name (identifier) @extends)])])
