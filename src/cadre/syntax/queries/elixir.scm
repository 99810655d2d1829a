; Every declaration is a call of a macro.
(call
  target: (identifier) @_macro
  (arguments . (alias) @name @dotted)
  (do_block) @body
  (#any-of? @_macro "defmodule" "defprotocol")) @module
(call
  target: (identifier) @_macro
  (arguments
    . [(identifier) @name
       (call target: (identifier) @name)
       (binary_operator left: (call target: (identifier) @name))])
  (do_block)? @body
  (#any-of? @_macro "def" "defp" "defmacro" "defmacrop" "defguard" "defdelegate")) @function
(call target: (identifier) @_macro (arguments . (string) @name) (do_block) @body (#any-of? @_macro "test" "describe")) @test

(comment) @comment

; Names: references, scopes, declarations and types.

[(identifier) (alias)] @reference
(dot left: (_) @receiver right: (identifier) @member) @same
(call target: (_) @inner) @call
(quoted_content) @string
(call
  target: (identifier) @_macro
  (arguments . (alias) @value (keywords (pair key: (keyword) @_as value: (alias) @alias)))
  (#eq? @_macro "alias")
  (#match? @_as "^as:"))
(call target: (identifier) @_macro (arguments . (alias) @base) (#eq? @_macro "import"))
((call target: (identifier) @_macro) @routine (#any-of? @_macro "def" "defp" "defmacro" "defmacrop"))
(stab_clause) @scope
(call target: (identifier) @_macro (arguments . (call (arguments (identifier) @local))) (#any-of? @_macro "def" "defp"))
(binary_operator left: (identifier) @local operator: "=" right: (_) @initial)
(stab_clause left: (arguments (identifier) @local))
