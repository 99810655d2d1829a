(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
; TypeScript's grammar reads `await f<T>()` as a call of `await f`.
(call_expression function: (await_expression [(identifier) @call (member_expression property: (_) @call)]))
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
(decorator (identifier) @call)
