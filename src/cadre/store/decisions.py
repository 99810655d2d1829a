"""Decisions in `state.db`."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import DamagedError
from cadre.base.text.terms import keywords
from cadre.store.database import Database, Row
from cadre.store.index import as_json

LONGEST_TITLE = 300
ACTIVE, SUPERSEDED, RETIRED = "active", "superseded", "retired"
_ANCHOR_COLUMNS = (
    "decision_id",
    "name",
    "path",
    "symbol",
    "shape",
    "version",
    "commit_id",
    "branch",
    "committed",
    "watched",
)
_PRESENT = "uid NOT IN (SELECT uid FROM carried_decisions WHERE absent)"
_AMONG = "IN (SELECT value FROM json_each(?))"


class Anchor(NamedTuple):
    """A file or a symbol, as it was when a decision was made or last confirmed."""

    path: str
    symbol: str
    """The qualified name; empty for a whole file."""
    shape: str
    """A hash of the code that ignores layout and comments."""
    version: str
    """A hash of the file's content."""
    commit: str
    branch: str
    committed: bool
    """Whether `commit` holds this version of the file."""
    watched: bool = False
    """It was not named, but the named code depends on it. It is shown only once it has changed."""

    @property
    def is_rule(self) -> bool:
        """The path is a glob, and the decision holds for whatever is there."""
        return not self.shape

    @property
    def name(self) -> str:
        return self.symbol.rpartition(".")[2]


def timestamp(moment: datetime | None = None) -> str:
    return (
        (moment or datetime.now(UTC))
        .astimezone(UTC)
        .isoformat(timespec="milliseconds")
        .replace("+00:00", "Z")
    )


class Event(NamedTuple):
    at: str
    """UTC, in ISO 8601."""
    what: str
    commit: str = ""
    note: str = ""


class Decision(NamedTuple):
    id: int
    """0 until it is stored."""
    uid: str
    title: str
    rationale: str
    tags: tuple[str, ...] = ()
    status: str = ACTIVE
    superseded_by: str = ""
    """The successor's uid."""
    history: tuple[Event, ...] = ()
    anchors: tuple[Anchor, ...] = ()


class TextMatch(NamedTuple):
    weight: float
    """Of the terms that the decision holds."""
    title_weight: float
    """Of those in its title."""
    title_share: float
    """How much of its title they make up."""


def _terms(decision: Decision) -> dict[str, float]:
    title = keywords(decision.title)
    rest = keywords(
        " ".join((decision.rationale, *decision.tags, *(each.symbol for each in decision.anchors)))
    )
    return dict.fromkeys(rest, 0.0) | {term: round(1 / len(title), 3) for term in title}


