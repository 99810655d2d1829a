from typing import Annotated, Literal

from cadre.base.reply import Reply
from cadre.tools.shared_arguments import SessionId
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def smart_status(
    workspace: Workspace,
    format: Annotated[Literal["detailed", "compact"], "compact is one line"] = "detailed",
    session_id: SessionId = "",
) -> Reply:
    """Show the current task in full: goal, status, progress, decisions, blockers, pinned context and files."""
    from cadre.features.memory.checkpoints import resume

    return resume.status(workspace, session_id, compact=format == "compact")
