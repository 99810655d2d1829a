description: Show the code for task, what depends on symbol (in file, if several have that name), and save a checkpoint.
defaults: {task: null, symbol: null, file: null}
steps:
  - label: context
    tool: smart_context
    args:
      task: "{{args.task}} {{args.symbol}}"
      entryFile: "{{args.file}}"
      intent: implementation
  - label: impact
    tool: smart_code
    when: args.symbol
    args: {action: impact, symbol: "{{args.symbol}}", filePath: "{{args.file}}"}
  - label: checkpoint
    tool: smart_summary
    args:
      action: checkpoint
      completed: ["Prepared to refactor {{args.symbol}} {{args.file}}"]
