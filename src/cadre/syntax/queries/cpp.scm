(namespace_definition name: (_) @name) @module
(class_specifier
  name: [(type_identifier) @name (template_type name: (_) @name) (qualified_identifier) @name]
  body: (_)) @class
(struct_specifier name: [(template_type name: (_) @name) (qualified_identifier) @name] body: (_)) @struct
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @interface

; `TEST(Suite, Name) { … }`
(function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (_) @parent . (_) @name .))
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$")) @test
(function_definition
  declarator: (function_declarator declarator: (identifier) @name parameters: (parameter_list . (_) . (_) .))
  (#match? @name "^(TYPED_)?TEST(_[FP])?$"))

(function_definition
  declarator: [(function_declarator declarator: (_) @name)
               (pointer_declarator
                 declarator: [(function_declarator declarator: (_) @name)
                              (pointer_declarator declarator: (function_declarator declarator: (_) @name))])
               (reference_declarator (function_declarator declarator: (_) @name))
               (operator_cast type: (_) @name)]) @function
(field_declaration
  declarator: [(function_declarator declarator: [(field_identifier) (operator_name)] @name)
               (pointer_declarator declarator: (function_declarator declarator: (field_identifier) @name))
               (reference_declarator (function_declarator declarator: (_) @name))]) @method
(declaration
  declarator: [(function_declarator declarator: [(destructor_name) (operator_name)] @name)
               (reference_declarator (function_declarator declarator: (_) @name))]) @function @outer
(field_declaration declarator: (reference_declarator (field_identifier) @name)) @field

(class_specifier "class" @hides body: (_))
(struct_specifier "struct" @shows body: (_))
(field_declaration_list (access_specifier ["private" @hides "public" @shows "protected" @shows]))
(template_declaration ["template" (template_parameter_list)] @modifier)

; Names: references, scopes, declarations and types.

[(namespace_identifier) (this)] @reference
(qualified_identifier scope: (_) @receiver name: [(identifier) (type_identifier)] @member) @same
(new_expression type: (_) @inner) @call
[(template_function name: (_) @inner) (qualified_identifier name: [(template_type) (template_function) (qualified_identifier)] @inner)] @same
(template_type name: (_) @inner arguments: (template_argument_list . (type_descriptor type: (_) @other))) @generic
(raw_string_content) @string
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(lambda_expression) @routine
(parameter_declaration type: (_) @annotation declarator: (reference_declarator (identifier) @local))
