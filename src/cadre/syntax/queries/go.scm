(function_declaration name: (identifier) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @parent))
  name: (field_identifier) @name) @method
(method_elem name: (field_identifier) @name) @method

(type_spec name: (type_identifier) @name type: (struct_type (field_declaration_list) @body)) @struct
(type_spec name: (type_identifier) @name type: (interface_type "{" @body)) @interface
(type_spec name: (type_identifier) @name) @type
(type_alias name: (type_identifier) @name) @type
(type_spec
  type: (struct_type (field_declaration_list (field_declaration name: (field_identifier) @name) @field)))

(source_file (const_declaration (const_spec (identifier) @name) @variable))
(source_file
  (var_declaration
    [(var_spec name: (identifier) @name) @variable
     (var_spec_list (var_spec name: (identifier) @name) @variable)]))

(import_spec path: (_) @source) @import

(comment) @comment
