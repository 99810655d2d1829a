from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def smart_review(
    workspace: Workspace,
    ref: Annotated[
        str, "All since this ref, a range A..B, or one commit A^!. Default: uncommitted changes"
    ] = "",
    include_blame: Annotated[bool, "Add who last changed each changed definition"] = False,
) -> Reply:
    """Check a change before you finish: old names, routes and keys that it left behind, calls that no longer fit,
    half-applied edits, weakened tests, broken rules and slips. Also lists changed definitions and affected tests."""
    from cadre.capture.preparing import prepare_worker

    # The worker process and git both work while the slow import below runs.
    prepare_worker()
    workspace.start_git_status()
    from cadre.features.review.report import review

    return review(workspace, ref, include_blame)
