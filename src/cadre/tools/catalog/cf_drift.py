from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(structured=True)
def cf_drift(workspace: Workspace) -> Reply:
    """List uncommitted files, and decisions and docs that the code has outdated."""
    from cadre.features.memory.drift_report import drift_report

    return drift_report(workspace)
