description: Review the changes since ref, list the affected tests (run=true runs them), and save a checkpoint.
defaults: {ref: null, run: false}
steps:
  - label: review
    tool: smart_review
    args: {ref: "{{args.ref}}"}
  - label: affected tests
    tool: smart_test
    when: not args.run
    args: {action: affected, diff: "{{args.ref}}"}
    stopOnFail: false
  - label: test run
    tool: smart_test
    when: args.run
    args: {action: run, diff: "{{args.ref}}"}
  - label: checkpoint
    tool: smart_summary
    args:
      action: checkpoint
      completed: [Reviewed the changes before merging]
