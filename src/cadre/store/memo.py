"""`memo.db`: answers that took git or a parser to get. It is only a cache, so a failed write fails no call."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cadre.errors import CadreError, DamagedError
from cadre.store.database import Database
from cadre.store.index import as_json, discard

MEMO_FILE = "memo.db"
Value = TypeVar("Value")

_MOST_ANSWERS = 100_000
_SCHEMA = """
DROP TABLE IF EXISTS answers;
DROP TABLE IF EXISTS scanned;
DROP TABLE IF EXISTS removals;
CREATE TABLE answers (key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TABLE scanned (what TEXT, commit_id TEXT, PRIMARY KEY (what, commit_id)) WITHOUT ROWID;
CREATE TABLE removals (
    name TEXT, kind TEXT, path TEXT, commit_id TEXT, time INTEGER, PRIMARY KEY (name, kind, path, commit_id)
) WITHOUT ROWID;
"""


class Removal(NamedTuple):
    """Something that a commit seems to have taken away."""

    name: str
    kind: str
    path: str
    commit: str
    time: int


def _opened(path: Path | None, version: int) -> Database:
    db = Database(path, wait=2.0)
    try:
        db.run("PRAGMA synchronous = NORMAL")
        if db.value("PRAGMA user_version") != version:
            db.use_wal()
            with db.writing():
                if db.value("PRAGMA user_version") != version:
                    db.run_script(f"{_SCHEMA}PRAGMA user_version = {version};")
    except CadreError:
        db.close()
        raise
    return db


class Memo:
    def __init__(self, path: Path, version: int) -> None:
        """What another `version` stored is dropped."""
        self._unsaved: list[Removal] = []
        try:
            self._db = _opened(path, version)
        except CadreError as error:
            if isinstance(error, DamagedError):
                discard(path)
            self._db = _opened(None, version)

    def get(self, key: Sequence[object]) -> Any:
        """The stored answer as JSON gives it back, or None."""
        rows = self._db.rows("SELECT value FROM answers WHERE key = ?", as_json(key))
        return json.loads(rows[0][0]) if rows else None

    def put(self, answers: Iterable[tuple[Sequence[object], object]]) -> None:
        rows = [(as_json(key), json.dumps(value)) for key, value in answers]
        if not rows:
            return
        with suppress(CadreError), self._db.writing():
            self._db.run_many("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            self._db.run(
                "DELETE FROM answers WHERE rowid < (SELECT max(rowid) FROM answers) - ?", _MOST_ANSWERS
            )

    def recall(self, key: Sequence[object], compute: Callable[[], Value]) -> Value:
        """The answer must survive JSON, and cannot be None."""
        answer: Value | None = self.get(key)
        if answer is None:
            answer = compute()
            self.put([(key, answer)])
        return answer

    def unscanned(self, what: str, commits: Sequence[str]) -> list[str]:
        sql = """SELECT value FROM json_each(?)
                 WHERE NOT EXISTS (SELECT 1 FROM scanned WHERE what = ? AND commit_id = value)"""
        return [commit for (commit,) in self._db.rows(sql, as_json(commits), what)]

    def add_scan(self, what: str, commits: Collection[str], removals: Collection[Removal]) -> None:
        try:
            with self._db.writing():
                self._db.run_many(
                    "INSERT OR IGNORE INTO scanned VALUES (?, ?)", [(what, each) for each in commits]
                )
                self._db.run_many("INSERT OR IGNORE INTO removals VALUES (?, ?, ?, ?, ?)", sorted(removals))
        except CadreError:
            self._unsaved += removals

    def removals(self, names: Collection[str]) -> list[Removal]:
        """From any branch that has been scanned."""
        rows = self._db.rows(
            "SELECT * FROM removals WHERE name IN (SELECT value FROM json_each(?))", as_json(names)
        )
        return [*map(Removal._make, rows), *(each for each in self._unsaved if each.name in names)]

    def close(self) -> None:
        self._db.close()
