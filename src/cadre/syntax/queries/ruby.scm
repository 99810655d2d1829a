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
  (#any-of? @_method "require" "load")) @import @by_call
(call
  method: (identifier) @_method
  arguments: (argument_list . (string) @source @relative)
  (#eq? @_method "require_relative")) @import @by_call
(call
  method: (identifier) @_method
  arguments: (argument_list (string) @source)
  (#eq? @_method "autoload")) @import @by_call

(comment) @comment
(body_statement (identifier) @hides (#eq? @hides "private"))
(body_statement (identifier) @shows (#any-of? @shows "public" "protected"))

; Names: references, scopes, declarations and types.

[(identifier) (constant) (instance_variable) (self) (super)] @reference
(simple_symbol) @quoted
(block_argument (simple_symbol) @member)
(hash_key_symbol) @label
(call receiver: (_) @receiver method: [(identifier) (constant)] @member)
(scope_resolution scope: (_) @receiver name: (_) @member) @same
(call receiver: [(constant) (scope_resolution)] @callee method: (identifier) @_new (#eq? @_new "new"))
(call method: (_) @inner) @call
[(scope_resolution !scope name: (_) @inner) (parenthesized_statements . (_) @inner .)
 (operator_assignment right: (_) @inner)] @same
(element_reference object: (_) @inner) @item
[(string_content) (heredoc_content)] @string
[(string) (array) (hash) (integer) (nil)] @literal
(superclass (_) @base)
(call
  !receiver
  method: (identifier) @_mixes
  arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_mixes "include" "extend" "prepend"))

[(method) (singleton_method)] @routine
[(block) (do_block) (lambda)] @scope
[(method body: (body_statement (_) @returned .)) (singleton_method body: (body_statement (_) @returned .))]
[(method_parameters (identifier) @local) (block_parameters (identifier) @local) (lambda_parameters (identifier) @local)
 (optional_parameter name: (_) @local) (keyword_parameter name: (_) @local) (splat_parameter name: (_) @local)
 (hash_splat_parameter name: (_) @local) (block_parameter name: (_) @local) (exception_variable (identifier) @local)
 (left_assignment_list (identifier) @local) (destructured_parameter (identifier) @local)]
[(assignment left: [(identifier) (constant)] @local right: (_) @value) (operator_assignment left: (identifier) @local right: (_) @value)]
[(assignment left: (instance_variable) @attribute right: (_) @value) (operator_assignment left: (instance_variable) @attribute right: (_) @value)]
