"""Listing, deleting and thinning out tasks."""

import time

from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted, one_line
from cadre.features.memory.checkpoints import matching as matching
from cadre.features.memory.checkpoints import resume
from cadre.store import tasks
from cadre.workspace.workspace import Workspace

_KEEP_COMPLETED_DAYS = 30
_KEEP_STEPS = 20


def list_tasks(workspace: Workspace) -> Reply:
    found = tasks.latest(workspace.state)
    if not found:
        return Reply.of("No tasks yet.", {"sessions": []})
    blocks = [Block((resume.summary_line(task),), task.is_open) for task in found]
    return Reply(blocks, {"sessions": [resume.task_data(task) for task in found]})


def reset(workspace: Workspace, session_id: str) -> Reply:
    found = [matching.named(workspace, session_id)] if session_id else matching.on_this_branch(workspace)
    if not found:
        return resume.nothing_open(workspace)
    tasks.delete(workspace.state, found[0].id)
    return Reply.of(f"Deleted task {found[0].id}: {one_line(found[0].goal, 60)}", {"sessionId": found[0].id})


def compact(workspace: Workspace, session_id: str) -> Reply:
    """Goals, decisions, blockers and pinned context of the tasks that stay are never dropped."""
    state = workspace.state
    oldest = time.time() - _KEEP_COMPLETED_DAYS * 86_400
    deleted = steps = 0
    with state.writing():
        for task in [matching.named(workspace, session_id)] if session_id else tasks.latest(state):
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
