"""The recent commits that are stored in an index."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from cadre.base.model import Churn, Commit
from cadre.store.database import Database, all_of, any_of
from cadre.store.index import IN_LIST, as_json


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
            sql = f"DELETE FROM {table} WHERE {column} IN (SELECT id FROM commits WHERE hash {IN_LIST})"
            self._db.run(sql, as_json(hashes))

    def add(self, commit: Commit, terms: Iterable[str]) -> None:
        sql = "INSERT INTO commits (hash, time, subject, files) VALUES (?, ?, ?, ?)"
        row_id = self._db.run(sql, commit.id, commit.time, commit.message, len(commit.paths))
        if commit.paths:
            self._db.run_many("INSERT INTO changes VALUES (?, ?)", [(row_id, path) for path in commit.paths])
            self._db.run("INSERT INTO messages (rowid, terms) VALUES (?, ?)", row_id, " ".join(terms))

    def commits_containing(self, value: str, terms: Collection[str]) -> set[str]:
        """Returns the commits whose subject contains the value, or whose message contains all of the terms."""
        rows = self._db.rows("SELECT hash FROM commits WHERE instr(subject, ?)", value)
        if terms:
            sql = "SELECT hash FROM commits WHERE id IN (SELECT rowid FROM messages WHERE messages MATCH ?)"
            rows += self._db.rows(sql, all_of(terms))
        return {commit for (commit,) in rows}

    def purge_removed_terms(self) -> None:
        """Optimizes the full-text index, which until then keeps the terms of removed commits on disk."""
        self._db.run("INSERT INTO messages (messages) VALUES ('optimize')")

    def changes(self) -> list[tuple[str, str]]:
        """Returns a (commit hash, path) pair for each file of each commit."""
        return self._db.rows("SELECT hash, path FROM commits JOIN changes ON id = commit_id")

    def set_churn(self, churn: Mapping[str, Churn]) -> None:
        self._db.run("DELETE FROM churn")
        self._db.run_many(
            "INSERT INTO churn VALUES (?, ?, ?, ?)", [(path, *churn[path]) for path in sorted(churn)]
        )

    def churn(self, paths: Collection[str]) -> dict[str, Churn]:
        rows = self._db.rows(f"SELECT * FROM churn WHERE path {IN_LIST}", as_json(paths))
        return {row[0]: Churn._make(row[1:]) for row in rows}

    def busiest(self, limit: int) -> list[str]:
        """Returns the files that changed most often, with recent commits counting more."""
        sql = "SELECT path FROM churn JOIN files USING (path) WHERE skip = '' ORDER BY recent DESC, path LIMIT ?"
        return [path for (path,) in self._db.rows(sql, limit)]

    def latest(self, limit: int) -> list[str]:
        """Returns the files that changed most recently."""
        sql = "SELECT path FROM churn JOIN files USING (path) WHERE skip = '' ORDER BY age, path LIMIT ?"
        return [path for (path,) in self._db.rows(sql, limit)]

    def changed_with(self, path: str) -> dict[str, int]:
        """Returns, for each other file, how many commits changed it together with this one."""
        sql = """SELECT other.path, count(*) FROM changes own JOIN changes other USING (commit_id)
                 WHERE own.path = ? AND other.path != own.path GROUP BY other.path"""
        return dict(self._db.rows(sql, path))

    def commits_of(self, paths: Collection[str]) -> list[tuple[str, int, int]]:
        """Returns (path, commit's row id, number of files in that commit) for each commit of these files."""
        sql = f"SELECT path, id, files FROM changes JOIN commits ON id = commit_id WHERE path {IN_LIST}"
        return self._db.rows(sql, as_json(paths))

    def hashes_of(self, paths: Collection[str], limit: int) -> list[str]:
        """Returns the newest commits that changed any of these files."""
        sql = f"SELECT hash FROM commits WHERE id IN (SELECT commit_id FROM changes WHERE path {IN_LIST})"
        rows = self._db.rows(f"{sql} ORDER BY time DESC, hash LIMIT ?", as_json(paths), limit)
        return [commit for (commit,) in rows]

    def newest(self, limit: int) -> list[tuple[str, str]]:
        """Returns (hash, subject) for the newest commits."""
        return self._db.rows("SELECT hash, subject FROM commits ORDER BY time DESC, hash LIMIT ?", limit)

    def cited(self, reference: str) -> list[str]:
        """Returns the files of the commits that a reference names: a hash prefix, or a `#123` in the subject."""
        test = "subject || ' ' GLOB '*' || ? || '[^0-9]*'" if reference[0] == "#" else "hash GLOB ? || '*'"
        sql = f"SELECT DISTINCT path FROM changes WHERE commit_id IN (SELECT id FROM commits WHERE {test})"
        return [path for (path,) in self._db.rows(sql, reference)]

    def matching(self, terms: Collection[str], limit: int) -> list[MessageMatch]:
        """Returns the commits whose messages match the terms best."""
        if not terms:
            return []
        sql = """SELECT score, time, hash, (SELECT group_concat(path, char(0)) FROM changes WHERE commit_id = best.id)
                 FROM (SELECT id, time, hash, -bm25(messages) AS score FROM messages JOIN commits ON id = messages.rowid
                       WHERE messages MATCH ? ORDER BY score DESC, hash LIMIT ?) best"""
        rows = self._db.rows(sql, any_of(sorted(terms)), limit)
        return [MessageMatch(score, time, paths.split("\0"), commit) for score, time, commit, paths in rows]
