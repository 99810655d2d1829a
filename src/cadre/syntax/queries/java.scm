(class_declaration name: (identifier) @name) @class
(record_declaration name: (identifier) @name) @class
(interface_declaration name: (identifier) @name) @interface
(annotation_type_declaration name: (identifier) @name) @interface
(enum_declaration name: (identifier) @name) @enum

(method_declaration name: (identifier) @name) @method
(constructor_declaration name: (identifier) @name) @method
(compact_constructor_declaration name: (identifier) @name) @method
(annotation_type_element_declaration name: (identifier) @name) @method

(field_declaration declarator: (variable_declarator name: (identifier) @name)) @variable
(constant_declaration declarator: (variable_declarator name: (identifier) @name)) @variable
(enum_constant name: (identifier) @name) @field

(import_declaration (scoped_identifier scope: (_) @source name: (_) @imported) . ";") @import
(import_declaration [(identifier) (scoped_identifier)] @source (asterisk) @imported) @import

[(line_comment) (block_comment)] @comment
[(annotation) (marker_annotation)] @decorator

; Names: references, scopes, declarations and types.

[(identifier) (type_identifier) (this) (super)] @reference
[(field_access object: (_) @receiver field: (identifier) @member) (method_reference . (_) @receiver (identifier) @member .)
 (scoped_type_identifier . (_) @receiver (type_identifier) @member .)] @same
(method_invocation name: (_) @_container arguments: (argument_list . (class_literal (_) @inner) .) (#match? @_container "^(get(Bean|Instance)|mock)$")) @same
(method_invocation object: (_) @receiver name: (_) @member)
[(method_invocation name: (_) @inner) (object_creation_expression type: (_) @inner)] @call
[(annotation name: (_) @callee) (marker_annotation name: (_) @callee)]
(element_value_pair key: (_) @label)
[(parenthesized_expression (_) @inner) (cast_expression type: (_) @inner)] @same
(generic_type . (_) @inner (type_arguments . (_)? @other)) @generic
(array_access array: (_) @inner) @item
(array_type element: (_) @inner) @many
[(string_fragment) (multiline_string_fragment)] @string
[(string_literal) (null_literal) (integral_type) (boolean_type) (void_type)] @literal
[(superclass (_) @base) (type_list (_) @base)]

[(method_declaration) (constructor_declaration) (lambda_expression)] @routine
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @scope
[(method_declaration type: (_) @annotation name: (_) @declared)
 (field_declaration type: (_) @annotation declarator: (variable_declarator name: (_) @declared))]
[(formal_parameter type: (_) @annotation name: (_) @local) (enhanced_for_statement type: (_) @annotation name: (_) @local)
 (resource type: (_) @annotation name: (_) @local) (instanceof_expression right: (_) @annotation name: (_) @local)]
(local_variable_declaration type: (_) @annotation declarator: (variable_declarator name: (_) @local value: (_)? @value))
[(lambda_expression parameters: (identifier) @local) (inferred_parameters (identifier) @local) (catch_formal_parameter name: (_) @local)]
