"""Rebuilding a corrupt `state.db` from the backup of its decisions and checkpoints, and from its readable rows."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import BusyError, CadreError
from cadre.base.text.quoting import counted
from cadre.store.backup import COPIED_TABLES, backup_rows
from cadre.store.database import Database, Row
from cadre.store.decisions import numbers_of_files
from cadre.store.state import migrate, migrations, refuse_newer

_MOST_MISSES = 5_000
_WAIT_SECONDS = 30
_MOST_IDS_LISTED = 20


class Salvaged(NamedTuple):
    damaged_copy: Path
    """Where the damaged file is kept, unchanged."""
    decisions: int
    lost: list[int]
    """The ids of the decisions that are known to be lost."""
    incomplete: list[str]
    """The tables that could not be read to their end, and so may have lost rows."""

    def __str__(self) -> str:
        ids = ", ".join(f"#{number}" for number in self.lost[:_MOST_IDS_LISTED])
        if len(self.lost) > _MOST_IDS_LISTED:
            ids += ", …"
        lost = f", lost {len(self.lost):,} ({ids}; those that have a file still count)" if ids else ""
        doubt = f" Rows may be missing from: {', '.join(self.incomplete)}." if self.incomplete else ""
        where = f" The damaged file is now {self.damaged_copy}" if self.damaged_copy.exists() else ""
        return f"saved {counted(self.decisions, 'decision')}{lost}.{doubt}{where}"


def _readable_rows(old: Database, table: str, columns: str) -> tuple[dict[int, Row], bool]:
    """Returns a table's readable rows by rowid, stepping over damage, and whether no row is missing."""
    select = f"SELECT rowid, {columns} FROM {table} NOT INDEXED"
    try:
        old.rows(f"{select} LIMIT 0")
    except CadreError:
        return {}, False
    with suppress(CadreError):
        rows = {row[0]: row[1:] for row in old.rows(select)}
        return rows, not any(problem != "ok" for (problem,) in old.rows(f"PRAGMA quick_check({table})"))
    rows, misses, position = {}, 0, 0
    while misses < _MOST_MISSES:
        try:
            if not (next_rows := old.rows(f"{select} WHERE rowid > ? ORDER BY rowid LIMIT 1", position)):
                break
            rows[next_rows[0][0]] = next_rows[0][1:]
            position, misses = max(next_rows[0][0], position + 1), 0
        except CadreError:
            position, misses = position + 1, misses + 1
    return rows, False


def _copy_rows(old: Database, new: Database, restored: Collection[str]) -> list[str]:
    """Copies the tables not in `restored`, except derived ones, which have no rowid. Returns the incomplete tables."""
    incomplete = []
    with new.tables() as tables:
        layout = {
            table.name: list(table.columns_dict)
            for table in tables.tables
            if "WITHOUT ROWID" not in table.schema
            if "sqlite_" not in table.name and table.name not in restored
        }
    for table, columns in layout.items():
        readable, whole = _readable_rows(old, table, ", ".join(f"{table}.{name}" for name in columns))
        with new.tables() as tables:
            tables.table(table).insert_all(
                (dict(zip(columns, row, strict=True)) for row in readable.values()), ignore=True
            )
        if not whole or new.value(f"SELECT count(*) FROM {table}") < len(readable):
            incomplete.append(table)
    for table, rowid, *_ in new.rows("PRAGMA foreign_key_check"):
        new.run(f"DELETE FROM {table} WHERE rowid = ?", rowid)
    return incomplete


