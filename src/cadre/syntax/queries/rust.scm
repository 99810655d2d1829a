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
