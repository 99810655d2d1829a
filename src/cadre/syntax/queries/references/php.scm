(function_call_expression function: [(name) @call (qualified_name (name) @call)])
(member_call_expression name: (name) @call)
(nullsafe_member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression [(name) @call (qualified_name (name) @call)])

(base_clause [(name) @extends (qualified_name (name) @extends)])
(class_interface_clause [(name) @extends (qualified_name (name) @extends)])
(use_declaration [(name) @extends (qualified_name (name) @extends)])
