from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(structured=True)
def cf_capture(workspace: Workspace) -> Reply:
    """Bring the index to HEAD. Other tools do this by themselves."""
    from cadre.features.capturing.on_request import capture_and_report

    return capture_and_report(workspace)
