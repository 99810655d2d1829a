(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration
  declaration_kind: "extension"
  name: (user_type (type_identifier) @name . (type_arguments)? .)) @impl
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (_) @name) @interface
(typealias_declaration "typealias" . (type_identifier) @name) @type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @type
(macro_declaration "macro" . (simple_identifier) @name) @macro

(function_declaration
  name: [(simple_identifier) (custom_operator) (bang)
         "==" "!=" "===" "<" ">" "<=" ">=" "+" "-" "*" "/" "%" "+=" "-=" "*=" "/=" "&" "|" "^" "<<" ">>" "~"] @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @method
(init_declaration "init" @name) @method
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name (computed_property)? @body) @method

(source_file (property_declaration name: (pattern (simple_identifier) @name) (computed_property)? @body) @variable)
(class_body (property_declaration name: (pattern (simple_identifier) @name) (computed_property)? @body) @field)
(enum_class_body
  (property_declaration name: (pattern (simple_identifier) @name) (computed_property)? @body) @field)
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @field
(enum_entry name: (simple_identifier) @name) @field

(import_declaration (identifier) @source) @import

[(comment) (multiline_comment)] @comment
(modifiers (attribute) @decorator)
