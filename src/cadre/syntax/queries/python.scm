(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

(module
  (expression_statement
    (assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable))
(class_definition
  body: (block
    (expression_statement
      (assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable)))
(module
  (if_statement
    [(block (expression_statement (assignment left: (identifier) @name) @variable))
     (else_clause (block (expression_statement (assignment left: (identifier) @name) @variable)))]))
(module (try_statement (block (expression_statement (assignment left: (identifier) @name) @variable))))

; A setting in a table, where its name is a string.
((pair key: (string (string_content) @name)) @key (#match? @name "^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$"))
((assignment left: (subscript subscript: (string (string_content) @name))) @key
  (#match? @name "^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$"))

(import_statement name: [(dotted_name) @source @own_name (aliased_import name: (_) @source alias: (_) @whole)]) @import
(import_from_statement module_name: (_) @source) @import
(import_from_statement
  [name: (dotted_name) @imported
   (aliased_import name: (_) @imported alias: (_) @as)
   (wildcard_import) @imported]) @import

(comment) @comment
(decorator) @decorator
(expression_statement . (string) @docstring .)

; Names: references, scopes, declarations and types.

(identifier) @reference
(attribute object: (_) @receiver attribute: (_) @member) @same
(member_type . (_) @receiver (identifier) @member .) @same
(keyword_argument name: (_) @label)
(call function: (identifier) @_cast arguments: (argument_list . (_) @inner) (#eq? @_cast "cast")) @same
(call function: (_) @inner) @call
(decorator [(identifier) (attribute)] @callee)
[(await (_) @inner) (parenthesized_expression . (_) @inner)] @same
(subscript value: (_) @inner . subscript: (_) @other) @generic
(generic_type (identifier) @_union (type_parameter . (_) @inner . (_) @other .) (#eq? @_union "Union")) @either
(generic_type . (_) @inner (type_parameter . (_) @other)) @generic
[(binary_operator left: (_) @inner "|" right: (_) @other)
 (boolean_operator left: (_) @inner right: (_) @other)
 (union_type . (_) @inner (_) @other .)
 (conditional_expression . (_) @inner (_) @other .)] @either
(type (string (string_content) @reference @inner) (#match? @inner "^[A-Za-z_]\\w*$")) @same
(string_content) @string
(assignment left: (identifier) @_list right: (_ (string (string_content) @quoted)) (#eq? @_list "__all__"))
[(string) (none) (dictionary) (integer) (list) (list_comprehension)] @literal
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

[(function_definition) (lambda)] @routine
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(function_definition name: (_) @declared return_type: (_) @annotation)
(return_statement (_) @returned)
[(parameters (identifier) @local) (lambda_parameters (identifier) @local)]
[(typed_parameter . (identifier) @local type: (_) @annotation)
 (typed_default_parameter name: (_) @local type: (_) @annotation)
 (assignment left: (identifier) @local type: (_) @annotation)]
(default_parameter name: (identifier) @local value: (_) @initial)
(_ type_parameters: (type_parameter (type [(identifier) @local (constrained_type . (type (identifier) @local))])))
[(assignment left: (identifier) @local right: (_) @value)
 (named_expression name: (_) @local value: (_) @value)
 (as_pattern . (_) @value alias: (as_pattern_target (identifier) @local))]
[(for_statement left: (identifier) @local right: (_) @items) (for_in_clause left: (identifier) @local right: (_) @items)]
[(pattern_list (identifier) @local) (tuple_pattern (identifier) @local) (list_pattern (identifier) @local)
 (list_splat_pattern (identifier) @local) (dictionary_splat_pattern (identifier) @local)]
(as_pattern_target (tuple (identifier) @local))
(keyword_pattern . (identifier) @label)
(dotted_name (identifier) @receiver . (identifier) @member)
[(global_statement (identifier) @global) (nonlocal_statement (identifier) @global)]
(assignment left: (attribute object: (identifier) @_own attribute: (_) @attribute) right: (_) @value (#eq? @_own "self"))
(assignment left: (attribute object: (identifier) @_own attribute: (_) @attribute) type: (_) @annotation (#eq? @_own "self"))
