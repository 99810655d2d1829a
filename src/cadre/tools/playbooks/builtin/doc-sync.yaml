description: Find the ADRs and docs on topic, and the places in docs that name code which is gone.
defaults: {topic: architecture design overview}
stopOnFail: false
steps:
  - label: ADRs
    tool: smart_search
    args: {query: "{{args.topic}}", kinds: [adr]}
  - label: docs
    tool: smart_context
    args: {task: "{{args.topic}}", intent: docs}
  - label: drift
    tool: cf_drift
