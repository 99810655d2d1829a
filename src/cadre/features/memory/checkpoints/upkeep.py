"""Listing, deleting and thinning out tasks."""

import time

from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted, one_line
from cadre.features.memory.checkpoints import matching, resume
from cadre.store import tasks
from cadre.workspace.workspace import Workspace

_KEEP_COMPLETED_DAYS = 30
_KEEP_STEPS = 20


def list_tasks(workspace: Workspace) -> Reply:
    stored = tasks.latest(workspace.state)
    if not stored:
        return Reply.of("No tasks yet.", {"sessions": []})
    blocks = [Block((resume.summary_line(task),), task.is_open) for task in stored]
    return Reply(blocks, {"sessions": [resume.task_data(task) for task in stored]})


def reset(workspace: Workspace, session_id: str) -> Reply:
    if not (task := matching.select(workspace, session_id, include_completed=True)):
        return resume.nothing_open(workspace)
    tasks.delete(workspace.state, task.id)
    return Reply.of(f"Deleted task {task.id}: {one_line(task.goal, 60)}", {"sessionId": task.id})


def compact(workspace: Workspace, session_id: str) -> Reply:
    """Delete old completed tasks and old done steps. Goals, decisions, blockers and pins of the other tasks stay."""
    state = workspace.state
    oldest = time.time() - _KEEP_COMPLETED_DAYS * 86_400
    deleted = steps = 0
    with state.writing():
        for task in [matching.find_task(workspace, session_id)] if session_id else tasks.latest(state):
            if not task.is_open and task.used_at < oldest:
                tasks.delete(state, task.id)
                deleted += 1
            else:
                steps += tasks.drop_notes(state, task.id, "completed", keep=_KEEP_STEPS)
    text = (
        f"Deleted {counted(deleted, 'task')} completed over {_KEEP_COMPLETED_DAYS} days ago, "
        f"and {counted(steps, 'done step')} beyond the last {_KEEP_STEPS} of a task."
    )
    return Reply.of(text, {"deletedTasks": deleted, "deletedSteps": steps})
