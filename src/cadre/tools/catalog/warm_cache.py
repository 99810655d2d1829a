from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def warm_cache(workspace: Workspace) -> Reply:
    """Bring the index to HEAD, and load the vocabulary and the files, so that this server's next call is faster."""
    from cadre.tools.warming import capture_and_warm

    return capture_and_warm(workspace)
