(abstract_class_declaration name: (_) @name @open) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name value: (object_type) @body) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(internal_module name: (_) @name) @module
(module name: (_) @name @open) @module

(function_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @method
(class_body (method_signature name: (_) @name) @method)
(interface_body (method_signature name: (_) @name) @method)
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method

(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration
  value: (object_type
    [(property_signature name: (_) @name @public) @field (method_signature name: (_) @name @public) @method]))
(enum_body [(property_identifier) @name @field (enum_assignment name: (_) @name) @field])
(ambient_declaration
  [(lexical_declaration (variable_declarator name: (identifier) @name) @variable)
   (variable_declaration (variable_declarator name: (identifier) @name) @variable)])

(import_statement (import_require_clause (identifier) @whole source: (string) @source)) @import

; Names: references, scopes, declarations and types.

(type_identifier) @reference
(this_type) @reference
[(property_signature name: (_) @declared type: (_)? @annotation)
 (public_field_definition name: (_) @declared type: (_)? @annotation value: (_)? @value)]
[(method_signature name: (_) @declared return_type: (_)? @annotation)
 (abstract_method_signature name: (_) @declared return_type: (_)? @annotation)
 (method_definition name: (_) @declared return_type: (_) @annotation)
 (function_declaration name: (_) @declared return_type: (_) @annotation)
 (function_signature name: (_) @declared return_type: (_) @annotation)
 (type_alias_declaration name: (_) @declared value: (_) @annotation)
 (variable_declarator name: (identifier) @declared value: (arrow_function return_type: (_) @annotation))]
; The members of an inline type, the labels of a tuple and the key of an index signature use no other name.
(object_type [(property_signature name: (property_identifier) @label) (method_signature name: (property_identifier) @label)])
[(tuple_type [(required_parameter name: (identifier) @ignored) (optional_parameter name: (identifier) @ignored)])
 (index_signature name: (identifier) @ignored)]
[(enum_body (property_identifier) @reference) (enum_assignment name: (_) @reference)]
(nested_type_identifier module: (_) @receiver name: (_) @member) @same
[(type_annotation (_) @inner) (parenthesized_type (_) @inner) (type_query (_) @inner) (readonly_type (_) @inner)
 (non_null_expression (_) @inner) (as_expression (_) (_) @inner .) (satisfies_expression . (_) @inner)
 (instantiation_expression . (_) @inner) (function_type return_type: (_) @inner)] @same
(generic_type name: (_) @inner type_arguments: (type_arguments . (_) @other)) @generic
(array_type (_) @inner) @many
[(union_type . (_) @inner (_) @other .) (intersection_type . (_) @inner (_) @other .)] @either
((predefined_type) @literal (#not-match? @literal "^(any|unknown|object)$"))
(literal_type) @literal
[(extends_clause value: (_) @base) (implements_clause (_) @base) (extends_type_clause type: (_) @base)]

[(function_signature) (method_signature) (abstract_method_signature) (function_type) (call_signature)] @scope
(required_parameter
  pattern: (object_pattern
    [(shorthand_property_identifier_pattern) @member @alias
     (object_assignment_pattern left: (shorthand_property_identifier_pattern) @member @alias)
     (pair_pattern key: (property_identifier) @member value: (identifier) @alias)])
  type: (_) @receiver)
[(required_parameter pattern: (identifier) @local type: (_)? @annotation)
 (optional_parameter pattern: (identifier) @local type: (_)? @annotation)
 (variable_declarator name: (identifier) @local type: (_) @annotation)]
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute type: (_) @annotation)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute type: (_) @annotation)
(infer_type (type_identifier) @local)
