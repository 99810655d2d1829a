description: Show the code for task, what depends on symbol, or else on file, and save a checkpoint.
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
  - label: impact of the first file
    tool: smart_code
    when: not args.symbol
    args: {action: impact, filePath: "{{steps.context.files.0.path}}"}
  - label: checkpoint
    tool: smart_summary
    args:
      action: checkpoint
      completed: ["Checked the impact of refactoring {{steps.context.files.0.path}}"]
