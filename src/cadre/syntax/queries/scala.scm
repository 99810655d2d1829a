(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @interface
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @field
(type_definition name: (_) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable

(comment) @comment
(block_comment) @comment
(annotation) @decorator

; Names: references, scopes, declarations and types.

[(identifier) (type_identifier)] @reference
[(field_expression value: (_) @receiver field: (_) @member) (stable_type_identifier . (_) @receiver (type_identifier) @member .)] @same
[(call_expression function: (_) @inner) (instance_expression . (_) @inner)] @call
(infix_expression left: (_) @receiver operator: (identifier) @member @called)
[(generic_function function: (_) @inner) (parenthesized_expression (_) @inner)] @same
(generic_type type: (_) @inner type_arguments: (type_arguments . (_) @other)) @generic
(string) @string @literal
(extends_clause type: (_) @base)

[(function_definition) (function_declaration) (lambda_expression)] @routine
[(block) (case_clause)] @scope
(function_definition name: (_) @declared return_type: (_) @annotation)
(class_parameter name: (_) @attribute type: (_) @annotation)
(parameter name: (_) @local type: (_) @annotation)
[(val_definition pattern: (identifier) @local type: (_)? @annotation value: (_) @value)
 (var_definition pattern: (identifier) @local type: (_)? @annotation value: (_) @value)]
[(lambda_expression parameters: (identifier) @local) (binding name: (_) @local)]
