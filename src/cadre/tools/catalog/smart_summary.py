from typing import Annotated, Literal, cast

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.features.memory.checkpoints.fields import Status, Update
from cadre.tools.shared_arguments import WHOLE_CHECKPOINT, SessionId
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES)
def smart_summary(
    workspace: Workspace,
    action: Literal["get", "update", "append", "checkpoint", "reset", "list_sessions", "compact"],
    session_id: SessionId = "",
    goal: str | None = None,
    status: Status | None = None,
    next_step: str | None = None,
    completed: list[str] | None = None,
    decisions: list[str] | None = None,
    blockers: list[str] | None = None,
    pinned_context: list[str] | None = None,
    touched_files: Annotated[list[str] | None, "Changed and mentioned files are added anyway"] = None,
    update: Annotated[Update | None, WHOLE_CHECKPOINT] = None,
) -> Reply:
    """Read or write a task's checkpoint field by field. update replaces the lists given; append and checkpoint add
    to them. reset deletes the task; compact drops old done steps and long-completed tasks."""
    from cadre.features.memory.checkpoints import resume, saving, turns, upkeep

    field_arguments = {
        "goal": goal,
        "status": status,
        "nextStep": next_step,
        "completed": completed,
        "decisions": decisions,
        "blockers": blockers,
        "pinnedContext": pinned_context,
        "touchedFiles": touched_files,
    }
    given = {name: value for name, value in field_arguments.items() if value is not None}
    fields = cast(Update, {**(update or {}), **given})
    match action:
        case "update" | "append" if not fields:
            raise UsageError(f"{action} needs at least one of {', '.join(field_arguments)}.")
        case "update" | "append" | "checkpoint":
            saved = saving.save(workspace, session_id, fields, replace=action == "update")
            return turns.saved_reply(workspace, saved)
        case _ if fields:
            raise UsageError(f"{action} would not store {', '.join(fields)}. Use update or append.")
        case "get":
            return resume.status(workspace, session_id, compact=False)
        case "list_sessions":
            return upkeep.list_tasks(workspace)
    return (upkeep.reset if action == "reset" else upkeep.compact)(workspace, session_id)
