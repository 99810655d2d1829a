; A block goes by its labels, as references to it do: `aws_vpc.main`.
(config_file (body (block (identifier) . (string_lit) @name . (string_lit) @name . (block_start) @body) @block))
(config_file (body (block (identifier) . [(string_lit) (identifier)] @name . (block_start) @body) @block))
(config_file (body (block . (identifier) @name . (block_start) @body) @block))
(config_file (body (attribute (identifier) @name) @key))
(block (identifier) @_type (body (attribute (identifier) @name) @variable) (#eq? @_type "locals"))

(block
  (identifier) @_type
  (body (attribute (identifier) @_field (expression) @source) @import)
  (#eq? @_type "module")
  (#eq? @_field "source"))

(comment) @comment
