from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.RUNS, listed=True, advanced=("timeout", "raw"))
def smart_shell(
    workspace: Workspace,
    command: str,
    timeout: Annotated[float | None, "Seconds"] = None,
    raw: bool = False,
    background: bool = False,
    cwd: str | None = None,
) -> Reply:
    """Run tests, a linter, a build, or read-only git, ls, grep. One program, no pipes. Long output is condensed to
    the verdict and every failure; smart_output has the rest."""
    if background:
        from cadre.features.shell.background import start

        return start(workspace, command, cwd, timeout)
    from cadre.features.shell.patience import run_or_background
    from cadre.features.shell.run import run_command

    return run_or_background(workspace, command, lambda inner: run_command(inner, command, cwd, timeout, raw))
