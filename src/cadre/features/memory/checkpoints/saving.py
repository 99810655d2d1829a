"""Writing checkpoints. Each write reads its task under the write lock, so that concurrent ones lose nothing."""

import os
import time
from itertools import chain
from typing import cast

from cadre.base.errors import UsageError
from cadre.base.text.quoting import one_line
from cadre.features.memory.checkpoints import matching, task_files
from cadre.features.memory.checkpoints.fields import Update
from cadre.git.branch import current_branch
from cadre.route.prompts import headline, topic
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

NOTE_KINDS = ("completed", "decisions", "blockers", "pinnedContext")
_LONGEST_TEXT = 4_000
_MOST_ITEMS = 200
_LONGEST_ID = 100
_LARGEST_TOPIC = 150


def _validated_text(workspace: Workspace, text: str, name: str) -> str:
    if not text.strip() and name != "nextStep":
        raise UsageError(f"{name} holds an empty text. Write something there, or leave it out.")
    if len(text) > _LONGEST_TEXT:
        raise UsageError(f"{name} holds {len(text):,} characters. Shorten it to {_LONGEST_TEXT:,}.")
    return workspace.mask(text)


def _validated(workspace: Workspace, update: Update) -> Update:
    checked: dict[str, object] = {}
    for name, value in update.items():
        if not isinstance(value, list):
            checked[name] = _validated_text(workspace, str(value), name)
        elif len(value) <= _MOST_ITEMS:
            checked[name] = [_validated_text(workspace, text, name) for text in value]
        else:
            raise UsageError(f"{name} has {len(value):,} items. Give at most {_MOST_ITEMS} in one call.")
    return cast(Update, checked)


def new_task(workspace: Workspace, session_id: str, goal: str) -> Task:
    if len(session_id) > _LONGEST_ID or workspace.mask(one_line(session_id)) != session_id:
        raise UsageError(f"sessionId must be one line of at most {_LONGEST_ID} characters, and no secret.")
    task_id = session_id or f"t{os.urandom(3).hex()}"
    if not session_id and tasks.find(workspace.state, task_id):
        return new_task(workspace, "", goal)
    return Task(task_id, current_branch(workspace.repo), goal, created_at=time.time())


def make_current(workspace: Workspace, task: Task, text: str = "") -> Task:
    """Store the task as the current one of this branch, and add the subject of `text` to its topic."""
    known = set(task.topic.split())
    known.update(sorted(topic(text) - known)[: _LARGEST_TOPIC - len(known)])
    task = task._replace(
        branch=current_branch(workspace.repo), topic=" ".join(sorted(known)), used_at=time.time()
    )
    tasks.put(workspace.state, task)
    matching.adopt(workspace, task)
    return task


def checkpoint(workspace: Workspace, task: Task, text: str, named: list[str], others: list[str]) -> Task:
    """Store the task with the present state of its files, to which those that `text` mentions are added."""
    task_files.record(workspace, task, named + task_files.mentioned(workspace, text), others)
    return make_current(
        workspace, task._replace(head=workspace.repo.head() or "", saved_at=time.time()), text
    )


def _target(workspace: Workspace, session_id: str, update: Update) -> Task:
    """The task that an update is for: the named one, an open one that fits its goal, or else a new one."""
    candidates = [] if session_id else matching.open_tasks_here(workspace)
    if goal := update.get("goal"):
        # Another goal means another task, unless the current task's goal was only derived from a prompt.
        same = [task for task in candidates if task.goal == goal] or matching.similar_tasks(goal, candidates)
        candidates = same or [task for task in candidates[:1] if not task.goal_stated]
    elif not (session_id or candidates):
        candidates = matching.just_begun_elsewhere(workspace)
    existing = candidates[0] if candidates else tasks.find(workspace.state, session_id)
    hint = next(iter(update.get("completed") or update.get("blockers") or []), update.get("nextStep", ""))
    return existing or new_task(workspace, session_id, headline(hint))


def save(workspace: Workspace, session_id: str, update: Update, replace: bool = False) -> Task:
    """Apply an update to its task. Lists are added to, unless `replace` is set. An empty list always clears."""
    update = _validated(workspace, update)
    named = [path for given in update.get("touchedFiles", []) if (path := workspace.resolve(given))]
    notes = {kind: cast(list[str], update.get(kind)) for kind in NOTE_KINDS if kind in update}
    texts = [update.get("goal", ""), update.get("nextStep", ""), *chain.from_iterable(notes.values())]
    _ = workspace.status  # `git status` is slow, so it runs before the lock is taken.
    with workspace.state.writing():
        task = _target(workspace, session_id, update)
        begun = task.status == "planning" and notes.get("completed")
        task = task._replace(
            goal=update.get("goal", task.goal),
            goal_stated=task.goal_stated or "goal" in update,
            status=update.get("status", "in_progress" if begun else task.status),
            next_step=update.get(
                "nextStep", "" if update.get("status") == tasks.COMPLETED else task.next_step
            ),
        )
        for kind, items in notes.items():
            if replace or not items:
                tasks.drop_notes(workspace.state, task.id, kind)
            tasks.add_notes(workspace.state, task.id, kind, items)
        return checkpoint(workspace, task, "\n".join(texts), named, task_files.worked_on(workspace, task))


def add_progress(workspace: Workspace, failure: str | None = None, session_id: str = "") -> bool:
    """Add the changed files and the last failure to the open task, if there is one. An empty failure clears it."""
    if not matching.select(workspace, session_id):
        return False
    _ = workspace.status  # `git status` is slow, so it runs before the lock is taken.
    with workspace.state.writing():
        if task := matching.select(workspace, session_id):
            if failure is not None:
                task = task._replace(failure=one_line(workspace.mask(failure), 400))
            checkpoint(workspace, task, "", [], task_files.worked_on(workspace, task))
    return True
