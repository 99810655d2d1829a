from functools import partial
from typing import Annotated, Literal

from cadre.base.reply import Reply
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.RUNS)
def smart_test(
    workspace: Workspace,
    action: Literal["affected", "run", "last_failure"] = "affected",
    diff: Annotated[str | bool, "Since this ref"] = "",
    files: list[str] | None = None,
    all: bool = False,
    timeout: Annotated[float | None, "Seconds for each runner"] = None,
) -> Reply:
    """List or run the tests that uncommitted changes, or files, affect."""
    from cadre.features.shell.patience import run_or_background
    from cadre.features.shell.testing import replies as testing
    from cadre.git.diff import ref_of

    if action == "last_failure":
        return testing.last_failure(workspace)
    if action == "run":
        run = partial(
            testing.run_affected, ref=ref_of(diff), files=files or [], everything=all, timeout=timeout
        )
        return run_or_background(workspace, "the affected tests", run)
    return testing.list_affected(workspace, ref_of(diff), files or [], all)
