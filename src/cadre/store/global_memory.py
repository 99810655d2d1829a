"""The user's database across projects: memories, and "noise", the searches that matched too many files."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cadre.store.database import any_of
from cadre.store.state import open_durable

_MIGRATIONS = Path(__file__).parent / "global_migrations"
_NOISE_SECONDS = 30 * 86_400
_MOST_NOISE = 2_000


class Memory(NamedTuple):
    id: int
    kind: str
    content: str
    project: str
    saved_at: float


class Noise(NamedTuple):
    query: str
    times: int
    files: int


class GlobalMemory:
    def __init__(self, path: Path) -> None:
        self.db = open_durable(path, _MIGRATIONS)

    def close(self) -> None:
        self.db.close()

    def hashed(self, text: str) -> str:
        salt = self.db.value("SELECT value FROM salt")
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=6, salt=salt).hexdigest()

    def save(self, kind: str, content: str, terms: Sequence[str], project: str) -> tuple[int, bool]:
        """Stores a memory unless an equal one exists. Returns its id, and whether it is new."""
        with self.db.tables() as tables:
            sql = "SELECT id FROM memories WHERE kind = ? AND content = ?"
            if existing_id := self.db.value(sql, kind, content):
                return int(existing_id), False
            row = {"kind": kind, "content": content, "project": project, "saved_at": time.time()}
            new_id = tables.table("memories").insert(row).last_rowid or 0
            self.db.run("INSERT INTO memory_terms (rowid, terms) VALUES (?, ?)", new_id, " ".join(terms))
            return new_id, True

    def recall(self, terms: Sequence[str], kind: str | None) -> list[Memory]:
        """Returns the memories that hold any of the terms, the best BM25 match first."""
        sql = """
            SELECT memories.* FROM memory_terms JOIN memories ON id = memory_terms.rowid
            WHERE memory_terms MATCH ? AND kind = coalesce(?, kind) ORDER BY rank, id DESC
        """
        return [Memory(*row) for row in self.db.rows(sql, any_of(terms), kind)] if terms else []

    def newest(self, kind: str | None) -> list[Memory]:
        sql = "SELECT * FROM memories WHERE kind = coalesce(?, kind) ORDER BY id DESC"
        return [Memory(*row) for row in self.db.rows(sql, kind)]

    def delete(self, memory_id: int) -> bool:
        self.db.run("PRAGMA secure_delete = ON")
        with self.db.writing():
            self.db.run("DELETE FROM memory_terms WHERE rowid = ?", memory_id)
            # The full-text index keeps deleted terms on disk until it is optimized.
            self.db.run("INSERT INTO memory_terms (memory_terms) VALUES ('optimize')")
            self.db.run("DELETE FROM memories WHERE id = ?", memory_id)
            return bool(self.db.value("SELECT changes()"))

    def add_noise(self, project: str, query: str, files: int) -> None:
        # A search is waiting, and one hint more or less does not matter.
        with self.db.writing(wait=0.05):
            self.db.run(
                """
                DELETE FROM noise WHERE seen_at < ?
                OR rowid IN (SELECT rowid FROM noise ORDER BY seen_at DESC LIMIT -1 OFFSET ?)
                """,
                time.time() - _NOISE_SECONDS,
                _MOST_NOISE - 1,
            )
            self.db.run(
                """
                INSERT INTO noise VALUES (?, ?, 1, ?, ?) ON CONFLICT (project, query)
                DO UPDATE SET times = times + 1, files = excluded.files, seen_at = excluded.seen_at
                """,
                *(project, query, files, time.time()),
            )

    def noise(self, project: str | None, query: str | None = None) -> list[Noise]:
        """Returns the recent noisy searches, most frequent first. A `project` or `query` of None matches all."""
        sql = """
            SELECT query, times, files FROM noise
            WHERE project = coalesce(?, project) AND query = coalesce(?, query) AND seen_at >= ?
            ORDER BY times DESC, seen_at DESC
        """
        return [Noise(*row) for row in self.db.rows(sql, project, query, time.time() - _NOISE_SECONDS)]

    def reset_noise(self, project: str | None) -> int:
        self.db.run("DELETE FROM noise WHERE project = coalesce(?, project)", project)
        return int(self.db.value("SELECT changes()"))
