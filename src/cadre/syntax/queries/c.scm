; C++ uses these too. A name sits inside its declarator, under one level for each `*`.

(function_definition
  declarator: [(function_declarator declarator: (identifier) @name)
               (pointer_declarator
                 declarator: [(function_declarator declarator: (identifier) @name)
                              (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))])]) @function

; A macro that expands to a function's head, `TEST(name) { … }`, is read as a type and a name.
(function_definition declarator: (parenthesized_declarator (identifier) @name)) @function

; `typedef struct tag { … } name` gives one type two names, unless they are the same.
(type_definition type: (_ name: (_) @_tag body: (_)) declarator: (type_identifier) @name (#eq? @_tag @name))
(type_definition
  type: [(struct_specifier body: (_)) @struct (union_specifier body: (_)) @struct (enum_specifier body: (_)) @enum]
  declarator: (type_identifier) @name)
(type_definition
  declarator: [(type_identifier) @name
               (primitive_type) @name
               (pointer_declarator declarator: (type_identifier) @name)
               (array_declarator declarator: (type_identifier) @name)
               (function_declarator
                 declarator: [(type_identifier) @name
                              (parenthesized_declarator (pointer_declarator declarator: (_) @name))])
               (pointer_declarator
                 declarator: (function_declarator
                   declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name))))]) @type
(struct_specifier name: (type_identifier) @name body: (_)) @struct
(union_specifier name: (type_identifier) @name body: (_)) @struct
(enum_specifier name: (type_identifier) @name body: (_)) @enum

(preproc_function_def name: (_) @name parameters: (_) value: (_)? @body) @macro
(preproc_def name: (_) @name value: (_)) @macro

(enumerator name: (_) @name) @field
(field_declaration
  declarator: [(field_identifier) @name
               (pointer_declarator declarator: (field_identifier) @name)
               (array_declarator declarator: (field_identifier) @name)
               (function_declarator
                 declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))]) @field

; Prototypes and globals. Those inside a function are dropped as locals.
(declaration
  declarator: [(function_declarator declarator: (identifier) @name)
               (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @function @outer
(declaration
  declarator: [(identifier) @name
               (pointer_declarator declarator: (identifier) @name)
               (array_declarator declarator: (identifier) @name)
               (init_declarator
                 declarator: [(identifier) @name
                              (pointer_declarator
                                declarator: [(identifier) @name (array_declarator declarator: (identifier) @name)])
                              (array_declarator declarator: (identifier) @name)])]) @variable

(preproc_include path: [(string_literal) (system_lib_string)] @source) @import

(comment) @comment

; Names: references, scopes, declarations and types.

[(identifier) (type_identifier) (field_identifier)] @reference
(field_expression argument: (_) @receiver field: (field_identifier) @member) @same
(field_designator (field_identifier) @label)
(call_expression function: (_) @inner) @call
[(parenthesized_expression (_) @inner) (pointer_expression argument: (_) @inner) (subscript_expression argument: (_) @inner)
 (struct_specifier name: (_) @inner) (cast_expression type: (type_descriptor type: (_) @inner))] @same
(string_content) @string
[(string_literal) (primitive_type)] @literal

(function_definition) @routine
[(compound_statement) (for_statement)] @scope
(declaration (function_declarator) @scope)
(field_declaration type: (_) @annotation declarator: [(field_identifier) @declared (pointer_declarator declarator: (field_identifier) @declared)])
(type_definition type: (_) @annotation declarator: (type_identifier) @declared)
(parameter_declaration type: (_) @annotation declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])
(declaration
  type: (_) @annotation
  declarator: [(identifier) @local
               (pointer_declarator declarator: (identifier) @local)
               (init_declarator declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)] value: (_) @value)])
