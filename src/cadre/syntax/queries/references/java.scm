(method_invocation name: (identifier) @call)
(method_reference "::" (identifier) @call)
(method_reference . [(identifier) (type_identifier)] @call "new")
(object_creation_expression
  type: [(type_identifier) @call
         (scoped_type_identifier (type_identifier) @call .)
         (generic_type [(type_identifier) @call (scoped_type_identifier (type_identifier) @call .)])])

(superclass
  [(type_identifier) @extends
   (scoped_type_identifier (type_identifier) @extends .)
   (generic_type [(type_identifier) @extends (scoped_type_identifier (type_identifier) @extends .)])])
(super_interfaces
  (type_list
    [(type_identifier) @extends
     (scoped_type_identifier (type_identifier) @extends .)
     (generic_type [(type_identifier) @extends (scoped_type_identifier (type_identifier) @extends .)])]))
(extends_interfaces
  (type_list
    [(type_identifier) @extends
     (scoped_type_identifier (type_identifier) @extends .)
     (generic_type [(type_identifier) @extends (scoped_type_identifier (type_identifier) @extends .)])]))
