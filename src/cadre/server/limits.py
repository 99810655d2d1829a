"""How long each client waits for a call, and how much of a reply it shows to its model."""

from cadre.workspace.caller import Limits

CLAUDE_CODE = "claude-code"
# Unless the tool list declares this limit, Claude Code shows only a preview of a reply over about 50 KB.
CLAUDE_CODE_CHARACTERS = 500_000
_DEFAULT = Limits(seconds=50)
_BY_CLIENT = {
    CLAUDE_CODE: Limits(seconds=590, characters=CLAUDE_CODE_CHARACTERS),
    "codex": Limits(seconds=50, characters=39_000),
    "gemini": Limits(seconds=590, characters=39_000),
    "qwen": Limits(seconds=590, characters=24_000),
}


def limits_of(client: str) -> Limits:
    return next((limits for name, limits in _BY_CLIENT.items() if client.startswith(name)), _DEFAULT)
