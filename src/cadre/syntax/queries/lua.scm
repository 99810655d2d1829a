(function_declaration name: (identifier) @name) @function
(function_declaration name: (dot_index_expression table: (_) @parent field: (_) @name)) @method
(function_declaration name: (method_index_expression table: (_) @parent method: (_) @name)) @method
(assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @parent field: (_) @name)])
  (expression_list . (function_definition body: (_)? @body))) @function
(chunk (variable_declaration (assignment_statement (variable_list . (identifier) @name))) @variable)

(function_call name: (identifier) @_callee arguments: (arguments . (string) @source) (#eq? @_callee "require")) @import

(comment) @comment
