(class name: (_) @name !body "end" @body) @class
(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name !body "end" @body) @function
(module body: (body_statement (method name: (_) @name) @method))
(method name: (_) @name) @function
(singleton_method name: (_) @name @public) @method
(alias name: (_) @name) @function

(assignment
  left: [(constant) (identifier)] @name
  right: (call receiver: (constant) @_maker block: (_) @body)
  (#any-of? @_maker "Class" "Struct" "Module" "Data")) @class
(assignment left: (constant) @name @public) @variable
(call
  method: (identifier) @_method
  arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_method "attr_reader" "attr_writer" "attr_accessor")) @field
(call
  !receiver
  method: (identifier) @_method
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_method "belongs_to" "has_one" "has_many")) @field
(call
  !receiver
  method: (identifier) @_method
  arguments: (argument_list . (simple_symbol) @name . (lambda))
  (#eq? @_method "scope")) @method
(call
  method: (identifier) @_method
  arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_method "define_method" "alias_method")) @method
(call
  method: (identifier) @_method
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_) @body
  (#any-of? @_method "describe" "context" "it" "specify" "test")) @test

(call
  method: (identifier) @_method
  arguments: (argument_list . (string) @source)
  (#any-of? @_method "require" "load")) @import
(call
  method: (identifier) @_method
  arguments: (argument_list . (string) @source @relative)
  (#eq? @_method "require_relative")) @import
(call
  method: (identifier) @_method
  arguments: (argument_list (string) @source)
  (#eq? @_method "autoload")) @import

(comment) @comment
(body_statement (identifier) @hides (#eq? @hides "private"))
(body_statement (identifier) @shows (#any-of? @shows "public" "protected"))
