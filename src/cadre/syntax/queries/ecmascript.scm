; What JavaScript and TypeScript share.

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name @open) @class
(class_body (method_definition name: (_) @name) @method)

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body)
          (function_expression body: (_) @body)
          (generator_function body: (_) @body)]) @function
; A function that a hook or a helper wraps, a tRPC procedure, and a route's inline handler.
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments . [(arrow_function body: (_) @body) (function_expression body: (_) @body)]))
  (#match? @_wrapper "^(useCallback|memo|forwardRef|observer|debounce|throttle|use(Debounce|Throttle)Fn)$")) @function
(pair
  key: (property_identifier) @name
  value: (call_expression function: (member_expression property: (_) @_verb) arguments: (arguments . (arrow_function body: (_) @body)))
  (#any-of? @_verb "query" "mutation" "subscription")) @method
(call_expression
  function: (member_expression property: (_) @_verb)
  arguments: (arguments . (string) @name [(arrow_function body: (_) @body) (function_expression !name body: (_) @body)] .)
  (#any-of? @_verb "get" "post" "put" "patch" "delete" "all")
  (#match? @name "^./")) @function @outer
(variable_declarator name: (identifier) @name @open value: (class body: (_) @body)) @class
(export_statement
  "default" @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(export_statement "default" @name @open value: (class body: (_) @body)) @class
(export_statement "default" @name @open value: (object) @body) @variable

; `exports.f = function`, `Type.prototype.f = function`, `object.f = function`
(assignment_expression
  left: (member_expression object: (_) @_owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#any-of? @_owner "exports" "module.exports" "module" "this")) @function
(assignment_expression
  left: (member_expression
    object: [(identifier) @parent
             (member_expression object: (identifier) @parent property: (_) @_link)]
    property: (_) @name @public)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]
  (#eq? @_link "prototype")) @method
(assignment_expression
  left: [(identifier) @name (member_expression property: (_) @name)]
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @function
(assignment_expression right: (class name: (_) @name @open body: (_) @body)) @class
(return_statement (function_expression name: (_) @name) @function)
(return_statement (class name: (_) @name) @class)
(arguments (function_expression name: (_) @name) @function)
(parenthesized_expression (function_expression name: (_) @name) @function)

(assignment_expression
  left: (member_expression object: (identifier) @parent property: (_) @_link)
  right: (object [(method_definition name: (_) @name @public)
                  (pair key: (_) @name @public value: (function_expression body: (_) @body))] @method)
  (#eq? @_link "prototype"))
(assignment_expression
  left: (member_expression) @_target
  right: (object [(method_definition name: (_) @name @public)
                  (pair
                    key: (_) @name @public
                    value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])] @function)
  (#eq? @_target "module.exports"))
(object (method_definition name: (_) @name) @method)
(pair
  key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (statement_block) @body) (function_expression body: (_) @body)]) @method
(program
  [(lexical_declaration
     (variable_declarator
       value: (object (pair key: (_) @name value: (arrow_function body: (_) @body)) @method)))
   (export_statement
     (lexical_declaration
       (variable_declarator
         value: (object (pair key: (_) @name value: (arrow_function body: (_) @body)) @method))))])

; The actions of a store: `create((set) => ({ empty: () => set({ items: [] }) }))`.
(arrow_function
  body: (parenthesized_expression
    (object (pair key: (property_identifier) @name value: (arrow_function body: (_) @body)) @method @outer)))

; `const x = require("x")` is an import: a name without a kind defines nothing.
(variable_declarator
  name: (identifier) @name
  value: [(call_expression function: (identifier) @_callee)
          (member_expression object: (call_expression function: (identifier) @_callee))]
  (#eq? @_callee "require"))
(program
  [(lexical_declaration (variable_declarator name: (identifier) @name @open) @variable)
   (variable_declaration (variable_declarator name: (identifier) @name @open) @variable)])
(export_statement
  [(lexical_declaration (variable_declarator name: (identifier) @name @open @public) @variable)
   (variable_declaration (variable_declarator name: (identifier) @name @open @public) @variable)])
(program
  (expression_statement
    (assignment_expression
      left: (member_expression object: (_) @_owner property: (_) @name @open)
      (#any-of? @_owner "exports" "module.exports")) @variable))

(call_expression
  function: [(identifier) @_callee
             (member_expression object: (identifier) @_callee)
             (call_expression function: (member_expression object: (identifier) @_callee))]
  arguments: (arguments
    . [(string) (template_string)] @name
    [(arrow_function body: (_) @body) (function_expression body: (_) @body)])
  (#any-of? @_callee "describe" "it" "test" "suite" "context" "specify")) @test

(export_statement (export_clause (export_specifier name: (identifier) @export)) !source)
(export_statement value: (identifier) @export)
(assignment_expression
  left: (member_expression) @_target
  right: [(identifier) @export
          (object [(shorthand_property_identifier) @export (pair value: (identifier) @export)])]
  (#match? @_target "^(module\\.)?exports\\b"))

; Names and source are matched apart: a list that waits for what follows it takes cubic time.
(import_statement source: (string) @source) @import
(import_statement
  (import_clause
    [(identifier) @default
     (namespace_import (identifier) @whole)
     (named_imports (import_specifier name: _ @imported alias: (_)? @as))])) @import
(export_statement source: (string) @source) @import
(export_statement
  ["*" @imported (namespace_export (_) @whole) (export_clause (export_specifier name: _ @imported alias: _? @as))]) @import
(call_expression function: (import) arguments: (arguments . (string) @source)) @import @by_call
(call_expression
  function: [(identifier) (member_expression)] @_callee
  arguments: (arguments . [(string) @source (array (string) @source)])
  (#any-of? @_callee "require" "import.meta.glob" "import.meta.globEager")) @import @by_call

(comment) @comment
(decorator) @decorator

; Names: references, scopes, declarations and types.

[(identifier) (shorthand_property_identifier) (this) (super)] @reference
(member_expression object: (_) @receiver property: (_) @member) @same
(subscript_expression object: (_) @receiver index: (string (string_fragment) @member)) @same
(subscript_expression object: (_) @inner) @item
[(pair key: (property_identifier) @label) (method_definition name: (_) @reference)]
(call_expression function: (import)) @loaded
(call_expression function: (identifier) @_loader arguments: (arguments . (string)) (#eq? @_loader "require")) @loaded
(call_expression
  function: (identifier) @_passes
  arguments: (arguments . (_) @inner)
  (#any-of? @_passes "inject" "memo" "forwardRef" "observer" "reactive" "ref" "storeToRefs" "toRefs")) @same
[(call_expression function: (_) @inner) (new_expression constructor: (_) @inner)] @call
(decorator [(identifier) (member_expression)] @callee)
[(await_expression (_) @inner) (parenthesized_expression . (_) @inner .)] @same
[(binary_expression left: (_) @inner ["||" "??"] right: (_) @other)
 (ternary_expression consequence: (_) @inner alternative: (_) @other)] @either
[(string_fragment) (regex_pattern)] @string
[(string) (template_string) (regex) (number) (null) (undefined)] @literal
(array . (_) @inner) @many

[(function_declaration) (generator_function_declaration) (function_expression) (generator_function)
 (arrow_function) (method_definition)] @routine
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
[(return_statement (_) @returned) (arrow_function body: (expression) @returned)]
(variable_declarator
  name: (object_pattern
    [(shorthand_property_identifier_pattern) @member @alias
     (object_assignment_pattern left: (shorthand_property_identifier_pattern) @member @alias)
     (pair_pattern key: (property_identifier) @member value: (identifier) @alias)])
  value: (_) @receiver)
(shorthand_property_identifier_pattern) @member @alias
(pair_pattern key: (property_identifier) @member value: (identifier) @alias)
(variable_declarator
  name: (identifier) @alias
  value: [(call_expression function: (identifier) @_loader)
          (member_expression object: (call_expression function: (identifier) @_loader))] @value
  (#eq? @_loader "require"))
(variable_declarator name: (identifier) @alias value: (await_expression (call_expression function: (import))) @value)
(variable_declarator name: (identifier) @local @recursive value: (_)? @value)
[(variable_declaration (variable_declarator name: (identifier) @local @hoisted))
 (for_in_statement kind: "var" left: (identifier) @local @hoisted)]
(for_in_statement kind: _ left: (identifier) @local right: (_) @items)
[(arrow_function parameter: (identifier) @local) (catch_clause parameter: (identifier) @local)
 (array_pattern (identifier) @local) (rest_pattern (identifier) @local) (assignment_pattern left: (identifier) @local)]
(call_expression
  function: (member_expression object: (_) @items property: (_) @_each)
  arguments: (arguments . (arrow_function parameter: (identifier) @local))
  (#any-of? @_each "map" "forEach" "filter" "find" "some" "every" "flatMap"))
(assignment_expression left: (member_expression object: (this) property: (_) @attribute) right: (_) @value)
(export_statement "default" @alias value: (_) @value)
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @alias)) !source)
(assignment_expression left: (member_expression) @_exports @alias right: (identifier) @value (#eq? @_exports "module.exports"))
(assignment_expression
  left: (member_expression) @_exports
  right: (object (pair key: (property_identifier) @alias value: (identifier) @value))
  (#eq? @_exports "module.exports"))
