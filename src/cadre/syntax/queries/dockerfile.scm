(from_instruction as: (_) @name) @block @stage
(from_instruction (image_spec name: (_) @name) !as) @block @stage
(arg_instruction (arg_pair name: (_) @name)) @variable
(env_instruction (env_pair name: (_) @name)) @variable

(comment) @comment
