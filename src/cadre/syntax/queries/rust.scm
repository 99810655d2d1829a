(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name body: (ordered_field_declaration_list) ";" @body) @struct
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @interface
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(mod_item name: (_) @name body: (_)) @module
(macro_definition name: (_) @name . ["{" "(" "["] @body) @macro
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(enum_variant name: (_) @name) @field
(field_declaration name: (_) @name) @field

; An impl block is named after its type, so that the type is its methods' parent.
(impl_item
  trait: (_)? @open
  type: [(type_identifier) @name
         (scoped_type_identifier name: (_) @name)
         (generic_type type: [(type_identifier) @name (scoped_type_identifier name: (_) @name)])
         (reference_type type: [(type_identifier) @name (generic_type type: (_) @name)
                                (primitive_type) @name (array_type) @name (scoped_type_identifier) @name
                                (dynamic_type) @name (tuple_type) @name])
         (dynamic_type trait: (_) @name)
         (primitive_type) @name (array_type) @name (tuple_type) @name (unit_type) @name
         (pointer_type) @name (function_type) @name]) @impl

(use_declaration argument: (_) @use) @import
(extern_crate_declaration name: (_) @use) @import
(mod_item name: (_) @use @child !body) @import

[(line_comment) (block_comment)] @comment
(attribute_item) @decorator

; Names: references, scopes, declarations and types.

[(identifier) (type_identifier) (field_identifier) (self) (crate) (super)] @reference
[(field_expression value: (_) @receiver field: (field_identifier) @member)
 (scoped_identifier path: (_) @receiver name: (_) @member)
 (scoped_type_identifier path: (_) @receiver name: (_) @member)] @same
(struct_expression name: (_) @receiver body: (field_initializer_list (field_initializer field: (_) @label)))
(struct_pattern type: (_) @receiver (field_pattern name: (_) @member))
(field_pattern name: (shorthand_field_identifier) @member @alias)
[(call_expression function: (_) @inner) (struct_expression name: (_) @inner) (macro_invocation macro: (_) @inner)] @call
; The arguments of a macro are only tokens to the grammar.
(token_tree [(identifier) (self) (crate) (super)] @receiver . ["." "::"] . (identifier) @member)
(token_tree ["." "::"] . (identifier) @member)
(token_tree (identifier) @called . (token_tree "("))
[(generic_function function: (_) @inner) (try_expression (_) @inner) (await_expression (_) @inner)
 (parenthesized_expression (_) @inner) (reference_expression value: (_) @inner) (unary_expression (_) @inner)
 (reference_type type: (_) @inner) (dynamic_type trait: (_) @inner) (abstract_type trait: (_) @inner)] @same
(generic_type type: (_) @inner type_arguments: (type_arguments . (_) @other)) @generic
(index_expression . (_) @inner) @item
(array_type element: (_) @inner) @many
(string_content) @string
[(string_literal) (integer_literal) (primitive_type)] @literal
[(impl_item trait: (_) @base) (trait_item bounds: (trait_bounds (_) @base))]

[(function_item) (closure_expression)] @routine
[(block) (match_arm) (for_expression) (if_expression) (while_expression) (function_signature_item)] @scope
[(function_item name: (_) @declared return_type: (_) @annotation) (function_signature_item name: (_) @declared return_type: (_) @annotation)
 (field_declaration name: (_) @declared type: (_) @annotation) (type_item name: (_) @declared type: (_) @annotation)
 (const_item name: (_) @declared type: (_) @annotation) (static_item name: (_) @declared type: (_) @annotation)]
[(parameter pattern: (identifier) @local type: (_) @annotation) (let_declaration pattern: (identifier) @local type: (_) @annotation)]
(let_declaration pattern: (identifier) @local value: (_)? @value)
(for_expression pattern: (identifier) @local value: (_) @items)
([(closure_parameters (identifier) @local) (tuple_pattern (identifier) @local) (tuple_struct_pattern type: (_) (identifier) @local)
  (ref_pattern (identifier) @local) (reference_pattern (identifier) @local) (mut_pattern (identifier) @local)
  (field_pattern pattern: (identifier) @local) (slice_pattern (identifier) @local) (captured_pattern . (identifier) @local) (match_pattern . (identifier) @local)]
  (#match? @local "^[a-z_]"))
(block [(const_item name: (_) @local) (static_item name: (_) @local)])
[(lifetime (identifier) @ignored) (label (identifier) @ignored) (type_binding name: (_) @ignored)]
