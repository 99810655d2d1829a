(create_table (object_reference name: (_) @name) [(column_definitions) (create_query)]? @body) @struct
(create_view (object_reference name: (_) @name) (keyword_as) @body) @struct
(create_materialized_view (object_reference name: (_) @name) (keyword_as) @body) @struct
(create_type (object_reference name: (_) @name)) @type
(create_function (keyword_function) . (object_reference name: (_) @name) (function_body)? @body) @function
(create_procedure (object_reference name: (_) @name) (procedure_body)? @body) @function
(create_trigger (keyword_trigger) . (object_reference name: (_) @name)) @function
(create_index column: (_) @name) @block
(create_sequence (keyword_sequence) . (object_reference name: (_) @name)) @block
(create_schema (identifier) @name) @module
(alter_table . (keyword_alter) (object_reference name: (_) @name)) @block
(column_definition name: (_) @name) @field

[(comment) (marginalia)] @comment
