"""Arguments of the smart-context-mcp server that have another name in cf, or no effect."""

SYNONYMS = {
    "smart_search": {"semantic_limit": "max_files"},
    "smart_test": {"ref": "diff"},
    "smart_turn": {"user_prompt": "prompt"},
    "smart_resume": {"task_id": "session_id"},
}
"""For each tool, smart-context-mcp's name for an argument and cf's name for it."""

WITHOUT_EFFECT = {
    "smart_context": ("path_max_hops", "path_directed"),
    "smart_metrics": ("latest",),
    "smart_playbook": ("list",),
    "smart_review": ("max_files", "max_callers", "max_tests"),
    "smart_status": ("max_items",),
    "smart_summary": ("force", "vacuum"),
    "smart_test": ("max_hops", "max_files"),
    "smart_turn": ("force", "include_metrics", "metrics_window", "latest_metrics"),
}
"""Arguments that tune the size of smart-context-mcp's replies. In cf the budget does that, so they only warn."""
