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

; Names: references, scopes, declarations and types.

[(simple_identifier) (type_identifier) (self_expression) (super_expression)] @reference
(navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @member)) @same
(prefix_expression "." target: (simple_identifier) @member) @same
(value_argument_label (simple_identifier) @label)
(parameter external_name: (_) @ignored)
(call_expression . (_) @inner) @call
(user_type (type_identifier) @inner . (type_arguments . (_) @other)) @generic
[(optional_type wrapped: (_) @inner) (type_annotation (_) @inner) (postfix_expression target: (_) @inner)
 (try_expression expr: (_) @inner) (await_expression expr: (_) @inner)] @same
(array_type (_) @inner) @many
[(line_str_text) (multi_line_str_text)] @string
(line_string_literal) @literal
(inheritance_specifier inherits_from: (_) @base)

[(function_declaration) (init_declaration) (lambda_literal)] @routine
[(statements) (for_statement) (protocol_function_declaration)] @scope
(function_declaration name: (simple_identifier) @declared "->" . (_) @annotation)
(parameter name: (simple_identifier) @local ":" . (_) @annotation)
(property_declaration name: (pattern (simple_identifier) @local) (type_annotation)? @annotation value: (_)? @value)
(for_statement item: (pattern (simple_identifier) @local) collection: (_) @items)
(lambda_parameter name: (simple_identifier) @local)
