"""Writing to an index. The caller must make all calls inside one transaction."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cadre.base.model import Analysis, Document, FileInfo, Import, Role, Skip
from cadre.store.database import Database, all_of
from cadre.store.index import FILE_COLUMNS, IN_LIST, Marker, as_json, file_info

_SCHEMA = Path(__file__).with_name("index.sql")
_MOST_BUFFERED_TERMS = 200_000


class IndexWriter:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._file_counts: Counter[str] = Counter()
        self._source_counts: Counter[str] = Counter()

    def reset(self) -> None:
        """Empty the index, whatever version wrote it."""
        # Virtual tables go first, and take their shadow tables with them.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rootpage"
        for (name,) in self._db.rows(tables):
            self._db.run('DROP TABLE IF EXISTS "{}"'.format(name.replace('"', '""')))
        self._db.run_script(_SCHEMA.read_text(encoding="utf-8"))
        self._db.run("INSERT INTO search (search, rank) VALUES ('hashsize', 8388608)")

    def stored(self) -> dict[str, tuple[str, str]]:
        """Returns (blob id, skip reason) for each indexed path."""
        return {
            path: (blob, skip) for path, blob, skip in self._db.rows("SELECT path, blob, skip FROM files")
        }

    def files(self) -> list[FileInfo]:
        return list(map(file_info, self._db.rows(f"SELECT {FILE_COLUMNS} FROM files")))

    def files_with_secrets(self) -> list[FileInfo]:
        """Returns the files that hold a distinctive secret, the secret files, and the files that the user hides."""
        sql = f"SELECT {FILE_COLUMNS} FROM files WHERE secrets != '' OR skip IN (?, ?)"
        return list(map(file_info, self._db.rows(sql, Skip.SECRET, Skip.EXCLUDED)))

    def files_containing(self, terms: Collection[str]) -> list[str]:
        """Returns the paths of the files that contain all of these terms."""
        sql = "SELECT path FROM files WHERE id IN (SELECT rowid FROM search WHERE search MATCH ?)"
        return [path for (path,) in self._db.rows(sql, all_of(terms))] if terms else []

    def secrets_checksum(self) -> str:
        return self._db.value("SELECT value FROM meta WHERE key = 'secrets'") or ""

    def set_secrets_checksum(self, checksum: str) -> None:
        self._db.run("INSERT OR REPLACE INTO meta VALUES ('secrets', ?)", checksum)

    def purge_removed_terms(self) -> None:
        """Optimizes the full-text index, which until then keeps the terms of removed files on disk."""
        self._db.run("INSERT INTO search (search) VALUES ('optimize')")

    def remove(self, paths: Collection[str]) -> None:
        select = f"SELECT id, path, role FROM files WHERE path {IN_LIST} ORDER BY id"
        for file_id, path, role in self._db.rows(select, as_json(paths)):
            sql = "SELECT vocabulary, stream, outline, passages FROM documents WHERE file_id = ?"
            for document in map(Document._make, self._db.rows(sql, file_id)):
                # FTS5 keeps no text, so a delete needs the same values again.
                delete = "INSERT INTO search (search, rowid, path, names, body) VALUES ('delete', ?, ?, ?, ?)"
                self._db.run(delete, file_id, *document.spelled_out())
                for counter in self._counters(role):
                    counter.subtract(document.vocabulary.split(" ")[1:])
            for table in ("documents", "definitions", "imports", "endpoints", "name_tables"):
                self._db.run(f"DELETE FROM {table} WHERE file_id = ?", file_id)
            self._db.run("DELETE FROM edges WHERE importer = ?", path)
            self._db.run("DELETE FROM files WHERE id = ?", file_id)

    def add(self, analysis: Analysis) -> None:
        placeholders = ", ".join("?" * len(FileInfo._fields))
        file_id = self._db.run(f"INSERT INTO files ({FILE_COLUMNS}) VALUES ({placeholders})", *analysis.info)
        if (document := analysis.document) is None:
            return
        self._db.run("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", file_id, *document)
        insert = "INSERT INTO search (rowid, path, names, body) VALUES (?, ?, ?, ?)"
        self._db.run(insert, file_id, *document.spelled_out())
        self._db.run_many(
            "INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (file_id, *definition[:8], "\n".join(definition.decorators), definition.comment)
                for definition in analysis.definitions
            ],
        )
        self._db.run_many(
            "INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?)",
            [
                (file_id, module, " ".join(names), line, end, as_json(bound))
                for module, names, line, end, bound in analysis.imports
            ],
        )
        self._db.run_many(
            "INSERT INTO endpoints VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(file_id, *endpoint) for endpoint in analysis.endpoints],
        )
        if analysis.names.line_starts:
            self._db.run(
                f"INSERT INTO name_tables VALUES (?{', ?' * len(analysis.names)})", file_id, *analysis.names
            )
        vocabulary = document.vocabulary.split(" ")[1:]
        for counter in self._counters(analysis.info.role):
            counter.update(vocabulary)
        if len(self._file_counts) > _MOST_BUFFERED_TERMS:
            self._write_terms()

    def _counters(self, role: str) -> list[Counter[str]]:
        return [self._file_counts, self._source_counts] if role == Role.SOURCE else [self._file_counts]

    def _write_terms(self) -> None:
        files, sources = self._file_counts, self._source_counts
        self._db.run_many(
            "INSERT INTO terms VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET files = files + excluded.files, sources = sources + excluded.sources",
            (
                (term, files[term], sources.get(term, 0))
                for term in sorted(files)
                if files[term] or sources.get(term)
            ),
        )
        self._db.run_many(
            "DELETE FROM terms WHERE term = ? AND files = 0",
            ((term,) for term, change in files.items() if change < 0),
        )
        files.clear()
        sources.clear()

    def imports(self, paths: Collection[str]) -> Iterator[tuple[str, str, Import]]:
        """Yields (importer, importer's language, import) for each import in these files."""
        sql = 'SELECT language, module, names, line, "end" FROM files JOIN imports ON id = file_id WHERE path = ?'
        for path in paths:
            for language, module, names, line, end in self._db.rows(sql, path):
                yield path, language, Import(module, tuple(names.split()), line, end)

    def set_edges(self, importers: Collection[str], edges: Iterable[tuple[str, str]]) -> None:
        self._db.run(f"DELETE FROM edges WHERE importer {IN_LIST}", as_json(importers))
        self._db.run_many("INSERT OR IGNORE INTO edges VALUES (?, ?)", edges)

    def finish(self, marker: Marker) -> None:
        self._write_terms()
        columns = ", ".join(f"json_group_array({name})" for name in ("id", *FileInfo._fields))
        self._db.run("DELETE FROM files_as_json")
        self._db.run(f"INSERT INTO files_as_json SELECT json_array({columns}) FROM files")
        marker = marker._replace(generation=os.urandom(8).hex())
        self._db.run_many("INSERT OR REPLACE INTO meta VALUES (?, ?)", marker._asdict().items())
