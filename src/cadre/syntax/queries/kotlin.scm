(class_declaration "interface" name: (_) @name (class_body)? @body) @interface
(class_declaration name: (_) @name (enum_class_body) @body) @enum
(class_declaration name: (_) @name (class_body)? @body) @class
(object_declaration name: (_) @name (class_body)? @body) @class
(companion_object name: (_) @name (class_body)? @body) @class
(type_alias type: (identifier) @name) @type

(function_declaration name: (_) @name (function_body)? @body) @function
(secondary_constructor "constructor" @name (block)? @body) @method

(source_file (property_declaration (variable_declaration (identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @field)
(enum_class_body (property_declaration (variable_declaration (identifier) @name)) @field)
(class_parameter ["val" "var"] . (identifier) @name) @field
(enum_entry (identifier) @name) @field

(import (qualified_identifier) @path "*"? @imported (identifier)? @as) @import

[(line_comment) (block_comment)] @comment
(annotation) @decorator

; Names: references, scopes, declarations and types.

[(identifier) (this_expression) (super_expression)] @reference
(navigation_expression . (_) @receiver (identifier) @member .) @same
(value_argument . (identifier) @label . "=")
[(call_expression . (_) @inner) (constructor_invocation . (_) @inner)] @call
(infix_expression . (_) . (identifier) @member @called)
(user_type (identifier) @inner . (type_arguments . (_) @other)) @generic
[(nullable_type (_) @inner) (parenthesized_expression (_) @inner) (unary_expression argument: (_) @inner)
 (as_expression (_) @inner .) (user_type (identifier) @inner .)] @same
(string_content) @string
(string_literal) @literal
(delegation_specifier (_) @base)

[(function_declaration) (secondary_constructor) (lambda_literal)] @routine
[(block) (for_statement)] @scope
(function_declaration name: (_) @declared (function_value_parameters) . [(user_type) (nullable_type)] @annotation)
(class_parameter (identifier) @attribute @declared . [(user_type) (nullable_type)] @annotation)
[(parameter . (identifier) @local . (_) @annotation) (variable_declaration . (identifier) @local . (_) @annotation)]
(property_declaration (variable_declaration . (identifier) @local) "=" . (_) @value)
(variable_declaration . (identifier) @local)
