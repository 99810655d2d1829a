"""What Claude Code's hooks do: bring the checkpoint back, and keep it current."""

from cadre.base.reply import Reply
from cadre.features.memory.checkpoints.resume import resume
from cadre.features.memory.checkpoints.saving import add_progress
from cadre.store import outputs
from cadre.store.locations import STATE_FILE
from cadre.store.tasks import Task
from cadre.workspace import tasks as matching
from cadre.workspace.workspace import Workspace

# A task often starts from a failure that was seen just before. An older one is about something else.
_FAILURE_LEAD_SECONDS = 3600
_LOCK_WAIT_SECONDS = 2.0


def _open_task(workspace: Workspace) -> Task | None:
    if not (workspace.locations.shared / STATE_FILE).exists():
        return None
    return next(iter(matching.open_here(workspace)), None)


def _last_failure(workspace: Workspace, task: Task) -> str | None:
    """Empty once the command has passed again."""
    found = outputs.last_failure(workspace.state, workspace.worktree_key, ("test", "build", "lint"))
    if found is None or found[0].stored_at < task.created_at - _FAILURE_LEAD_SECONDS:
        return None
    run, passed_since = found
    return "" if passed_since else f"{run.handle} `{run.command}`: {run.verdict}"


def checkpoint(workspace: Workspace) -> Reply:
    """Empty without an open task, so that such a conversation pays nothing."""
    return resume(workspace) if _open_task(workspace) else Reply([])


def save_progress(workspace: Workspace) -> None:
    if task := _open_task(workspace):
        _ = workspace.status  # The slow part is over before the lock is taken.
        with workspace.state.writing(_LOCK_WAIT_SECONDS):
            add_progress(workspace, _last_failure(workspace, task))
