(class_definition name: (identifier) @name) @class
(mixin_declaration (identifier) @name (class_body) @body) @class
(extension_declaration name: (identifier) @name) @impl
(enum_declaration name: (identifier) @name) @enum
(enum_constant name: (identifier) @name) @field
(program (function_signature name: (identifier) @name) @function . (function_body) @tail)
((method_signature (_ name: (identifier) @name)) @method . (function_body) @tail)
(class_body (declaration [(function_signature name: (identifier) @name) (constructor_signature name: (identifier) @name)]) @method)
(class_body (declaration (initialized_identifier_list (initialized_identifier . (identifier) @name))) @field)
(static_final_declaration . (identifier) @name) @variable

(import_specification (configurable_uri (uri (string_literal) @source))) @import

(comment) @comment
(documentation_comment) @comment
(annotation) @decorator
