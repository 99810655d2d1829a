from typing import Annotated, Literal, cast

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.features.memory.checkpoints import resume, saving, turns, upkeep
from cadre.features.memory.checkpoints.saving import Status, Update
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace

Action = Literal["get", "update", "append", "checkpoint", "reset", "list_sessions", "compact"]


@tool(Effect.STORES)
def smart_summary(
    workspace: Workspace,
    action: Action,
    session_id: Annotated[str, "By default, the current task of this branch"] = "",
    goal: str | None = None,
    status: Status | None = None,
    next_step: str | None = None,
    completed: list[str] | None = None,
    decisions: list[str] | None = None,
    blockers: list[str] | None = None,
    pinned_context: list[str] | None = None,
    touched_files: Annotated[list[str] | None, "Changed and mentioned files are added anyway"] = None,
    update: Annotated[Update | None, "The same fields, as one object"] = None,
) -> Reply:
    """Read or write a task's checkpoint field by field. update replaces the lists given; append and checkpoint add to
    them. reset deletes the task; compact drops old done steps and long-completed tasks."""
    flat = {
        "goal": goal,
        "status": status,
        "nextStep": next_step,
        "completed": completed,
        "decisions": decisions,
        "blockers": blockers,
        "pinnedContext": pinned_context,
        "touchedFiles": touched_files,
    }
    fields = cast(
        Update, {**(update or {}), **{name: value for name, value in flat.items() if value is not None}}
    )
    if action in ("update", "append", "checkpoint"):
        if not fields and action != "checkpoint":
            raise UsageError(f"{action} needs at least one of {', '.join(flat)}.")
        return turns.saved(workspace, saving.save(workspace, session_id, fields, replace=action == "update"))
    if fields:
        raise UsageError(f"{action} would not store {', '.join(fields)}. Use update or append.")
    if action == "get":
        return resume.status(workspace, session_id, compact=False)
    if action == "list_sessions":
        return upkeep.list_tasks(workspace)
    return (upkeep.reset if action == "reset" else upkeep.compact)(workspace, session_id)
