description: Get to know a project through its open task, health, an overview and its decisions.
stopOnFail: false
steps:
  - label: status
    tool: smart_status
  - label: doctor
    tool: smart_doctor
    args: {verifyIntegrity: false, maxTokens: 200}
  - label: overview
    tool: smart_context
  - label: decisions
    tool: cf_decisions
    args: {maxTokens: 1500}
