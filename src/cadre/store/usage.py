"""Usage records. A call appends a line to a spool file, with no lock or fsync; `fold` moves them to `state.db`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.store import tasks
from cadre.store.database import Database

SPOOL_FILE = "usage.log"
MOST_CALLS = 50_000
AGAIN_WITHIN_SECONDS = 30 * 60
CHECKING_VARIABLE = "CF_DOCTOR_HANDSHAKE"
"""This variable is set for a server that `cf doctor` starts, whose tool list costs no model any tokens."""
_FOLD_AT_BYTES = 128 << 10
_LARGEST_SPOOL = 4 << 20
_MOST_SERVERS = 10_000


class Call(NamedTuple):
    at: float
    tool: str
    server: str
    task: str
    workflow: str
    milliseconds: float
    tokens: int
    baseline: int
    failed: bool
    again: bool = False
    claims: str = ""


class ServerStart(NamedTuple):
    id: str
    at: float
    tools: str


def _append(folder: Path, entry: dict[str, Any]) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / SPOOL_FILE).open("ab", buffering=0) as spool:
        size = spool.tell()
        # The spool grows this large only while `state.db` cannot be written.
        if size < _LARGEST_SPOOL:
            # The line break comes first, so that a line cut short by a full disk does not spoil the next.
            spool.write(b"\n" + json.dumps(entry, separators=(",", ":")).encode())
    return size > _FOLD_AT_BYTES


def spool_call(folder: Path, call: Call, branch: str, fetches: list[str]) -> bool:
    """Appends a call, and returns whether to `fold` now. `fetches` are hashes to look for in earlier calls' claims."""
    return _append(folder, {"call": call, "branch": branch, "fetches": fetches})


def spool_server(folder: Path, server: ServerStart) -> None:
    _append(folder, {"server": server})


@contextmanager
def _taking_entries(folder: Path) -> Iterator[list[dict[str, Any]]]:
    """Empties the spool for a block, and puts the entries back if the block fails."""
    taken, entries = folder / f"{SPOOL_FILE}.taken", []
    # Windows does not move a file that is being written.
    with suppress(FileNotFoundError, PermissionError):
        for line in (folder / SPOOL_FILE).replace(taken).read_bytes().splitlines():
            with suppress(ValueError):
                entries.append(json.loads(line))
        taken.unlink()
    try:
        yield entries
    except CadreError:
        for entry in entries:
            _append(folder, entry)
        raise


def _task_at(recent_tasks: list[tasks.Task], branch: str, at: float) -> str:
    """Returns the id of the newest task that was open on a branch at a time, for a call that named no task."""
    open_then = (
        task
        for task in recent_tasks
        if task.branch == branch and task.created_at <= at and (task.is_open or at <= task.saved_at)
    )
    return max(open_then, key=lambda task: task.created_at, default=tasks.Task("", "")).id


def _was_claimed_earlier(state: Database, call: Call, fetches: list[str]) -> bool:
    sql = "SELECT 1 FROM usage WHERE at > ? AND server = ? AND instr(claims, ?) LIMIT 1"
    return any(state.value(sql, call.at - AGAIN_WITHIN_SECONDS, call.server, digest) for digest in fetches)


def fold(state: Database, folder: Path, wait: float | None = None) -> None:
    if not (folder / SPOOL_FILE).exists():
        return
    # The spool is taken under the lock, and is put back even if only the commit fails.
    with ExitStack() as after_commit, state.writing(wait):
        recent_tasks = tasks.latest(state, limit=500)
        workflows = {task.id: task.workflow for task in recent_tasks}
        for entry in after_commit.enter_context(_taking_entries(folder)):
            if "server" in entry:
                state.run("INSERT OR IGNORE INTO servers VALUES (?, ?, ?)", *entry["server"])
                continue
            call = Call(*entry["call"])
            task = call.task or _task_at(recent_tasks, entry["branch"], call.at)
            call = call._replace(task=task, workflow=call.workflow or workflows.get(task, ""))
            if call.again or _was_claimed_earlier(state, call, entry["fetches"]):
                call = call._replace(again=True, baseline=0, claims="")
            state.run(f"INSERT INTO usage VALUES (NULL, {', '.join('?' * len(call))})", *call)
        state.run("DELETE FROM usage WHERE id <= (SELECT max(id) FROM usage) - ?", MOST_CALLS)
        state.run("DELETE FROM servers WHERE rowid <= (SELECT max(rowid) FROM servers) - ?", _MOST_SERVERS)


def calls(state: Database, since: float) -> list[Call]:
    sql = f"SELECT {', '.join(Call._fields)} FROM usage WHERE at >= ? ORDER BY at"
    return [Call(*row) for row in state.rows(sql, since)]


def servers(state: Database) -> list[ServerStart]:
    return [ServerStart(*row) for row in state.rows("SELECT * FROM servers")]


def kept_since(state: Database) -> float:
    """Returns the time of the oldest record if older ones have been dropped, or else 0."""
    return float(state.value("SELECT at FROM usage WHERE id = (SELECT min(id) FROM usage) AND id > 1") or 0)
