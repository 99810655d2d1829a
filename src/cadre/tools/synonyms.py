"""Arguments of smart-context-mcp that have another name here, or no effect."""

SYNONYMS = {
    "smart_search": {"semantic_limit": "max_files"},
    "smart_test": {"ref": "diff"},
    "smart_turn": {"user_prompt": "prompt"},
    "smart_resume": {"task_id": "session_id"},
}
"""Arguments that mean one of ours."""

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
"""Arguments that only tune the other tool's reply. Here the budget does that, so they get a warning."""
