"""Looking at a database without changing it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from cadre.base.errors import BusyError, ReadOnlyError
from cadre.store.database import Database

INDEX_SCHEMA = Path(__file__).parent / "index.sql"
SQLITE_VERSION = sqlite3.sqlite_version


def _tables(db: Database) -> set[str]:
    return {name for (name,) in db.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}


def missing_tables(db: Database, scripts: Iterable[Path]) -> list[str]:
    """Returns the tables that the scripts create and the database lacks. SQLite's own check misses these."""
    with closing(Database(None)) as expected:
        for script in scripts:
            expected.run_script(script.read_text(encoding="utf-8"))
        return sorted(_tables(expected) - _tables(db))


def verify_full_text(path: Path) -> None:
    """Raises `DamagedError` for a corrupt full-text table, which SQLite's own check skips before version 3.44."""
    if sqlite3.sqlite_version_info >= (3, 44):
        return
    # This check takes the write lock, although it changes nothing.
    with closing(Database(path, wait=0.2)) as db, suppress(BusyError, ReadOnlyError):
        for (table,) in db.rows("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'"):
            db.run(f"INSERT INTO {table}({table}) VALUES ('integrity-check')")


def is_being_written(db: Database, wait: float = 0.2) -> bool:
    try:
        with db.writing(wait):
            return False
    except BusyError:
        return True
