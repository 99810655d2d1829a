from typing import Annotated, Any

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES, listed=True, advanced=("max_tokens",))
def cf_call(
    workspace: Workspace,
    name: str = "",
    arguments: dict[str, Any] | None = None,
    query: Annotated[str, "Finds tools and gives their schemas"] = "",
) -> Reply:
    """Call an unlisted tool: smart_review (check your diff), smart_code (callers, impact), cf_decisions,
    smart_output, smart_turn, git_blame and more. Never edits or runs a command."""
    from cadre.tools import unlisted

    if name and query:
        raise UsageError("Give either name, to call a tool, or query, to find one.")
    if arguments and not name:
        raise UsageError("arguments needs the name of a tool.")
    return unlisted.forward(workspace, name, arguments or {}) if name else unlisted.find(query)
