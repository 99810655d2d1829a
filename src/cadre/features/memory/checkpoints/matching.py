"""Which task a call is about."""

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
# An agent has a server to itself, so this keeps two agents on one branch apart even if they pass no id.
_own_task: dict[tuple[Path, str], str] = {}


def adopt(workspace: Workspace, task: Task) -> None:
    _own_task[workspace.repo.git_dir, task.branch] = task.id


def adopted(workspace: Workspace, branch: str) -> str:
    """The id of the task that this process last worked on here; empty if there is none."""
    return _own_task.get((workspace.repo.git_dir, branch), "")


def just_begun_elsewhere(workspace: Workspace) -> list[Task]:
    """A task that this process began on another branch, and has saved nothing to. Agents start, then branch off."""
    ids = [task_id for (git_dir, _), task_id in list(_own_task.items()) if git_dir == workspace.repo.git_dir]
    own = filter(None, (tasks.find(workspace.state, task_id) for task_id in ids))
    blank = [task for task in own if task.status == "planning" and not (task.goal_stated or task.next_step)]
    newest_first = sorted(blank, key=lambda task: -task.used_at)
    return [task for task in newest_first if not tasks.notes(workspace.state, task.id)][:1]


def on_this_branch(workspace: Workspace) -> list[Task]:
    """This process's own task comes first, then the last used."""
    branch = current_branch(workspace.repo)
    own = adopted(workspace, branch)
    return sorted(tasks.latest(workspace.state, branch), key=lambda task: task.id != own)


def open_here(workspace: Workspace) -> list[Task]:
    return [task for task in on_this_branch(workspace) if task.is_open]


def named(workspace: Workspace, session_id: str) -> Task:
    if task := tasks.find(workspace.state, session_id):
        return task
    known = ", ".join(task.id for task in tasks.latest(workspace.state, limit=5))
    hint = f"The latest are {known}." if known else "Start one with smart_turn or `cf turn start`."
    raise CadreError(f"There is no task {one_line(session_id, 60)!r}. {hint}")


def alike(text: str, candidates: Iterable[Task]) -> list[Task]:
    """The tasks on the same subject as the text, the closest first."""
    asked = topic(text)
    scored = []
    for task in candidates:
        known = set(task.topic.split())
        shared, fewer = len(asked & known), min(len(asked), len(known))
        # One shared word is chance, unless one side has no other; so are a few among many.
        if shared and shared >= min(2, fewer) and 3 * shared >= fewer:
            scored.append((shared / sqrt(len(asked) * len(known)), task))
    return [task for _, task in sorted(scored, key=lambda pair: -pair[0])]


def files_of_similar_tasks(workspace: Workspace, text: str, limit: int = 10) -> list[tuple[str, str]]:
    """(path, the earlier task's goal), the likeliest first. A path may be gone by now."""
    weights: dict[str, float] = {}
    goals: dict[str, str] = {}
    for rank, task in enumerate(alike(text, tasks.latest(workspace.state, limit=_EARLIER_TASKS))[:limit], 1):
        used = tasks.files(workspace.state, task.id)
        for path in used:
            # A sweeping change says little about each of its files.
            weights[path] = weights.get(path, 0) + 1 / (rank * sqrt(len(used)))
            goals.setdefault(path, task.goal)
    return [(path, goals[path]) for path in sorted(weights, key=lambda path: -weights[path])[:limit]]
