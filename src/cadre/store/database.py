"""Connections to SQLite files, with SQLite's errors translated into messages that a user can act on."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

from cadre.base.errors import BusyError, CadreError, DamagedError, ReadOnlyError

if TYPE_CHECKING:
    import sqlite_utils

Row = tuple[Any, ...]
_ADVICE = "set CF_STATE_DIR to a writable local folder"
_SIGNS_OF_DAMAGE = ("no such table", "no such column", "Could not decode", "vtable")


class Database:
    """One connection. Every failure is raised as a `CadreError` that names the file and the fix."""

    def __init__(self, path: Path | None, wait: float = 30.0, read_only: bool = False) -> None:
        """Opens the file at `path`, or a database in memory if `path` is None."""
        self.path = path
        self._wait = wait
        uri = f"{path.absolute().as_uri()}{'?immutable=1' if read_only else ''}" if path else ":memory:"
        with self._translating_errors():
            self._connection = sqlite3.connect(
                uri, uri=True, timeout=wait, isolation_level=None, check_same_thread=False
            )

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._translate(error) from error

    def _translate(self, error: sqlite3.DatabaseError) -> CadreError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return BusyError(f"{self.path} is locked by another process. Try again when it has finished.")
            case sqlite3.SQLITE_FULL:
                return CadreError(f"The disk is full, so {self.path} was not changed. Free some space.")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return ReadOnlyError(
                    f"Cannot write {self.path} ({error}). Check its permissions, or {_ADVICE}."
                )
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_PROTOCOL:
                return CadreError(f"Cannot use {self.path} ({error}). If the disk is not full, {_ADVICE}.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                pass
            case _ if not str(error).startswith(_SIGNS_OF_DAMAGE):
                return CadreError(f"{self.path} refused a statement: {error}.")
        return DamagedError(self.path or Path(), str(error))

    @contextmanager
    def tables(self) -> Iterator["sqlite_utils.Database"]:
        """Yields sqlite-utils on this connection, in a write transaction. It imports slowly, so reads avoid it."""
        import sqlite_utils

        with self.writing(), self._translating_errors():
            yield sqlite_utils.Database(self._connection, execute_plugins=False, recursive_triggers=False)

    def use_wal(self) -> None:
        """Switches to WAL, so that readers never wait for writers. SQLite does not wait for the lock, so we retry."""
        deadline = monotonic() + self._wait
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL")
            except BusyError:
                if monotonic() > deadline:
                    raise
                sleep(0.01)
            else:
                return

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        with self._translating_errors():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """Returns the first column of the first row, or None if there is no row."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Runs a statement, and returns the id of the row that it inserted, if any."""
        with self._translating_errors():
            return self._connection.execute(sql, parameters).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._translating_errors():
            self._connection.executemany(sql, rows)

    def run_script(self, script: str) -> None:
        """Runs several statements. Unlike `executescript`, this stays inside the open transaction."""
        statement = ""
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.run(statement)
                statement = ""

    @contextmanager
    def writing(self, wait: float | None = None) -> Iterator[None]:
        """A transaction that holds the write lock from its start. Nested ones join the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.run(f"PRAGMA busy_timeout = {int((self._wait if wait is None else wait) * 1000)}")
        try:
            self.run("BEGIN IMMEDIATE")
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._wait * 1000)}")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection.rollback()

    def truncate_wal(self) -> None:
        """Empties the write-ahead log, so that no old page stays on disk. It does not wait for readers."""
        self.run("PRAGMA busy_timeout = 0")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        self.run(f"PRAGMA busy_timeout = {int(self._wait * 1000)}")

    def integrity_problems(self) -> list[str]:
        try:
            return [problem for (problem,) in self.rows("PRAGMA integrity_check(5)") if problem != "ok"]
        except DamagedError as error:
            return [str(error.__cause__)]

    def copy_to(self, path: Path) -> None:
        """Writes a consistent copy of the database, even while other processes write to it."""
        with self._translating_errors(), closing(sqlite3.connect(path)) as target:
            self._connection.backup(target)

    def close(self) -> None:
        self._connection.close()


def with_sidecars(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "-journal", "")]


def any_of(terms: Iterable[str]) -> str:
    """Builds an FTS5 query for any of the terms. They are quoted, so none is read as query syntax."""
    return " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)


def all_of(terms: Iterable[str]) -> str:
    return " AND ".join(any_of([term]) for term in terms)


def discard(path: Path) -> None:
    for file in with_sidecars(path):
        file.unlink(missing_ok=True)
