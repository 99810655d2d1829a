"""The rows of decisions in `state.db`, and the numbers that a clone gives to decisions."""

import json
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from cadre.base.errors import CadreError, DamagedError
from cadre.store.database import Database, Row, discard

NUMBERS_FILE = "decision-numbers.db"
_ANCHOR_COLUMNS = ("path", "symbol", "shape", "version", "commit_id", "branch", "committed", "watched")
_JSON_COLUMNS = ("tags", "history", "terms", "forbid", "requires")
_COLUMNS = ("id", "uid", "title", "rationale", "status", "superseded_by", "home", *_JSON_COLUMNS)


class DecisionRows:
    """Reads and writes decisions as dicts by column. `anchors` holds tuples in the order of `_ANCHOR_COLUMNS`."""

    def __init__(self, state: Database) -> None:
        self._db = state

    def revision(self) -> Row:
        """Returns a value that changes with every write to the decisions."""
        return self._db.rows("SELECT count(*), sum(revision) FROM decisions")[0]

    def all(self) -> list[dict[str, Any]]:
        stored = self._db.rows(f"SELECT {', '.join(_COLUMNS)} FROM decisions ORDER BY id")
        anchors = defaultdict(list)
        sql = f"SELECT decision_id, {', '.join(_ANCHOR_COLUMNS)} FROM decision_anchors ORDER BY rowid"
        for number, *fields, committed, watched in self._db.rows(sql):
            anchors[number].append((*fields, bool(committed), bool(watched)))
        rows: list[dict[str, Any]] = [
            dict(zip(_COLUMNS, values, strict=True), anchors=anchors[values[0]]) for values in stored
        ]
        try:
            return [row | {name: json.loads(row[name]) for name in _JSON_COLUMNS} for row in rows]
        except (ValueError, TypeError) as error:
            raise DamagedError(self._db.path or Path(), "a decision cannot be read") from error

    def last_id(self) -> int:
        return self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'decisions'") or 0

    def save(self, row: Mapping[str, Any]) -> None:
        """Add a decision, or replace the one that has its id."""
        columns = {name: row[name] for name in _COLUMNS} | {"revision": secrets.randbits(40)}
        anchors = [
            dict(
                zip(_ANCHOR_COLUMNS, anchor, strict=True),
                decision_id=row["id"],
                name=anchor[1].rpartition(".")[2],
            )
            for anchor in row["anchors"]
        ]
        with self._db.tables() as tables:
            tables.table("decisions").upsert(columns, pk="id")
            self._db.run("DELETE FROM decision_anchors WHERE decision_id = ?", row["id"])
            tables.table("decision_anchors").insert_all(anchors, ignore=True)

    def set_homes(self, homes: Mapping[str, str]) -> None:
        """Records where decisions are kept. `homes` maps each decision's uid to its new `home` column."""
        with self._db.writing():
            rows = [(home, secrets.randbits(40), uid) for uid, home in homes.items()]
            self._db.run_many("UPDATE decisions SET home = ?, revision = ? WHERE uid = ?", rows)

    def code(self, version: str, symbol: str) -> str | None:
        """Returns the masked text that a symbol had in one version of its file."""
        sql = "SELECT text FROM decision_code WHERE version = ? AND symbol = ?"
        text: str | None = self._db.value(sql, version, symbol)
        return text

    def keep_code(self, texts: Mapping[tuple[str, str], str]) -> None:
        """Stores the masked texts of symbols. `texts` is keyed by (file version, symbol)."""
        rows = [(*key, text) for key, text in texts.items()]
        self._db.run_many("INSERT OR IGNORE INTO decision_code VALUES (?, ?, ?)", rows)

    def settled_commits(self) -> set[str]:
        """Returns the commits whose suggested decision was accepted or dismissed."""
        return {commit for (commit,) in self._db.rows("SELECT hash FROM settled_suggestions")}

    def settle(self, commit: str) -> None:
        self._db.run("INSERT OR IGNORE INTO settled_suggestions VALUES (?)", commit)


def give_numbers(
    folder: Path, uids: Sequence[str], stored: Mapping[str, int], last_id: int, are_files: bool
) -> dict[str, int]:
    """Returns each uid's number: the one in `state.db`, the one assigned earlier, or else the next free one.

    A decision in a file gets its number when it is first read. Reading must not write to `state.db`, so the numbers
    have a database of their own.
    """
    try:
        return _give_numbers(folder / NUMBERS_FILE, uids, stored, last_id, are_files)
    except DamagedError:
        discard(folder / NUMBERS_FILE)
        return _give_numbers(folder / NUMBERS_FILE, uids, stored, last_id, are_files)


def _give_numbers(
    path: Path, uids: Sequence[str], stored: Mapping[str, int], last_id: int, are_files: bool
) -> dict[str, int]:
    taken = set(stored.values())

    def assigned() -> dict[str, int]:
        rows = db.rows("SELECT uid, number FROM numbers")
        return {uid: number for uid, number in rows if number not in taken} | dict(stored)

    with closing(Database(path)) as db:
        db.run("CREATE TABLE IF NOT EXISTS numbers (uid TEXT PRIMARY KEY, number INTEGER, is_file INTEGER)")
        if (numbers := assigned()).keys() >= set(uids):
            return numbers
        with db.writing():
            numbers = assigned()
            first = max(last_id, 0, *numbers.values()) + 1
            unnumbered = (uid for uid in uids if uid not in numbers)
            new = {uid: number for number, uid in enumerate(unnumbered, first)}
            rows = [(uid, number, are_files) for uid, number in new.items()]
            db.run_many("INSERT OR REPLACE INTO numbers VALUES (?, ?, ?)", rows)
        return numbers | new


def numbers_of_files(folder: Path) -> set[int]:
    """Returns the numbers of the decisions that came from files and were never in `state.db`."""
    if (folder / NUMBERS_FILE).exists():
        with suppress(CadreError), closing(Database(folder / NUMBERS_FILE)) as db:
            return {number for (number,) in db.rows("SELECT number FROM numbers WHERE is_file")}
    return set()
