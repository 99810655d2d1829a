description: Show the last test failure, the code that it and task point to, and the tests that the changes affect.
defaults: {task: null, ref: null}
stopOnFail: false
steps:
  - label: failure
    tool: smart_test
    args: {action: last_failure, maxTokens: 1500}
  - label: context
    tool: smart_context
    when: steps.failure.output_id
    args:
      task: "{{args.task}}\n{{steps.failure.failures}}"
      intent: debug
      # The best match is the failing test, and the fault is in what it calls.
      include: [semantic]
  - label: context
    tool: smart_context
    when: not steps.failure.output_id
    args: {task: "{{args.task}}", intent: debug}
  - label: affected tests
    tool: smart_test
    args: {action: affected, diff: "{{args.ref}}"}
