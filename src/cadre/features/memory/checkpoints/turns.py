"""The start and the end of a turn."""

from typing import Literal

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.base.text.quoting import counted, one_line
from cadre.features.memory.checkpoints import matching, resume, saving
from cadre.features.memory.checkpoints.fields import Event, Status, Update
from cadre.route import prompts
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

LONGEST_PROMPT = 100_000
_STATUS_AFTER: dict[Event, Status] = {
    "milestone": "in_progress",
    "blocker": "blocked",
    "task_complete": "completed",
}


def _with_continuity(reply: Reply, continuity: str) -> Reply:
    return reply._replace(data={**reply.data, "continuity": continuity})


def _task_to_continue(workspace: Workspace, prompt: str, session_id: str, is_vague: bool) -> Task | None:
    """The open task that a prompt continues, if any. A vague prompt continues the task that is nearest to it."""
    if session_id:
        return tasks.find(workspace.state, session_id)
    candidates = matching.open_tasks_here(workspace)
    if prompt.strip() and not prompts.asks_to_continue(prompt):
        same = [task for task in candidates if task.goal == prompts.headline(prompt)]
        subjects = prompts.topic(prompt)
        nearest = sorted(candidates, key=lambda task: not subjects & prompts.topic(task.goal))
        candidates = same or matching.similar_tasks(prompt, candidates) or (nearest if is_vague else [])
    return candidates[0] if candidates else None


def start(
    workspace: Workspace,
    prompt: str,
    session_id: str = "",
    create: bool = True,
    workflow: str = "",
    is_brief: bool = True,
) -> Reply:
    """Continue the task that the prompt is about, or begin one. With a `workflow`, even a trivial prompt gets one."""
    if len(prompt) > LONGEST_PROMPT:
        raise UsageError(f"The prompt has {len(prompt):,} characters. Shorten it to {LONGEST_PROMPT:,}.")
    prompt = workspace.mask(prompt)
    is_continuation = not prompt.strip() or prompts.asks_to_continue(prompt)
    if not (is_continuation or session_id or workflow) and prompts.is_trivial(prompt):
        return Reply.of("Trivial prompt: no checkpoint needed. Go ahead.", {"continuity": "trivial"})
    # The index may have to be built first, so it is asked before the lock is taken.
    may_be_vague = not (is_continuation or session_id or workflow) and bool(
        matching.open_tasks_here(workspace)
    )
    is_vague = may_be_vague and not prompts.has_a_subject(prompt, workspace.view)
    with workspace.state.writing():
        if task := _task_to_continue(workspace, prompt, session_id, is_vague):
            reopened = task.status if task.is_open else "in_progress"
            task = task._replace(status=reopened, workflow=task.workflow or workflow)
            task = saving.make_current(workspace, task, prompt)
            return _with_continuity(
                resume.show(workspace, task, "Continuing task", brief=is_brief), "continued"
            )
        if session_id and (is_continuation or not create):
            matching.find_task(workspace, session_id)  # This raises for an unknown id.
        if is_continuation:
            return _with_continuity(resume.nothing_open(workspace), "none")
        if not create:
            return Reply.of("This is a new task. Nothing was stored.", {"continuity": "new"})
        others = matching.open_tasks_here(workspace)
        task = saving.new_task(workspace, session_id, prompts.headline(prompt))._replace(workflow=workflow)
        task = saving.checkpoint(workspace, task, prompt, [], [])
    lines = [f"New task {task.id}: {task.goal}"]
    if others:
        lines.append(
            f"Still open (pass its sessionId to go back): {others[0].id} {one_line(others[0].goal, 60)}"
        )
    return Reply.of("\n".join(lines), resume.task_data(task) | {"continuity": "new"})


def saved_reply(workspace: Workspace, task: Task) -> Reply:
    """The reply that confirms a checkpoint."""
    files = len(tasks.files(workspace.state, task.id))
    text = f"Saved task {task.id} ({task.status}, {counted(files, 'file')}): {one_line(task.goal, 60)}"
    if task.status == "in_progress" and "blockers" in tasks.notes(workspace.state, task.id):
        text += '\nIts blockers are still listed; update {"blockers": []} clears them.'
    return Reply.of(text, resume.task_data(task))


def end(
    workspace: Workspace, session_id: str, event: Event | None, summary: str | None, update: Update
) -> Reply:
    update = update.copy()
    if not (event or summary is not None or update or session_id or matching.open_tasks_here(workspace)):
        return resume.nothing_open(workspace)
    if session_id and "goal" not in update:
        matching.find_task(workspace, session_id)  # This raises for an unknown id.
    if event:
        update.setdefault("status", _STATUS_AFTER[event])
    if summary is not None:
        if not summary.strip():
            raise UsageError("summary is empty. Say what was done, or leave it out.")
        kind: Literal["blockers", "completed"] = "blockers" if event == "blocker" else "completed"
        update[kind] = [*update.get(kind, []), summary]
    return saved_reply(workspace, saving.save(workspace, session_id, update))
