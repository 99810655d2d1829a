from typing import Annotated, Any

from cadre.base.reply import Reply
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.RUNS)
def smart_playbook(
    workspace: Workspace,
    name: Annotated[str, "Leave out to list all"] = "",
    args: dict[str, Any] | None = None,
    dry_run: bool | None = None,
    stop_on_fail: Annotated[bool | None, "Overrides what the playbook says"] = None,
) -> Reply:
    """Run several tools in one call: preflight-merge (args: ref), debug-flake (task), refactor-safe (task, symbol),
    doc-sync (topic), ramp-up, or the project's own."""
    from cadre.tools.playbooks import library, running

    if not name:
        return library.list_playbooks(workspace)
    return running.run(workspace, library.find(workspace, name), args or {}, dry_run, stop_on_fail)
