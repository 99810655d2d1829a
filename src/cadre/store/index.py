"""Reading an index: `index.db` for committed files, or `drafts.db` for uncommitted ones."""

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import DamagedError
from cadre.base.model import Definition, Document, Endpoint, FileInfo, Import, Kind, PackedNames, Role
from cadre.store.database import Database, Row, any_of
from cadre.store.snapshots import Value, remembered

FILE_COLUMNS = ", ".join(FileInfo._fields)
_DEFINITION_COLUMNS = ", ".join(f'd."{name}"' for name in Definition._fields)
IN_LIST = "IN (SELECT value FROM json_each(?))"
_ROLES = {role.value: role for role in Role}
_ROLE_COLUMN = FileInfo._fields.index("role")
_KINDS = {kind.value: kind for kind in Kind}


class Marker(NamedTuple):
    """What the index was made from. The marker is written in the same transaction as the rows."""

    format: str = ""
    commit: str = ""
    shallow: str = ""
    generation: str = ""
    """A random value that changes with every write, so that a running server knows when its caches are out of date."""
    pending: str = ""
    """How many files the first capture deferred, or empty once the index is complete."""


class _FileTable(NamedTuple):
    by_path: dict[str, FileInfo]
    by_id: dict[int, FileInfo]


def _definition(row: Row) -> Definition:
    decorators = tuple(row[8].split("\n")) if row[8] else ()
    return Definition(
        row[0], _KINDS[row[1]], row[2], row[3], row[4], row[5], row[6], bool(row[7]), decorators, row[9]
    )


def file_info(row: Row) -> FileInfo:
    return FileInfo._make((*row[:7], _ROLES[row[7]], *row[8:]))


def as_json(values: Iterable[object]) -> str:
    """Encodes a list as one SQL parameter, for `IN_LIST`."""
    return json.dumps(list(values), ensure_ascii=False)


