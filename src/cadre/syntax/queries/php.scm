(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum

(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(assignment_expression
  left: (variable_name (name) @name)
  right: [(anonymous_function body: (_) @body) (arrow_function body: (_) @body)]) @function

(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (variable_name (name) @name))) @field
(enum_case name: (_) @name) @field

(namespace_use_declaration (namespace_use_clause . [(qualified_name) (name)] @path)) @import
(namespace_use_declaration
  (namespace_name) @source
  body: (namespace_use_group (namespace_use_clause . (_) @imported))) @import
([(require_expression [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (require_once_expression
    [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (include_expression [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (include_once_expression
    [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])] @import)

(comment) @comment
(attribute_group) @decorator
