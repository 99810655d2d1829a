"""A second copy of decisions and checkpoints, in a database of its own beside `state.db`.

Triggers on each connection write it in the same transaction as the original, so it is current whenever a call has
answered. It has one table, whatever the format of `state.db`: each row as JSON.
"""

import json
from contextlib import closing
from pathlib import Path

from cadre.base.errors import DamagedError
from cadre.store.database import Database, discard

BACKUP_FILE = "decisions-copy.db"
_KEYS = {
    "decisions": ("id",),
    "decision_anchors": ("decision_id", "path", "symbol"),
    "decision_code": ("version", "symbol"),
    "tasks": ("id",),
    "task_notes": ("id",),
    "task_files": ("task", "path"),
}
COPIED_TABLES = _KEYS.keys()
_SCHEMA = "CREATE TABLE IF NOT EXISTS spare.copies (source, key, row NOT NULL, PRIMARY KEY (source, key))"


def backup_path(state: Path) -> Path:
    return state.with_name(BACKUP_FILE)


def _key_sql(table: str, row: str) -> str:
    return f"json_array({', '.join(f'{row}.{name}' for name in _KEYS[table])})"


def _values_sql(db: Database, table: str, row: str) -> str:
    columns = db.rows("SELECT name FROM pragma_table_info(?, 'main')", table)
    fields = ", ".join(f"'{name}', {row}.{name}" for (name,) in columns)
    return f"'{table}', {_key_sql(table, row)}, json_object({fields})"


def _attach(db: Database, spare: Path) -> None:
    db.run("ATTACH ? AS spare", str(spare))
    if db.value("SELECT 1 FROM spare.sqlite_master"):
        db.rows("SELECT 1 FROM spare.copies LIMIT 1")
        return
    db.use_wal()
    with db.writing():
        db.run(_SCHEMA)
        for table in _KEYS:
            db.run(
                f"INSERT OR REPLACE INTO copies SELECT {_values_sql(db, table, table)} FROM {table} ORDER BY rowid"
            )


def attach_backup(db: Database) -> None:
    """Makes this connection write every change to the copy too. A missing or damaged copy is rebuilt."""
    assert db.path
    try:
        _attach(db, backup_path(db.path))
    except DamagedError:
        if db.value("SELECT 1 FROM pragma_database_list WHERE name = 'spare'"):
            db.run("DETACH spare")
        if problems := db.integrity_problems():
            raise DamagedError(db.path, problems[0]) from None
        discard(backup_path(db.path))
        _attach(db, backup_path(db.path))
    # Without this, the row that INSERT OR REPLACE removes would stay in the copy.
    db.run("PRAGMA recursive_triggers = ON")
    for table in _KEYS:
        remove = f"DELETE FROM copies WHERE source = '{table}' AND key = {_key_sql(table, '{0}')};"
        add = f"{remove.format('new')} INSERT INTO copies VALUES ({_values_sql(db, table, 'new')});"
        for event, body in (("INSERT", add), ("UPDATE", add), ("DELETE", remove.format("old"))):
            db.run(f"CREATE TEMP TRIGGER copy_{table}_{event} AFTER {event} ON main.{table} BEGIN {body} END")


def backup_rows(state: Path) -> list[tuple[str, dict[str, object]]]:
    """Returns the copy's (table, row) pairs in the order of writing, or none if the copy cannot be read."""
    if not backup_path(state).exists():
        return []
    try:
        with closing(Database(backup_path(state))) as spare:
            return [
                (table, json.loads(row))
                for table, row in spare.rows("SELECT source, row FROM copies ORDER BY rowid")
            ]
    except (DamagedError, ValueError):
        return []


def rows_lacking(db: Database) -> int:
    """Counts the decisions and checkpoints that are in the copy but missing from the database."""
    assert db.path
    ids = {table: {key for (key,) in db.rows(f"SELECT id FROM {table}")} for table in ("decisions", "tasks")}
    return sum(table in ids and row["id"] not in ids[table] for table, row in backup_rows(db.path))
