from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(structured=True)
def cf_health(workspace: Workspace) -> Reply:
    """Check the index, databases and hooks."""
    from cadre.setup.doctor.checkup import examine, report

    return report(workspace, examine(workspace), list_files=False)
