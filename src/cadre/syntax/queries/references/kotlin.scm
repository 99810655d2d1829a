(call_expression . [(identifier) @call (navigation_expression (identifier) @call .)])
(infix_expression . (_) . (identifier) @call . (_))

(delegation_specifier
  [(user_type (identifier) @extends . (type_arguments)? .)
   (constructor_invocation (user_type (identifier) @extends . (type_arguments)? .))
   (explicit_delegation (user_type (identifier) @extends . (type_arguments)? .))])
