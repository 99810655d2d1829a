from typing import Annotated

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES, listed=True, structured=True, advanced=("max_tokens", "tags"))
def cf_log_decision(
    workspace: Workspace,
    title: str = "",
    rationale: str = "",
    tags: list[str] | None = None,
    anchors: Annotated[list[str] | None, "path or path::symbol; default: those the text names"] = None,
    supersedes: Annotated[int | str | None, "id"] = None,
    confirms: Annotated[int | str | None, "id that still holds; needs no text"] = None,
    forbid: Annotated[list[str] | None, "regexes that added code there must not match"] = None,
    requires: Annotated[list[str] | None, "globs that must change with it"] = None,
) -> Reply:
    """Record a design decision. Briefings show it, and flag it once its code changes."""
    from cadre.decisions import recording

    if confirms is None:
        return recording.record(
            workspace, title, rationale, tags or (), anchors or (), supersedes, forbid or (), requires or ()
        )
    if forbid or requires:
        raise UsageError("A confirmation keeps a decision's rules. To change them, supersede the decision.")
    if supersedes is not None:
        raise UsageError("Give either supersedes or confirms, not both.")
    note = ": ".join(text for text in (title, rationale) if text.strip())
    return recording.confirm(workspace, confirms, anchors or (), note=note)
