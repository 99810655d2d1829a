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

(import_statement (import_require_clause source: (string) @source)) @import
