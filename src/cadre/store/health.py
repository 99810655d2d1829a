"""Looking at a database without changing it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from cadre.errors import BusyError
from cadre.store.database import Database

INDEX_SCHEMA = Path(__file__).parent / "index.sql"
SQLITE_VERSION = sqlite3.sqlite_version


def _tables(db: Database) -> set[str]:
    return {name for (name,) in db.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}


def missing_tables(db: Database, scripts: Iterable[Path]) -> list[str]:
    """The tables that the scripts create and the database lacks. SQLite's own check does not notice these."""
    with closing(Database(None)) as model:
        for script in scripts:
            model.run_script(script.read_text(encoding="utf-8"))
        return sorted(_tables(model) - _tables(db))


def is_being_written(db: Database) -> bool:
    try:
        with db.writing(wait=0.2):
            return False
    except BusyError:
        return True
