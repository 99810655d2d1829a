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

(namespace_use_declaration (namespace_use_clause . [(qualified_name) (name)] @path alias: (_)? @as)) @import
(namespace_use_declaration (namespace_name) @source) @import
(namespace_use_declaration
  body: (namespace_use_group (namespace_use_clause . (_) @imported alias: (_)? @as))) @import
([(require_expression [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (require_once_expression
    [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (include_expression [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])
  (include_once_expression
    [(string) @source (encapsed_string) @source (binary_expression right: (string) @source)])] @import @by_call)

(comment) @comment
(attribute_group) @decorator

; Names: references, scopes, declarations and types.

[(name) (relative_scope)] @reference
(variable_name (name) @ignored) @reference
(namespace_name (name) @ignored)
[(member_access_expression object: (_) @receiver name: (name) @member)
 (nullsafe_member_access_expression object: (_) @receiver name: (name) @member)
 (scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @member))
 (class_constant_access_expression . (_) @receiver (name) @member .)] @same
[(member_call_expression object: (_) @receiver name: (name) @member)
 (nullsafe_member_call_expression object: (_) @receiver name: (name) @member)
 (scoped_call_expression scope: (_) @receiver name: (name) @member)] @call
(argument name: (_) @label)
(function_call_expression
  function: (name) @_container
  arguments: (arguments . (argument (class_constant_access_expression) @inner))
  (#any-of? @_container "app" "resolve")) @same
(member_call_expression
  name: (name) @_container
  arguments: (arguments . (argument (class_constant_access_expression) @inner))
  (#any-of? @_container "make" "get")) @same
[(function_call_expression function: (_) @inner) (object_creation_expression . (_) @inner)] @call
[(qualified_name (name) @inner .) (parenthesized_expression (_) @inner) (optional_type (_) @inner)] @same
(union_type . (_) @inner (_) @other .) @either
(subscript_expression . (_) @inner) @item
[(string_content) (nowdoc_string)] @string
[(string) (encapsed_string) (null) (array_creation_expression)] @literal
((primitive_type) @literal (#not-match? @literal "^(mixed|object)$"))
[(base_clause (_) @base) (class_interface_clause (_) @base) (use_declaration [(name) (qualified_name)] @base)]

[(function_definition) (method_declaration) (anonymous_function) (arrow_function)] @routine
[(function_definition name: (_) @declared return_type: (_) @annotation) (method_declaration name: (_) @declared return_type: (_) @annotation)
 (property_declaration type: (_) @annotation (property_element name: (variable_name (name) @declared)))]
(property_element name: (variable_name (name) @declared))
(return_statement (_) @returned)
[(simple_parameter type: (_)? @annotation name: (_) @local) (property_promotion_parameter type: (_)? @annotation name: (_) @local)]
(property_promotion_parameter type: (_) @annotation name: (variable_name (name) @attribute))
(assignment_expression left: (variable_name) @local right: (_) @value)
(foreach_statement . (_) @items . [(variable_name) @local (pair (variable_name) @local .)])
[(foreach_statement (pair . (variable_name) @local)) (foreach_statement (by_ref (variable_name) @local))
 (list_literal (variable_name) @local) (catch_clause name: (_) @local) (variadic_parameter name: (_) @local)
 (static_variable_declaration name: (_) @local) (global_declaration (variable_name) @local)]
(assignment_expression
  left: (member_access_expression object: (variable_name) @_own name: (name) @attribute)
  right: (_) @value
  (#eq? @_own "$this"))
