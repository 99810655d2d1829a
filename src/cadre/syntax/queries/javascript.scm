(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(field_definition property: (_) @name) @field

; Names: references, scopes, declarations and types.

(class_heritage (_) @base)
(formal_parameters (identifier) @local)
(field_definition property: (_) @declared value: (_)? @value)
