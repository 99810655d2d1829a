; JSX, in JavaScript and in TSX. A tag in lower case is an HTML element.

([(jsx_opening_element name: (_) @callee) (jsx_self_closing_element name: (_) @callee)] (#match? @callee "^[A-Z]|\\."))
([(jsx_opening_element name: (identifier) @ignored) (jsx_self_closing_element name: (identifier) @ignored)]
  (#match? @ignored "^[a-z]"))
(jsx_closing_element name: (identifier) @ignored)
(jsx_attribute . (property_identifier) @label)
(jsx_text) @string
