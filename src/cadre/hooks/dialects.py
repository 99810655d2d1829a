"""How each client calls a hook, and how it takes an answer. Every hook imports this, so it must stay light."""

from collections.abc import Mapping
from typing import NamedTuple

COMMAND = "claude-hook"
"""The subcommand that all hooks run. The name of a dialect follows it."""
ANSWER_PROMPTS = "--answer"

START, PROMPT, EDIT, FINISH, COMPACT, SUBAGENT = "start", "prompt", "edit", "finish", "compact", "subagent"
SECONDS = {START: 30, PROMPT: 15, EDIT: 20, FINISH: 60, COMPACT: 15, SUBAGENT: 15}
"""How long a client is asked to wait for the hook, at each of the moments of a conversation named above."""


class Dialect(NamedTuple):
    name: str
    file: str
    events: Mapping[str, str]
    """The client's event name for each moment."""
    tools: str = ""
    """A pattern for the tools that can change files. If it is empty, the hook runs after every tool."""
    is_flat: bool = False
    """Whether an event lists its hooks directly, and not in groups. Such a settings file also states a version."""
    timeout_key: str = "timeout"
    units_per_second: int = 1
    uses_powershell: bool = True
    """Whether the client runs a hook's command with PowerShell on Windows."""
    context_key: str = ""
    """A top-level key that takes text for the model. Without one, the text goes into `hookSpecificOutput`."""
    followup_key: str = ""
    """A key whose text makes the model go on at the finish. Without one, `decision` and `reason` do that."""
    goes_on_with_context: bool = False
    """Whether context alone makes the model go on at the finish. Blocking would show the text twice, as an error."""
    escapes_brackets: bool = False
    """Whether the client turns `<` and `>` into HTML entities, in which case the model is sent no code."""
    real_prompt_key: str = "prompt"
    """Only a prompt event with text under this key comes from the user."""


_USUAL_EVENTS = {START: "SessionStart", PROMPT: "UserPromptSubmit", EDIT: "PostToolUse", FINISH: "Stop"}
_ALL_EVENTS = _USUAL_EVENTS | {COMPACT: "PreCompact", SUBAGENT: "SubagentStart"}
_CADRE_TOOLS = ".*(smart_edit|smart_code|cf_call)"
_GEMINI_TOOLS = f"write_file|replace|edit|run_shell_command|{_CADRE_TOOLS}"

DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "claude",
            ".claude/settings.local.json",
            _ALL_EVENTS,
            f"Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|{_CADRE_TOOLS}",
            uses_powershell=False,
            goes_on_with_context=True,
        ),
        Dialect("codex", ".codex/hooks.json", _ALL_EVENTS, f"apply_patch|Bash|{_CADRE_TOOLS}"),
        Dialect(
            "gemini",
            ".gemini/settings.json",
            {START: "SessionStart", PROMPT: "BeforeAgent", EDIT: "AfterTool", FINISH: "AfterAgent"},
            _GEMINI_TOOLS,
            units_per_second=1_000,
            escapes_brackets=True,
        ),
        Dialect(
            "qwen",
            ".qwen/settings.json",
            _ALL_EVENTS,
            _GEMINI_TOOLS,
            escapes_brackets=True,
            real_prompt_key="submitted_prompt",
        ),
        # Copilot CLI and VS Code both run every file in this folder.
        Dialect(
            "copilot",
            ".github/hooks/cadre.json",
            _ALL_EVENTS,
            is_flat=True,
            timeout_key="timeoutSec",
            context_key="additionalContext",
        ),
        Dialect(
            "cursor",
            ".cursor/hooks.json",
            {
                START: "sessionStart",
                PROMPT: "beforeSubmitPrompt",
                EDIT: "postToolUse",
                FINISH: "stop",
                COMPACT: "preCompact",
            },
            is_flat=True,
            context_key="additional_context",
            followup_key="followup_message",
        ),
    )
}
MOMENTS = {event: moment for dialect in DIALECTS.values() for moment, event in dialect.events.items()}
