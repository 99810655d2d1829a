(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
(decorator [(identifier) @call (attribute attribute: (identifier) @call)])
(class_definition
  superclasses: (argument_list
    [(identifier) @extends
     (attribute attribute: (identifier) @extends)
     (subscript value: [(identifier) @extends (attribute attribute: (identifier) @extends)])]))
