"""`memo.db` caches results that took git or a parser to compute. No fault in this cache ever fails a call."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, DamagedError
from cadre.store.database import Database, Row, discard
from cadre.store.index import IN_LIST, as_json
from cadre.store.snapshots import Value

MEMO_FILE = "memo.db"
_MOST_ANSWERS = 100_000
_WAIT_SECONDS = 1.0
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
    """A name or file that a commit seems to have removed."""

    name: str
    kind: str
    path: str
    commit: str
    time: int


def _open(path: Path | None, version: int) -> Database:
    db = Database(path, wait=_WAIT_SECONDS)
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
    """The cache. Once its file proves locked or damaged, the rest of the call writes to memory instead."""

    def __init__(self, path: Path, version: int) -> None:
        """Opens the cache, and empties it if another `version` wrote it."""
        self._path, self._version = path, version
        self._file: Database | None = None
        self._memory: Database | None = None
        try:
            self._file = _open(path, version)
        except CadreError as error:
            self._fall_back(error)

    def _fall_back(self, error: CadreError) -> None:
        self._memory = self._memory or _open(None, self._version)
        if isinstance(error, DamagedError):
            if self._file:
                self._file.close()
            self._file = None
            discard(self._path)

    def _rows(self, sql: str, *parameters: object) -> list[Row]:
        rows = self._memory.rows(sql, *parameters) if self._memory else []
        try:
            return rows + (self._file.rows(sql, *parameters) if self._file else [])
        except CadreError as error:
            self._fall_back(error)
            return rows

    def _write(self, write: Callable[[Database], None]) -> None:
        if self._file and not self._memory:
            try:
                with self._file.writing():
                    write(self._file)
            except CadreError as error:
                self._fall_back(error)
        if self._memory:
            write(self._memory)

    def get(self, key: Sequence[object]) -> Any:
        """Returns the stored answer, decoded from JSON, or None if there is none."""
        rows = self._rows("SELECT value FROM answers WHERE key = ?", as_json(key))
        return json.loads(rows[0][0]) if rows else None

    def put(self, answers: Iterable[tuple[Sequence[object], object]]) -> None:
        rows = [(as_json(key), json.dumps(value)) for key, value in answers]

        def write(db: Database) -> None:
            db.run_many("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            db.run("DELETE FROM answers WHERE rowid < (SELECT max(rowid) FROM answers) - ?", _MOST_ANSWERS)

        if rows:
            self._write(write)

    def recall(self, key: Sequence[object], compute: Callable[[], Value]) -> Value:
        """Returns the stored answer, or computes and stores it. It must survive JSON, and cannot be None."""
        answer: Value | None = self.get(key)
        if answer is None:
            answer = compute()
            self.put([(key, answer)])
        return answer

    def unscanned(self, what: str, commits: Sequence[str]) -> list[str]:
        sql = f"SELECT commit_id FROM scanned WHERE what = ? AND commit_id {IN_LIST}"
        scanned = {commit for (commit,) in self._rows(sql, what, as_json(commits))}
        return [commit for commit in commits if commit not in scanned]

    def add_scan(self, what: str, commits: Collection[str], removals: Collection[Removal]) -> None:
        def write(db: Database) -> None:
            db.run_many("INSERT OR IGNORE INTO scanned VALUES (?, ?)", [(what, commit) for commit in commits])
            db.run_many("INSERT OR IGNORE INTO removals VALUES (?, ?, ?, ?, ?)", sorted(removals))

        self._write(write)

    def removals(self, names: Collection[str]) -> list[Removal]:
        """Returns the recorded removals of these names, from every branch that has been scanned."""
        sql = f"SELECT * FROM removals WHERE name {IN_LIST}"
        return list(map(Removal._make, dict.fromkeys(self._rows(sql, as_json(names)))))

    def close(self) -> None:
        for db in filter(None, (self._file, self._memory)):
            db.close()
