"""The stored output of commands. Texts arrive already masked, and equal texts are stored once."""

import hashlib
import time
from typing import NamedTuple

from cadre.store.database import Database

REPLY_KIND = "reply"
"""The kind of an output whose text is a finished reply, which needs no condensing."""
_BETWEEN_RUNS_SECONDS = 3


class Output(NamedTuple):
    id: int = 0
    """The row id, or 0 until the output is stored."""
    kind: str = "shell"
    command: str = ""
    reader: str = ""
    """The name of the read-only rule that allowed the command, such as `git log`; empty for any other."""
    worktree: str = ""
    folder: str = ""
    """The folder where the command ran, relative to the root of the worktree."""
    state: str = "saved"
    """One of saved, running, cancelling, finished, timed out, cancelled and lost."""
    exit_code: int | None = None
    seconds: float = 0.0
    size: int = 0
    """How many bytes the command printed, whether or not all were stored."""
    clipped: bool = False
    verdict: str = ""
    """One line: the program's summary and its first failures."""
    process: str = ""
    """Identifies the process that looks after a background run."""
    stored_at: float = 0.0

    @property
    def handle(self) -> str:
        return f"out-{self.id}"

    @property
    def is_running(self) -> bool:
        return self.state in ("running", "cancelling")


_COLUMNS = ", ".join(Output._fields)
_NOT_RUNNING = "state NOT IN ('running', 'cancelling')"


def _select(state: Database, clause: str, *parameters: object) -> list[Output]:
    return [Output(*row) for row in state.rows(f"SELECT {_COLUMNS} FROM outputs {clause}", *parameters)]


def _store_text(state: Database, text: str) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()
    state.run("INSERT OR IGNORE INTO output_texts VALUES (?, ?)", digest, text)
    return digest


def _drop_unused_texts(state: Database) -> None:
    state.run("DELETE FROM output_texts WHERE digest NOT IN (SELECT digest FROM outputs)")


def save(state: Database, output: Output, text: str) -> Output:
    """Stores an output, replacing the row of its id if it has one. A repeat of an earlier output reuses that id."""
    with state.writing():
        digest = _store_text(state, text)
        run = (output.kind, output.command, output.worktree, output.folder, output.state, output.exit_code)
        row_id = output.id or state.value(
            f"SELECT id FROM outputs WHERE {_NOT_RUNNING} AND"
            " (digest, kind, command, worktree, folder, state, exit_code) IS (?, ?, ?, ?, ?, ?, ?)",
            digest,
            *run,
        )
        output = output._replace(stored_at=time.time())
        values = (row_id, *output[1:], digest)
        statement = (
            f"INSERT OR REPLACE INTO outputs ({_COLUMNS}, digest) VALUES ({', '.join('?' * len(values))})"
        )
        return output._replace(id=state.run(statement, *values))


def note_progress(state: Database, output_id: int, text: str) -> None:
    """Keep the latest lines of a run that has not ended."""
    with state.writing(wait=0):
        state.run("UPDATE outputs SET digest = ? WHERE id = ?", _store_text(state, text), output_id)
        _drop_unused_texts(state)


def change_running_state(state: Database, output_id: int, new_state: str) -> None:
    state.run(f"UPDATE outputs SET state = ? WHERE id = ? AND NOT {_NOT_RUNNING}", new_state, output_id)


def find(state: Database, output_id: int) -> Output | None:
    return next(iter(_select(state, "WHERE id = ?", output_id)), None)


def text_of(state: Database, output_id: int) -> str:
    sql = "SELECT text FROM outputs JOIN output_texts USING (digest) WHERE id = ?"
    return state.value(sql, output_id) or ""


def newest(state: Database, kind: str | None = None) -> list[Output]:
    return _select(state, "WHERE kind = coalesce(?, kind) ORDER BY stored_at DESC", kind)


def last_failures(
    state: Database, worktree: str, kinds: tuple[str, ...] = ("test",)
) -> list[tuple[Output, bool]]:
    """Returns a worktree's latest failed run, paired with whether the same command has passed since.

    After it come the other commands that failed in the same unbroken series of runs, and have not passed since.
    """
    runs = _select(
        state, "WHERE worktree = ? AND state IN ('finished', 'timed out') ORDER BY stored_at DESC", worktree
    )
    passed, began = set(), 0.0
    failed: dict[tuple[str, str], tuple[Output, bool]] = {}
    for run in runs:
        if failed and began - run.stored_at > _BETWEEN_RUNS_SECONDS:
            break
        began, command = run.stored_at - run.seconds, (run.command, run.folder)
        if not run.exit_code:
            passed.add(command)
        elif run.kind in kinds and not (failed and command in passed):
            failed.setdefault(command, (run, command in passed))
    return list(failed.values())


def stored_bytes(state: Database) -> int:
    return int(state.value("SELECT total(length(CAST(text AS BLOB))) FROM output_texts"))


def delete(state: Database, output_id: int) -> None:
    with state.writing():
        state.run("DELETE FROM outputs WHERE id = ?", output_id)
        _drop_unused_texts(state)


def prune(state: Database, days: int, per_kind: int) -> int:
    """Deletes the outputs that are too old or beyond the limit for their kind, and returns how many it deleted."""
    with state.writing():
        state.run(
            f"""DELETE FROM outputs WHERE stored_at < ? OR id IN (
                SELECT id FROM (
                    SELECT id, row_number() OVER (PARTITION BY kind ORDER BY stored_at DESC) AS place
                    FROM outputs WHERE {_NOT_RUNNING}
                ) WHERE place > ?)""",
            time.time() - days * 86400,
            per_kind,
        )
        deleted = int(state.value("SELECT changes()"))
        _drop_unused_texts(state)
        return deleted
