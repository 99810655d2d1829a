(call method: [(identifier) (constant)] @call)
(call
  receiver: [(constant) @call (scope_resolution name: (_) @call)]
  method: (identifier) @_method
  (#eq? @_method "new"))
; A name alone on its line is a call more often than a variable.
(body_statement (identifier) @call)
(then (identifier) @call)

(superclass [(constant) @extends (scope_resolution name: (_) @extends)])
(call
  method: (identifier) @_method
  arguments: (argument_list [(constant) @extends (scope_resolution name: (_) @extends)])
  (#any-of? @_method "include" "extend" "prepend"))
