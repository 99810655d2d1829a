"""The versions of files that reads have shown: the base of a later diff, and a count of what is read most.

This is a cache beside the index. It may be deleted at any time, and is trimmed to the latest versions.
"""

import time
import zlib
from pathlib import Path

from cadre.store.database import Database

SERVED_FILE = "served.db"
_MOST_VERSIONS = 1_000
_MOST_BYTES = 32 << 20
_SCHEMA = """CREATE TABLE IF NOT EXISTS versions (
    path TEXT NOT NULL, sha256 TEXT NOT NULL, reads INTEGER NOT NULL, read_at REAL NOT NULL, text BLOB NOT NULL,
    UNIQUE (path, sha256))"""
_TRIM = """DELETE FROM versions WHERE rowid IN (
    SELECT id FROM (SELECT rowid AS id, count(*) OVER newer AS versions, sum(length(text)) OVER newer AS size
                    FROM versions WINDOW newer AS (ORDER BY read_at DESC))
    WHERE versions > ? OR size > ?)"""


class Served:
    def __init__(self, folder: Path) -> None:
        self._db = Database(folder / SERVED_FILE, wait=0.5)
        self._db.run("PRAGMA synchronous = OFF")
        self._db.run(_SCHEMA)

    def add(self, path: str, sha256: str, masked_text: str) -> None:
        with self._db.writing():
            count_read = "UPDATE versions SET reads = reads + 1, read_at = ? WHERE path = ? AND sha256 = ?"
            self._db.run(count_read, time.time(), path, sha256)
            if not self._db.value("SELECT changes()"):
                packed = zlib.compress(masked_text.encode(), 1)
                self._db.run("INSERT INTO versions VALUES (?, ?, 1, ?, ?)", path, sha256, time.time(), packed)
                self._db.run(_TRIM, _MOST_VERSIONS, _MOST_BYTES)

    def text(self, path: str, hash_start: str) -> str | None:
        packed = self._db.value(
            "SELECT text FROM versions WHERE path = ? AND instr(sha256, ?) = 1", path, hash_start
        )
        return None if packed is None else zlib.decompress(packed).decode()

    def last_read(self, path: str, since: float) -> str | None:
        """Returns the SHA-256 of the version of a file that was shown last, if that was after the time `since`."""
        sql = "SELECT sha256 FROM versions WHERE path = ? AND read_at > ? ORDER BY read_at DESC LIMIT 1"
        sha256: str | None = self._db.value(sql, path, since)
        return sha256

    def most_read(self) -> list[str]:
        sql = "SELECT path FROM versions GROUP BY path ORDER BY sum(reads) DESC, path"
        return [path for (path,) in self._db.rows(sql)]

    def close(self) -> None:
        self._db.close()
