(call_expression
  . [(simple_identifier) @call
     (navigation_expression suffix: (navigation_suffix suffix: (simple_identifier) @call))
     (prefix_expression (simple_identifier) @call)]
  (call_suffix . [(value_arguments . "(") (lambda_literal)]))
(constructor_expression constructed_type: (user_type (type_identifier) @call))

(inheritance_specifier inherits_from: (user_type (type_identifier) @extends . (type_arguments)? .))
