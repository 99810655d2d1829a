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

; Names: references, scopes, declarations and types.

; The grammar gives a chain of members as a flat list, so only the first member has a known receiver.
[(identifier) (type_identifier) (this) (super)] @reference
([(identifier) (this)] @receiver
  . (selector [(unconditional_assignable_selector (identifier) @member) (conditional_assignable_selector (identifier) @member)]))
[(unconditional_assignable_selector (identifier) @member) (conditional_assignable_selector (identifier) @member)
 (cascade_selector (identifier) @member)]
([(identifier) @called (selector (_ (identifier) @called))] . (selector (argument_part)))
(new_expression (type_identifier) @inner) @call
(label (identifier) @label)
((string_literal) @string (#not-match? @string "\\$"))
[(superclass (type_identifier) @base) (mixins (type_identifier) @base) (interfaces (type_identifier) @base)]

(block) @scope
(formal_parameter_list) @scope
(declaration (type_identifier) @annotation . (initialized_identifier_list (initialized_identifier . (identifier) @declared)))
(initialized_variable_definition (type_identifier)? @annotation name: (_) @local)
