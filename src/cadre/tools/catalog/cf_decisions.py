from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def cf_decisions(workspace: Workspace, id: Annotated[int | str | None, "Show this one"] = None) -> Reply:
    """List the recorded design decisions with their states, or show one with the diff of its code since."""
    from cadre.decisions import report

    if id is None:
        return report.list_decisions(workspace)
    return report.show(workspace, id)
