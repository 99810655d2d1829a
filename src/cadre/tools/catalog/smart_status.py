from typing import Annotated, Literal

from cadre.base.reply import Reply
from cadre.features.memory.checkpoints.resume import status
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def smart_status(
    workspace: Workspace,
    format: Annotated[Literal["detailed", "compact"], "compact is one line"] = "detailed",
    session_id: Annotated[str, "By default, the current task of this branch"] = "",
) -> Reply:
    """Show the current task in full: goal, status, progress, decisions, blockers, pinned context and files."""
    return status(workspace, session_id, compact=format == "compact")
