"""Finding the task that a call is about."""

from collections.abc import Iterable
from math import sqrt
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.text.quoting import one_line
from cadre.git.branch import current_branch
from cadre.route.prompts import topic
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

_EARLIER_TASKS = 500
# The task that this process last used, by worktree and branch.
# An agent has a server to itself, so this keeps two agents on one branch apart even if they pass no id.
_adopted_tasks: dict[tuple[Path, str], str] = {}


def adopt(workspace: Workspace, task: Task) -> None:
    _adopted_tasks[workspace.repo.git_dir, task.branch] = task.id


def adopted(workspace: Workspace, branch: str) -> str:
    """The id of the task that this process last worked on, in this worktree and branch. Empty if there is none."""
    return _adopted_tasks.get((workspace.repo.git_dir, branch), "")


def just_begun_elsewhere(workspace: Workspace) -> list[Task]:
    """The latest task that this process began and saved nothing to, if any. Agents often start, then branch off."""
    ids = [
        task_id for (git_dir, _), task_id in list(_adopted_tasks.items()) if git_dir == workspace.repo.git_dir
    ]
    begun = filter(None, (tasks.find(workspace.state, task_id) for task_id in ids))
    blank = [task for task in begun if task.status == "planning" and not (task.goal_stated or task.next_step)]
    newest_first = sorted(blank, key=lambda task: -task.used_at)
    return [task for task in newest_first if not tasks.notes(workspace.state, task.id)][:1]


def on_this_branch(workspace: Workspace) -> list[Task]:
    """The tasks of the current branch: the one that this process works on first, then the most recently used."""
    branch = current_branch(workspace.repo)
    adopted_id = adopted(workspace, branch)
    return sorted(tasks.latest(workspace.state, branch), key=lambda task: task.id != adopted_id)


def open_tasks_here(workspace: Workspace) -> list[Task]:
    return [task for task in on_this_branch(workspace) if task.is_open]


def find_task(workspace: Workspace, session_id: str) -> Task:
    if task := tasks.find(workspace.state, session_id):
        return task
    known = ", ".join(task.id for task in tasks.latest(workspace.state, limit=5))
    hint = f"The latest are {known}." if known else "Start one with smart_turn or `cf turn start`."
    raise CadreError(f"There is no task {one_line(session_id, 60)!r}. {hint}")


def select(workspace: Workspace, session_id: str, include_completed: bool = False) -> Task | None:
    """The task with this id. Without an id, the current task of this branch, if there is one."""
    if session_id:
        return find_task(workspace, session_id)
    return next(iter(on_this_branch(workspace) if include_completed else open_tasks_here(workspace)), None)


def similar_tasks(text: str, candidates: Iterable[Task]) -> list[Task]:
    """The tasks on the same subject as the text, the closest first."""
    asked = topic(text)
    scored = []
    for task in candidates:
        known = set(task.topic.split())
        shared, fewer = len(asked & known), min(len(asked), len(known))
        # One shared word is chance, unless one side has no other word. So is less than a third of the words.
        if shared and shared >= min(2, fewer) and 3 * shared >= fewer:
            scored.append((shared / sqrt(len(asked) * len(known)), task))
    return [task for _, task in sorted(scored, key=lambda pair: -pair[0])]


def files_of_similar_tasks(workspace: Workspace, text: str, limit: int = 10) -> list[tuple[str, str]]:
    """(path, goal) for the files of earlier tasks on this subject, the likeliest first. A path may be gone by now."""
    weights: dict[str, float] = {}
    goals: dict[str, str] = {}
    earlier_tasks = tasks.latest(workspace.state, limit=_EARLIER_TASKS)
    for rank, task in enumerate(similar_tasks(text, earlier_tasks)[:limit], 1):
        used = tasks.files(workspace.state, task.id)
        for path in used:
            # A sweeping change says little about each of its files.
            weights[path] = weights.get(path, 0) + 1 / (rank * sqrt(len(used)))
            goals.setdefault(path, task.goal)
    return [(path, goals[path]) for path in sorted(weights, key=lambda path: -weights[path])[:limit]]
