"""Showing checkpoints: briefly to resume, or in full."""

import time
from collections.abc import Sequence
from typing import Any

from cadre.base.reply import Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.features.memory.checkpoints import matching, task_files
from cadre.features.memory.checkpoints.saving import NOTE_KINDS
from cadre.git.branch import current_branch
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

RESUME_BUDGET = 200
_CLIPPED_TOKENS = 14
_LABELS = {"blockers": "Blocked by", "pinnedContext": "Pinned", "decisions": "Decided", "completed": "Done"}


def _age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def summary_line(task: Task) -> str:
    return f"{task.id} ({task.status}, {task.branch}, {_age(task.saved_at)}): {one_line(task.goal, 100)}"


def _field(label: str, items: Sequence[str], priority: float, separator: str = "; ") -> list[Block]:
    """A labelled line, if there are items. Its shorter renderings keep fewer items, and at last part of the first."""
    if not items:
        return []

    def line(shown: Sequence[str]) -> str:
        more = f" (+{len(items) - len(shown)} more)" if len(shown) < len(items) else ""
        return f"{label}: {separator.join(shown)}{more}"

    renderings = [line(items[:count]) for count in (len(items), 50, 10, 5, 3, 2, 1) if count <= len(items)]
    for limit in (8 * _CLIPPED_TOKENS, 3 * _CLIPPED_TOKENS, _CLIPPED_TOKENS):
        if (start := tokens.prefix(items[0], limit)) != items[0]:
            renderings.append(line([f"{start}…"]))
    return [Block(tuple(dict.fromkeys(renderings)), priority, reserved=True)]


def _next_actions(task: Task, blocked: bool, changed: bool) -> list[str]:
    if not task.is_open:
        return [task.next_step] if task.next_step else []
    first = ["re-read the changed files"] if changed else []
    if blocked:
        first.append("clear the blocker")
    fallback = "fix the last failure" if task.failure else advice("get the code with cf_query")
    return [task.next_step or fallback, *(f"first {action}" for action in first[:1]), *first[1:]]


def task_data(task: Task) -> dict[str, Any]:
    return {
        "sessionId": task.id,
        "branch": task.branch,
        "goal": task.goal,
        "status": task.status,
        "nextStep": task.next_step,
    }


def show(workspace: Workspace, task: Task, opening: str = "Task", brief: bool = False) -> Reply:
    notes = tasks.notes(workspace.state, task.id)
    states = task_files.changes(workspace, task)
    changed = [
        paths.shown(path) + (f" ({how})" if how != "changed" else "") for path, how in states.items() if how
    ]
    elsewhere = f" on {task.branch}" if task.branch != current_branch(workspace.repo) else ""
    actions = _next_actions(task, task.status == "blocked", bool(changed))
    title = f"{opening} {task.id}: {task.status}, saved {_age(task.saved_at)}{elsewhere}"
    blocks = [
        Block((title,), 10, reserved=True),
        *_field("Goal", [task.goal] if task.goal else [], 8),
        *_field("Next", actions, 9),
        *_field("Changed since the checkpoint", changed, 7, ", "),
        *_field("Last failure", [task.failure] if task.failure else [], 5),
    ]
    for priority, (kind, label) in zip((6, 4, 3, 2), _LABELS.items(), strict=True):
        # The newest come first, so that they are the last to be cut.
        blocks += _field(label, notes.get(kind, [])[::-1], priority)
    unchanged = [paths.shown(path) for path, how in states.items() if not how]
    blocks += _field("Unchanged files", unchanged, 1, ", ")
    data = task_data(task) | {kind: notes.get(kind, []) for kind in NOTE_KINDS}
    data |= {
        "found": True,
        "lastFailure": task.failure,
        "touchedFiles": list(states),
        "changedFiles": [path for path, how in states.items() if how],
    }
    if not brief:
        return Reply(blocks, data)
    budget = workspace.named_budget or RESUME_BUDGET
    if tokens.count("\n".join(block.renderings[0] for block in blocks), stop_after=budget) > budget:
        blocks.append(Block((advice("[shortened; smart_status has it all]"),), 10, reserved=True))
    return Reply(blocks, data, more="see smart_status", budget=budget)


def nothing_open(workspace: Workspace) -> Reply:
    lines = [f"No open task on {current_branch(workspace.repo)}. smart_turn (`cf turn start`) begins one."]
    if others := sorted(tasks.latest(workspace.state, limit=50), key=lambda task: not task.is_open)[:3]:
        lines += ["Others, by sessionId:", *map(summary_line, others)]
    return Reply.of("\n".join(lines), {"found": False})


def _with_other_tasks(workspace: Workspace, task: Task, reply: Reply) -> Reply:
    others = [
        f"{other.id} {one_line(other.goal, 40)}"
        for other in matching.open_tasks_here(workspace)
        if other.id != task.id
    ]
    return reply._replace(blocks=[*reply.blocks, *_field("Also open", others, 0)])


def resume(workspace: Workspace, session_id: str = "", is_brief: bool = True) -> Reply:
    if not (task := matching.select(workspace, session_id)):
        return nothing_open(workspace)
    matching.adopt(workspace, task)
    reply = show(workspace, task, brief=is_brief)
    return reply if session_id else _with_other_tasks(workspace, task, reply)


def status(workspace: Workspace, session_id: str, compact: bool) -> Reply:
    """Show the current task, even if it has just been completed."""
    if not (task := matching.select(workspace, session_id, include_completed=True)):
        return nothing_open(workspace)
    if compact:
        next_step = f" Next: {one_line(task.next_step, 100)}" if task.next_step else ""
        return Reply.of(summary_line(task) + next_step, task_data(task) | {"found": True})
    reply = show(workspace, task)
    return reply if session_id else _with_other_tasks(workspace, task, reply)
