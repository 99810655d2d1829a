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

(import_spec name: [(package_identifier) @whole (blank_identifier) (dot)]? path: (_) @source @own_name) @import

(comment) @comment

; Names: references, scopes, declarations and types.

[(identifier) (type_identifier) (field_identifier) (package_identifier)] @reference
[(selector_expression operand: (_) @receiver field: (_) @member) (qualified_type package: (_) @receiver name: (_) @member)] @same
(composite_literal type: (_) @receiver body: (literal_value (keyed_element . (literal_element (identifier) @label))))
(composite_literal
  type: [(slice_type element: (_) @receiver) (array_type element: (_) @receiver)]
  body: (literal_value (literal_element (literal_value (keyed_element . (literal_element (identifier) @label))))))
(literal_element (literal_value (keyed_element . (literal_element (identifier) @label))))
(call_expression function: (identifier) @_maker arguments: (argument_list . (_) @inner) (#any-of? @_maker "new" "make" "append")) @same
[(call_expression function: (_) @inner) (composite_literal type: (_) @inner) (type_conversion_expression type: (_) @inner)] @call
(unary_expression operator: "<-" operand: (_) @inner) @item
[(unary_expression operand: (_) @inner) (parenthesized_expression (_) @inner) (pointer_type (_) @inner)
 (parenthesized_type (_) @inner) (type_assertion_expression type: (_) @inner) (slice_expression operand: (_) @inner)
 (generic_type type: (_) @inner) (function_type result: (_) @inner)
 (parameter_list . (parameter_declaration type: (_) @inner))] @same
(index_expression operand: (_) @inner) @item
[(slice_type element: (_) @inner) (array_type element: (_) @inner) (map_type value: (_) @inner) (channel_type value: (_) @inner)] @many
[(interpreted_string_literal_content) (raw_string_literal_content)] @string
[(interpreted_string_literal) (raw_string_literal) (int_literal) (nil)] @literal
[(field_declaration !name type: (_) @base) (interface_type (type_elem (_) @base))]

[(function_declaration) (method_declaration) (func_literal)] @routine
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case)
 (communication_case) (method_elem) (function_type)] @scope
[(function_declaration name: (_) @declared result: (_) @annotation) (method_declaration name: (_) @declared result: (_) @annotation)
 (method_elem name: (_) @declared result: (_) @annotation) (field_declaration name: (_) @declared type: (_) @annotation)
 (type_alias name: (_) @declared type: (_) @annotation)
 (type_spec name: (_) @declared type: [(slice_type) (map_type)] @annotation)]
[(parameter_declaration name: (_) @local type: (_) @annotation) (var_spec name: (_) @local type: (_) @annotation)]
[(short_var_declaration left: (expression_list . (identifier) @local) right: (expression_list . (_) @value))
 (var_spec . name: (_) @local value: (expression_list . (_) @value))]
(range_clause left: (expression_list . (_) . (identifier) @local) right: (_) @items)
[(short_var_declaration left: (expression_list (identifier) @local) right: (_) @initial)
 (range_clause left: (expression_list (identifier) @local) right: (_) @initial)
 (receive_statement left: (expression_list (identifier) @local) right: (_) @initial)
 (type_switch_statement alias: (expression_list (identifier) @local) value: (_) @initial)]
[(var_spec name: (_) @local) (const_spec name: (_) @local) (variadic_parameter_declaration name: (_) @local)]
(field_declaration name: (field_identifier) @label)