def _keep_counters(old: Database, new: Database) -> list[int]:
    """Carries over the id counters, so that no id is used twice. Returns the ids of the missing decisions."""
    counters: dict[str, int] = dict(new.rows("SELECT name, seq FROM sqlite_sequence"))
    old_counters = [*_readable_rows(old, "sqlite_sequence", "name, seq")[0].values()]
    old_counters.append(("decisions", new.value("SELECT max(decision_id) FROM decision_anchors")))
    for table, last in old_counters:
        # A larger number is damage, not a count.
        if isinstance(last, int) and counters.get(table, 0) < last < counters.get(table, 0) + 1_000_000:
            counters[table] = last
    new.run("DELETE FROM sqlite_sequence")
    new.run_many("INSERT INTO sqlite_sequence VALUES (?, ?)", counters.items())
    kept = {number for (number,) in new.rows("SELECT id FROM decisions")}
    return [
        number for number in range(1, min(counters.get("decisions", 0), 1_000_000) + 1) if number not in kept
    ]


def _lock_exclusively(path: Path) -> sqlite3.Connection | None:
    """Returns a connection that locks out all others, or None if the file is too damaged for anyone to write to it."""
    connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:
        connection.close()
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise BusyError(
                f"{path} is in use by another process. Repair it when that has finished."
            ) from error
        return None
    return connection


def _write_copy(path: Path, main: bytes, wal: bytes) -> None:
    for file, data in ((path, main), (Path(f"{path}-wal"), wal)):
        if data:
            with file.open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())


def _open_leniently(path: Path) -> Database:
    db = Database(path)
    with suppress(CadreError):
        # This lets SQLite read a file that is shorter than its header says.
        db.run("PRAGMA writable_schema = ON")
    return db


def _rebuild(path: Path, folder: Path, main: bytes, wal: bytes) -> tuple[int, list[int], list[str]]:
    """Builds `new.db` in the folder. Returns the `decisions`, `lost` and `incomplete` fields of `Salvaged`."""
    scripts = migrations()
    _write_copy(folder / "old.db", main, wal)
    with closing(_open_leniently(folder / "old.db")) as old, closing(Database(folder / "new.db")) as new:
        version = 0
        with suppress(CadreError):
            version = old.value("PRAGMA user_version")
        # A version outside this range is damage too.
        version = version if 0 < version < 1_000 else max(scripts)
        refuse_newer(path, version, scripts)
        new.use_wal()
        migrate(new, {target: script for target, script in scripts.items() if target <= version})
        copies = backup_rows(path)
        with new.writing():
            incomplete = _copy_rows(old, new, COPIED_TABLES if copies else ())
        migrate(new, scripts)
        with new.tables() as tables:
            for table, row in copies:
                tables.table(table).insert(row)
        missing = _keep_counters(old, new)
        # A decision that came in a file has a number, but never had a row.
        lost = [] if copies else sorted({*missing} - numbers_of_files(path.parent))
        return new.value("SELECT count(*) FROM decisions"), lost, incomplete


def salvage(path: Path) -> Salvaged:
    """Replaces a corrupt database once its replacement is complete, and keeps the corrupt file next to it."""
    path.touch()
    wal_file = Path(f"{path}-wal")
    names = (f"{path.name}.corrupt-{time.strftime('%Y%m%d')}-{number}" for number in count(1))
    damaged_copy = next(file for file in map(path.with_name, names) if not file.exists())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
        # Closing any handle on the file would drop SQLite's lock, so this one outlives the lock.
        stream = stack.enter_context(path.open("rb", buffering=0))
        # SQLite deletes the log of a file that it cannot read.
        wal = wal_file.read_bytes() if wal_file.exists() else b""
        if connection := _lock_exclusively(path):
            stack.callback(connection.close)
            wal = wal_file.read_bytes() if wal_file.exists() else b""
        main = stream.read()
        result = Salvaged(damaged_copy, *_rebuild(path, folder, main, wal))
        _write_copy(damaged_copy, main, wal)
        if connection:
            # Written in place, so that a process which is waiting for the lock finds the new content.
            with closing(sqlite3.connect(folder / "new.db")) as new, suppress(sqlite3.DatabaseError):
                new.backup(connection)
                return result
            connection.close()
        stream.close()
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        (folder / "new.db").replace(path)
    return result
