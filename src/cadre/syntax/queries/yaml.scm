(document (block_node (block_mapping (block_mapping_pair key: (_) @name) @key)))
(document
  (block_node (block_mapping (block_mapping_pair
    value: (block_node (block_mapping (block_mapping_pair key: (_) @name) @key))))))
(document
  (block_node (block_mapping (block_mapping_pair
    value: (block_node (block_mapping (block_mapping_pair
      value: (block_node (block_mapping (block_mapping_pair key: (_) @name) @key)))))))))

; An item of a list goes by its `name` or `id`: a workflow's steps, a playbook's tasks.
(block_sequence_item
  (block_node (block_mapping . (block_mapping_pair key: (_) @_field value: (flow_node) @name)))
  (#any-of? @_field "name" "id")) @key

(comment) @comment
