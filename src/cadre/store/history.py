"""The recent commits that an index knows."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from cadre.base.model import Churn, Commit
from cadre.store.database import Database, any_of
from cadre.store.index import as_json

_AMONG = "IN (SELECT value FROM json_each(?))"


class MessageMatch(NamedTuple):
    score: float
    time: int
    paths: list[str]
    commit: str = ""


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def hashes(self) -> set[str]:
        return {commit for (commit,) in self._db.rows("SELECT hash FROM commits")}

    def remove(self, hashes: Collection[str]) -> None:
        for table, column in (("changes", "commit_id"), ("messages", "rowid"), ("commits", "id")):
            sql = f"DELETE FROM {table} WHERE {column} IN (SELECT id FROM commits WHERE hash {_AMONG})"
            self._db.run(sql, as_json(hashes))

    def add(self, commit: Commit, terms: Iterable[str]) -> None:
        sql = "INSERT INTO commits (hash, time, subject, files) VALUES (?, ?, ?, ?)"
        row_id = self._db.run(sql, commit.id, commit.time, commit.message, len(commit.paths))
        if commit.paths:
            self._db.run_many("INSERT INTO changes VALUES (?, ?)", [(row_id, path) for path in commit.paths])
            self._db.run("INSERT INTO messages (rowid, terms) VALUES (?, ?)", row_id, " ".join(terms))

    def holding(self, value: str, terms: Collection[str]) -> set[str]:
        """The commits whose subject holds a value, or whose message holds all of its terms."""
        rows = self._db.rows("SELECT hash FROM commits WHERE instr(subject, ?)", value)
        if terms:
            sql = "SELECT hash FROM commits WHERE id IN (SELECT rowid FROM messages WHERE messages MATCH ?)"
            rows += self._db.rows(sql, " AND ".join(any_of([term]) for term in terms))
        return {commit for (commit,) in rows}

    def forget_removed_terms(self) -> None:
        """Until this merge, the full-text index still holds them."""
        self._db.run("INSERT INTO messages (messages) VALUES ('optimize')")

    def changes(self) -> list[tuple[str, str]]:
        """(commit, path) pairs."""
        return self._db.rows("SELECT hash, path FROM commits JOIN changes ON id = commit_id")

    def set_churn(self, churn: Mapping[str, Churn]) -> None:
        self._db.run("DELETE FROM churn")
        self._db.run_many(
            "INSERT INTO churn VALUES (?, ?, ?, ?)", [(path, *churn[path]) for path in sorted(churn)]
        )

    def churn(self, paths: Collection[str]) -> dict[str, Churn]:
        rows = self._db.rows(f"SELECT * FROM churn WHERE path {_AMONG}", as_json(paths))
        return {row[0]: Churn._make(row[1:]) for row in rows}

    def busiest(self, limit: int) -> list[str]:
        """The files that changed most of late."""
        sql = "SELECT path FROM churn JOIN files USING (path) WHERE skip = '' ORDER BY recent DESC, path LIMIT ?"
        return [path for (path,) in self._db.rows(sql, limit)]

    def latest(self, limit: int) -> list[str]:
        """The files that changed last."""
        sql = "SELECT path FROM churn JOIN files USING (path) WHERE skip = '' ORDER BY age, path LIMIT ?"
        return [path for (path,) in self._db.rows(sql, limit)]

    def changed_with(self, path: str) -> dict[str, int]:
        """How many commits each other file shares with this one."""
        sql = """SELECT other.path, count(*) FROM changes own JOIN changes other USING (commit_id)
                 WHERE own.path = ? AND other.path != own.path GROUP BY other.path"""
        return dict(self._db.rows(sql, path))

    def commits_of(self, paths: Collection[str]) -> list[tuple[str, int, int]]:
        """(path, commit's number, how many files that commit changed)."""
        sql = f"SELECT path, id, files FROM changes JOIN commits ON id = commit_id WHERE path {_AMONG}"
        return self._db.rows(sql, as_json(paths))

    def hashes_of(self, paths: Collection[str], limit: int) -> list[str]:
        """The newest commits that changed any of these files."""
        sql = f"SELECT hash FROM commits WHERE id IN (SELECT commit_id FROM changes WHERE path {_AMONG})"
        return [
            commit
            for (commit,) in self._db.rows(f"{sql} ORDER BY time DESC, hash LIMIT ?", as_json(paths), limit)
        ]

    def newest(self, limit: int) -> list[tuple[str, str]]:
        """(hash, subject) pairs."""
        return self._db.rows("SELECT hash, subject FROM commits ORDER BY time DESC, hash LIMIT ?", limit)

    def cited(self, reference: str) -> list[str]:
        """The files of the commits that have this start of a hash, or this `#123` in their subject."""
        test = "subject || ' ' GLOB '*' || ? || '[^0-9]*'" if reference[0] == "#" else "hash GLOB ? || '*'"
        sql = f"SELECT DISTINCT path FROM changes WHERE commit_id IN (SELECT id FROM commits WHERE {test})"
        return [path for (path,) in self._db.rows(sql, reference)]

    def matching(self, terms: Collection[str], limit: int) -> list[MessageMatch]:
        """The commits whose messages match best."""
        if not terms:
            return []
        sql = """SELECT score, time, hash, (SELECT group_concat(path, char(0)) FROM changes WHERE commit_id = best.id)
                 FROM (SELECT id, time, hash, -bm25(messages) AS score FROM messages JOIN commits ON id = messages.rowid
                       WHERE messages MATCH ? ORDER BY score DESC, hash LIMIT ?) best"""
        rows = self._db.rows(sql, any_of(sorted(terms)), limit)
        return [MessageMatch(score, time, paths.split("\0"), commit) for score, time, commit, paths in rows]
