(extends_clause value: [(identifier) @extends (member_expression property: (_) @extends)])
(implements_clause
  [(type_identifier) @extends
   (nested_type_identifier name: (_) @extends)
   (generic_type name: [(type_identifier) @extends (nested_type_identifier name: (_) @extends)])])
(extends_type_clause
  [(type_identifier) @extends
   (nested_type_identifier name: (_) @extends)
   (generic_type name: [(type_identifier) @extends (nested_type_identifier name: (_) @extends)])])