class Index:
    def __init__(self, path: Path | None) -> None:
        self.db = Database(path, wait=2.0)

    def marker(self) -> Marker:
        if not self.db.value("SELECT 1 FROM sqlite_master WHERE name = 'meta'"):
            return Marker()
        stored: dict[str, str] = dict(self.db.rows("SELECT key, value FROM meta"))
        return Marker(*(stored.get(name, "") for name in Marker._fields))

    def prepare_for_writing(self) -> None:
        self.db.use_wal()
        self.db.run("PRAGMA synchronous = NORMAL")
        # A file may be removed because the user has hidden it, so its rows must not stay on disk.
        self.db.run("PRAGMA secure_delete = ON")

    def pin(self) -> None:
        """Makes all later reads see one snapshot, whatever a capture writes meanwhile."""
        self.db.run("BEGIN")
        self.marker()

    @cached_property
    def generation(self) -> str:
        return self.marker().generation

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Caches a value that depends only on this index, until the index changes."""
        return remembered(self.generation, key, compute)

    @cached_property
    def _table(self) -> _FileTable:
        def read() -> _FileTable:
            ids, *columns = json.loads(self.db.value("SELECT columns FROM files_as_json"))
            columns[_ROLE_COLUMN] = map(_ROLES.__getitem__, columns[_ROLE_COLUMN])
            infos = list(map(tuple.__new__, repeat(FileInfo), zip(*columns, strict=True)))
            return _FileTable(dict(zip(columns[0], infos, strict=True)), dict(zip(ids, infos, strict=True)))

        return self.remember("files", read)

    @property
    def files(self) -> Mapping[str, FileInfo]:
        """Every file by path, including the skipped ones."""
        return self._table.by_path

    def definitions(self, path: str) -> list[Definition]:
        sql = f"SELECT {_DEFINITION_COLUMNS} FROM definitions d JOIN files f ON f.id = file_id WHERE path = ?"
        sql += " ORDER BY d.rowid"
        return [*self.remember(("definitions", path), lambda: [*map(_definition, self.db.rows(sql, path))])]

    def named(self, names: Collection[str]) -> list[tuple[str, Definition]]:
        sql = f"SELECT file_id, {_DEFINITION_COLUMNS} FROM definitions d WHERE name {IN_LIST}"
        return [
            (self._table.by_id[row[0]].path, _definition(row[1:]))
            for row in self.db.rows(sql, as_json(names))
        ]

    def definers(self, names: Collection[str]) -> list[tuple[str, str]]:
        """Returns (path, name) for each definition with one of these names. It is much cheaper than `named`."""
        sql = f"SELECT DISTINCT name, file_id FROM definitions WHERE name {IN_LIST}"
        return [
            (self._table.by_id[file_id].path, name) for name, file_id in self.db.rows(sql, as_json(names))
        ]

    def names(self) -> list[str]:
        return [name for (name,) in self.db.rows("SELECT DISTINCT name FROM definitions")]

    def imports(self, path: str) -> list[Import]:
        sql = 'SELECT module, names, line, "end", bound FROM imports JOIN files f ON f.id = file_id WHERE path = ?'
        return [
            Import(module, tuple(names.split()), line, end, tuple(map(tuple, json.loads(bound))))
            for module, names, line, end, bound in self.db.rows(sql + " ORDER BY imports.rowid", path)
        ]

    def name_table(self, path: str) -> PackedNames:
        sql = f"SELECT {', '.join(PackedNames._fields)} FROM name_tables JOIN files ON id = file_id WHERE path = ?"
        return next(map(PackedNames._make, self.db.rows(sql, path)), PackedNames())

    def _endpoints(self, condition: str, *values: object) -> list[tuple[str, Endpoint]]:
        sql = f"SELECT path, {', '.join(Endpoint._fields)} FROM endpoints JOIN files ON id = file_id"
        rows = self.db.rows(f"{sql} WHERE {condition}", *values)
        return [(path, Endpoint(channel, bool(offers), *rest)) for path, channel, offers, *rest in rows]

    def endpoints(self, path: str) -> list[Endpoint]:
        return [endpoint for _, endpoint in self._endpoints("path = ?", path)]

    def endpoints_on(self, channel: str, offers: bool) -> list[tuple[str, Endpoint]]:
        return self._endpoints("channel = ? AND offers = ?", channel, offers)

    def asking_for(self, word: str, channels: Collection[str]) -> list[tuple[str, Endpoint]]:
        return self._endpoints(
            f"channel {IN_LIST} AND offers = 0 AND instr(lower(key), ?)", as_json(channels), word
        )

    def edges_from(self, paths: Collection[str]) -> list[tuple[str, str]]:
        return self.db.rows(f"SELECT importer, imported FROM edges WHERE importer {IN_LIST}", as_json(paths))

    def edges_to(self, paths: Collection[str]) -> list[tuple[str, str]]:
        return self.db.rows(f"SELECT importer, imported FROM edges WHERE imported {IN_LIST}", as_json(paths))

    def documents(self, paths: Collection[str]) -> dict[str, Document]:
        sql = "SELECT path, vocabulary, stream, outline, passages FROM files JOIN documents ON id = file_id"
        return {
            row[0]: Document._make(row[1:])
            for row in self.db.rows(f"{sql} WHERE path {IN_LIST}", as_json(paths))
        }

    def frequencies(self, terms: Collection[str]) -> dict[str, tuple[int, int]]:
        """Returns, for each indexed term, how many files contain it and how many of those are source files."""
        rows = self.db.rows(f"SELECT term, files, sources FROM terms WHERE term {IN_LIST}", as_json(terms))
        return {term: (files, sources) for term, files, sources in rows}

    def search(self, terms: Collection[str]) -> list[tuple[FileInfo, float]]:
        """Returns every file with any of the terms, and its BM25 score over path, names and body."""
        if not terms:
            return []
        sql = "SELECT rowid, -bm25(search, 6.0, 2.0, 1.0) FROM search WHERE search MATCH ?"
        rows = self.db.rows(sql, any_of(sorted(terms)))
        return list(
            zip(self._found_files(file_id for file_id, _ in rows), (score for _, score in rows), strict=True)
        )

    def holders(self, term: str, in_names: bool) -> set[str]:
        """Returns the paths of the files that contain a term. It is much cheaper than `search`."""
        columns = "{path names}: " if in_names else ""
        sql = "SELECT json_group_array(rowid) FROM search WHERE search MATCH ?"
        ids = json.loads(self.db.value(sql, columns + any_of([term])))
        return {info.path for info in self._found_files(ids)}

    def _found_files(self, ids: Iterable[int]) -> list[FileInfo]:
        """The files that the full-text index gave. One that does not exist shows that the index must be rebuilt."""
        try:
            return list(map(self._table.by_id.__getitem__, ids))
        except KeyError as error:
            raise DamagedError(self.db.path or Path(), "its search finds a file that was removed") from error

    def close(self) -> None:
        self.db.close()