class Decisions:
    def __init__(self, state: Database) -> None:
        self._db = state

    def _where(self, condition: str, *parameters: object) -> list[Decision]:
        sql = f"""SELECT id, uid, title, rationale, tags, status, superseded_by, history
                  FROM decisions WHERE {condition} ORDER BY id"""
        try:
            return self._decoded(self._db.rows(sql, *parameters))
        except (ValueError, TypeError) as error:
            raise DamagedError(self._db.path or Path(), "a decision cannot be read") from error

    def _decoded(self, rows: list[Row]) -> list[Decision]:
        anchors = defaultdict(list)
        sql = f"""SELECT decision_id, path, symbol, shape, version, commit_id, branch, committed, watched
                  FROM decision_anchors WHERE decision_id {_AMONG} ORDER BY rowid"""
        for number, *fields, committed, watched in self._db.rows(sql, as_json(row[0] for row in rows)):
            anchors[number].append(Anchor._make((*fields, bool(committed), bool(watched))))
        return [
            Decision(
                number,
                uid,
                title,
                rationale,
                tuple(json.loads(tags)),
                status,
                successor,
                tuple(map(Event._make, json.loads(history))),
                tuple(anchors[number]),
            )
            for number, uid, title, rationale, tags, status, successor, history in rows
        ]

    def all(self) -> list[Decision]:
        return self._where(_PRESENT)

    def with_ids(self, ids: Collection[int]) -> list[Decision]:
        return self._where(f"id {_AMONG} AND {_PRESENT}", as_json(ids))

    def with_uid(self, uid: str) -> Decision | None:
        return next(iter(self._where("uid = ?", uid)), None)

    def superseded_by(self, uid: str) -> list[Decision]:
        return self._where("superseded_by = ?", uid)

    def newest_id(self) -> int:
        return self._db.value("SELECT max(id) FROM decisions") or 0

    def save(self, decision: Decision, code: Mapping[Anchor, str]) -> Decision:
        """Add or replace a decision. `code` has the text of new anchors."""
        row = decision._asdict() | {"terms": _terms(decision), "id": decision.id or None}
        del row["anchors"]
        with self._db.tables() as tables:
            decisions = tables.table("decisions")
            number = (decisions.update(decision.id, row) if decision.id else decisions.insert(row)).last_rowid
            number = decision.id or number or 0
            self._db.run("DELETE FROM decision_anchors WHERE decision_id = ?", number)
            anchors = [
                dict(zip(_ANCHOR_COLUMNS, (number, each.name, *each), strict=True))
                for each in decision.anchors
            ]
            tables.table("decision_anchors").insert_all(anchors, ignore=True)
            texts = [
                {"version": each.version, "symbol": each.symbol, "text": text} for each, text in code.items()
            ]
            tables.table("decision_code").insert_all(texts, ignore=True)
        return decision._replace(id=number)

    def code(self, anchor: Anchor) -> str | None:
        sql = "SELECT text FROM decision_code WHERE version = ? AND symbol = ?"
        text: str | None = self._db.value(sql, anchor.version, anchor.symbol)
        return text

    def anchored(self, paths: Collection[str], names: Collection[str] = ()) -> list[tuple[int, str, str]]:
        """(id, path, name) for active decisions' anchors that are in these files, or have these names."""
        sql = f"""SELECT id, path, name FROM decision_anchors JOIN decisions ON id = decision_id
                  WHERE (path {_AMONG} OR name {_AMONG}) AND status = 'active'"""
        return self._db.rows(sql, as_json(paths), as_json(names))

    def rules(self) -> list[tuple[int, str]]:
        """(id, glob) for active decisions about a place."""
        sql = """SELECT id, path FROM decision_anchors JOIN decisions ON id = decision_id
                 WHERE shape = '' AND status = 'active'"""
        return self._db.rows(sql)

    def settled_commits(self) -> set[str]:
        """Those whose suggestion was accepted or dismissed."""
        return {commit for (commit,) in self._db.rows("SELECT hash FROM settled_suggestions")}

    def settle(self, commit: str) -> None:
        self._db.run("INSERT OR IGNORE INTO settled_suggestions VALUES (?)", commit)

    def carried(self) -> str:
        """Which files of the checkout were last read for decisions."""
        return self._db.value("SELECT signature FROM carried_files") or ""

    def set_carried(self, signature: str, new: Collection[str], present: Collection[str]) -> None:
        """A decision that came from a file is absent on a branch without that file."""
        self._db.run_many("INSERT OR IGNORE INTO carried_decisions VALUES (?, 0)", [(uid,) for uid in new])
        self._db.run(f"UPDATE carried_decisions SET absent = NOT uid {_AMONG}", as_json(present))
        self._db.run("INSERT OR REPLACE INTO carried_files VALUES (1, ?)", signature)

    def anchored_files(self) -> list[str]:
        """The paths that are anchored as a whole."""
        return [
            path for (path,) in self._db.rows("SELECT DISTINCT path FROM decision_anchors WHERE name = ''")
        ]

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many active decisions hold each term."""
        sql = "SELECT value, (SELECT count(*) FROM decision_terms WHERE term = value) FROM json_each(?)"
        return dict(self._db.rows(sql, as_json(terms)))

    def holding(self, terms: Collection[str]) -> list[int]:
        sql = f"SELECT DISTINCT decision_id FROM decision_terms WHERE term {_AMONG}"
        return [number for (number,) in self._db.rows(sql, as_json(terms))]

    def matches(self, weights: Mapping[str, float], ids: Collection[int]) -> dict[int, TextMatch]:
        sql = f"""SELECT decision_id, sum(wanted.value), sum(wanted.value * (title_share > 0)), sum(title_share)
                  FROM json_each(?) wanted CROSS JOIN decision_terms
                  WHERE term = wanted.key AND +decision_id {_AMONG} GROUP BY decision_id"""
        return {
            row[0]: TextMatch._make(row[1:]) for row in self._db.rows(sql, json.dumps(weights), as_json(ids))
        }
