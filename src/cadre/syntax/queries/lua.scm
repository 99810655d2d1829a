(function_declaration name: (identifier) @name) @function
(function_declaration name: (dot_index_expression table: (_) @parent field: (_) @name)) @method
(function_declaration name: (method_index_expression table: (_) @parent method: (_) @name)) @method
(assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @parent field: (_) @name)])
  (expression_list . (function_definition body: (_)? @body))) @function
(chunk (variable_declaration (assignment_statement (variable_list . (identifier) @name))) @variable)

(function_call name: (identifier) @_callee arguments: (arguments . (string) @source) (#eq? @_callee "require")) @import @by_call

(comment) @comment

; Names: references, scopes, declarations and types.

(identifier) @reference
[(dot_index_expression table: (_) @receiver field: (_) @member) (method_index_expression table: (_) @receiver method: (_) @member)] @same
(field name: (identifier) @label)
(function_call name: (_) @inner) @call
(string_content) @string
(string) @literal

[(function_declaration) (function_definition)] @routine
[(block) (for_statement)] @scope
[(parameters (identifier) @local) (for_generic_clause (variable_list (identifier) @local))]
(variable_declaration (assignment_statement (variable_list (identifier) @local) (expression_list) @initial))
