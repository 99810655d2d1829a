"""Tasks and their checkpoints in `state.db`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cadre.store.database import Database

COMPLETED = "completed"


class Task(NamedTuple):
    id: str
    branch: str
    goal: str = ""
    goal_stated: bool = False
    status: str = "planning"
    next_step: str = ""
    failure: str = ""
    workflow: str = ""
    topic: str = ""
    head: str = ""
    """The commit at the last checkpoint."""
    created_at: float = 0.0
    saved_at: float = 0.0
    used_at: float = 0.0

    @property
    def is_open(self) -> bool:
        return self.status != COMPLETED


_COLUMNS = ", ".join(Task._fields)


def find(state: Database, task_id: str) -> Task | None:
    rows = state.rows(f"SELECT {_COLUMNS} FROM tasks WHERE id = ?", task_id)
    return Task(*rows[0]) if rows else None


def latest(state: Database, branch: str | None = None, limit: int = -1) -> list[Task]:
    """Returns the tasks of a branch, or of all branches, the most recently used first."""
    sql = f"SELECT {_COLUMNS} FROM tasks WHERE ? IS NULL OR branch = ? ORDER BY used_at DESC LIMIT ?"
    return [Task(*row) for row in state.rows(sql, branch, branch, limit)]


def put(state: Database, task: Task) -> None:
    with state.tables() as tables:
        tables.table("tasks").insert(task._asdict(), replace=True)


def delete(state: Database, task_id: str) -> None:
    with state.writing():
        state.run("DELETE FROM task_notes WHERE task = ?", task_id)
        state.run("DELETE FROM task_files WHERE task = ?", task_id)
        state.run("DELETE FROM tasks WHERE id = ?", task_id)


def notes(state: Database, task_id: str) -> dict[str, list[str]]:
    """Returns the texts of a task's notes by kind, oldest first."""
    by_kind: dict[str, list[str]] = {}
    for kind, text in state.rows("SELECT kind, text FROM task_notes WHERE task = ? ORDER BY id", task_id):
        by_kind.setdefault(kind, []).append(text)
    return by_kind


def add_notes(state: Database, task_id: str, kind: str, texts: Iterable[str]) -> None:
    """Adds notes to a task. A note that the task already has becomes its newest."""
    sql = "INSERT OR REPLACE INTO task_notes (task, kind, text) VALUES (?, ?, ?)"
    state.run_many(sql, ((task_id, kind, text) for text in texts))


def drop_notes(state: Database, task_id: str, kind: str, keep: int = 0) -> int:
    """Deletes all but the newest `keep` notes of a kind, and returns how many it deleted."""
    older = "SELECT id FROM task_notes WHERE task = ? AND kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
    state.run(f"DELETE FROM task_notes WHERE id IN ({older})", task_id, kind, keep)
    return int(state.value("SELECT changes()"))


def files(state: Database, task_id: str) -> dict[str, str]:
    """Returns the fingerprint that each of a task's files had at the last checkpoint."""
    return dict(state.rows("SELECT path, fingerprint FROM task_files WHERE task = ? ORDER BY rowid", task_id))


def set_files(state: Database, task_id: str, fingerprints: Mapping[str, str]) -> None:
    state.run("DELETE FROM task_files WHERE task = ?", task_id)
    rows = ((task_id, path, fingerprint) for path, fingerprint in fingerprints.items())
    state.run_many("INSERT INTO task_files VALUES (?, ?, ?)", rows)
