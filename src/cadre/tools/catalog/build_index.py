from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def build_index(
    workspace: Workspace,
    incremental: Annotated[bool, "false rebuilds from nothing"] = True,
    warm_cache: Annotated[bool, "Then do what warm_cache does"] = False,
) -> Reply:
    """Bring the index to HEAD, or rebuild it."""
    from cadre.features.capturing.on_request import capture_and_report
    from cadre.tools.warming import capture_and_warm

    return (capture_and_warm if warm_cache else capture_and_report)(workspace, full=not incremental)
