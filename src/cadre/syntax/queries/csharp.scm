(namespace_declaration name: (_) @name) @module
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(delegate_declaration name: (_) @name) @type

(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(destructor_declaration name: (_) @name) @method
(operator_declaration operator: _ @name) @method
(conversion_operator_declaration type: (_) @name) @method
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @method
(local_function_statement name: (_) @name) @function

(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @field
(event_declaration name: (_) @name) @field
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(enum_member_declaration name: (_) @name) @field

(using_directive [(identifier) (qualified_name)] @source . ";") @import

[(comment) (documentation_comment)] @comment
(attribute_list) @decorator

; Names: references, scopes, declarations and types.

[(identifier) "this" "base"] @reference
[(member_access_expression expression: _ @receiver name: [(identifier) @member (generic_name (identifier) @member)])
 (qualified_name qualifier: (_) @receiver name: (identifier) @member)
 (member_binding_expression name: (identifier) @member)] @same
(conditional_access_expression
  condition: (_) @receiver
  [(member_binding_expression name: (identifier) @member)
   (invocation_expression function: (member_binding_expression name: (identifier) @member))]) @same
[(argument name: (_) @label) (initializer_expression (assignment_expression left: (identifier) @label))]
(invocation_expression
  function: (member_access_expression name: (generic_name (identifier) @_container (type_argument_list (_) @inner)))
  (#match? @_container "^Get(Required)?Service$")) @same
[(invocation_expression function: (_) @inner) (object_creation_expression type: (_) @inner)] @call
(attribute name: (_) @callee)
[(await_expression (_) @inner) (parenthesized_expression (_) @inner) (cast_expression type: (_) @inner) (nullable_type type: (_) @inner)] @same
(generic_name (identifier) @inner (type_argument_list . (_) @other)) @generic
(element_access_expression expression: (_) @inner) @item
(array_type type: (_) @inner) @many
[(string_literal_content) (string_content) (verbatim_string_literal) (raw_string_content)] @string
[(string_literal) (predefined_type) (null_literal)] @literal
(base_list [(identifier) (generic_name) (qualified_name)] @base)

[(method_declaration) (constructor_declaration) (local_function_statement) (lambda_expression)] @routine
[(block) (foreach_statement) (for_statement) (catch_clause)] @scope
[(method_declaration returns: (_) @annotation name: (_) @declared) (property_declaration type: (_) @annotation name: (_) @declared)]
[(parameter type: (_)? @annotation name: (_) @local) (declaration_pattern type: (_) @annotation name: (_) @local)
 (variable_declaration type: (_) @annotation (variable_declarator name: (_) @local))]
(variable_declarator name: (_) @local "=" . (_) @value)
(foreach_statement type: (_) @annotation left: (identifier) @local right: (_) @items)
(implicit_parameter) @local
