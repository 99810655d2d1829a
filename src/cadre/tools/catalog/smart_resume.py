from typing import Annotated

from cadre.base.reply import Reply
from cadre.features.memory.checkpoints.resume import resume
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def smart_resume(
    workspace: Workspace,
    session_id: Annotated[str, "By default, the open task of this branch"] = "",
) -> Reply:
    """Resume a task in 200 tokens: its goal, the next step, and which of its files changed since the checkpoint."""
    return resume(workspace, session_id)
