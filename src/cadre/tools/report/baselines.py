"""What each tool's reply is compared with. A tool whose baseline is not stated here can claim no saving."""

CLIENT_TOKEN_LIMIT = 10_000
"""Clients cut a reply near this many tokens, so no baseline is larger."""

_COMMAND = "the command's first 30,000 characters of output"
BASELINES = {
    "smart_search": "the lines that rg -n prints",
    "smart_shell": _COMMAND,
    "smart_test": _COMMAND,
    "smart_output": _COMMAND,
}

ANSWERING = frozenset(
    (
        *BASELINES,
        "smart_read",
        "smart_read_batch",
        "cf_query",
        "prompt-hook",
        "smart_context",
        "smart_code",
        "smart_review",
        "smart_edit",
        "git_blame",
        "cross_project",
        "smart_playbook",
        "task",
    )
)
"""The tools whose work an agent would otherwise do by other means. What any other tool returns is overhead."""
