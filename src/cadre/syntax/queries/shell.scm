(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

(command name: (command_name) @_command . argument: (_) @source (#any-of? @_command "source" ".")) @import @by_call

(comment) @comment

; Names: references, scopes, declarations and types.

(variable_name) @reference
((word) @reference (#match? @reference "^[A-Za-z_][\\w:-]*$"))
(command_name) @callee
[(raw_string) (string_content) (heredoc_content)] @string
