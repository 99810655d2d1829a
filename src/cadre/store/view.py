"""The repository as it is on disk: the committed index, with uncommitted files laid over it."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from cadre.base.model import Definition, Document, Endpoint, FileInfo, Import, PackedNames
from cadre.store.history import History
from cadre.store.index import Index
from cadre.store.snapshots import Value, remembered

PathFirst = TypeVar("PathFirst", bound=tuple[Any, ...])


class Overlay(NamedTuple):
    drafts: Index | None = None
    hidden: frozenset[str] = frozenset()
    """Committed files that are changed or gone."""


class View:
    """Reads both indexes as one. Methods query the committed index first, so that `git status` can finish meanwhile."""

    def __init__(self, committed: Index, overlay: Callable[[], Overlay]) -> None:
        self.committed = committed
        self.history = History(committed.db)
        self._load_overlay = overlay
        # These two are cached, so that a caller can run them early, before it has to wait for the overlay.
        self.search_committed = cache(committed.search)
        self.similar_commits = cache(self.history.matching)

    @cached_property
    def _overlay(self) -> Overlay:
        return self._load_overlay()

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Caches a value that depends only on the files as they are now, until any file changes."""
        drafts, hidden = self._overlay
        if not hidden and drafts is None:
            return self.committed.remember(key, compute)
        return remembered((self.committed.generation, drafts and drafts.generation, hidden), key, compute)

    def remember_of_file(self, path: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Caches a value that depends on one file only, so that a committed file's value survives edits of others."""
        return self._index_of(path).remember((key, path), compute) if path in self.files else compute()

    @cached_property
    def files(self) -> Mapping[str, FileInfo]:
        """Every file by path, including the skipped ones."""
        files = self.committed.files
        drafts, hidden = self._overlay
        if not hidden and drafts is None:
            return files
        merged = dict(files)
        for path in hidden:
            merged.pop(path, None)
        return merged | dict(drafts.files if drafts else {})

    @property
    def drafts(self) -> Mapping[str, FileInfo]:
        """The uncommitted files that are on disk."""
        return self._overlay.drafts.files if self._overlay.drafts else {}

    def is_draft(self, path: str) -> bool:
        """Whether the file is uncommitted: changed, or new."""
        drafts, hidden = self._overlay
        return path in hidden or (drafts is not None and path in drafts.files)

    def _index_of(self, path: str) -> Index:
        return (self._overlay.drafts or self.committed) if self.is_draft(path) else self.committed

    def _merged(self, query: Callable[[Index], list[PathFirst]]) -> list[PathFirst]:
        rows = query(self.committed)
        drafts, hidden = self._overlay
        return [row for row in rows if row[0] not in hidden] + (query(drafts) if drafts else [])

    def definitions(self, path: str) -> list[Definition]:
        return self._index_of(path).definitions(path) if path in self.files else []

    def imports(self, path: str) -> list[Import]:
        return self._index_of(path).imports(path) if path in self.files else []

    def name_table(self, path: str) -> PackedNames:
        return self._index_of(path).name_table(path) if path in self.files else PackedNames()

    def endpoints(self, path: str) -> list[Endpoint]:
        return self._index_of(path).endpoints(path) if path in self.files else []

    def endpoints_on(self, channel: str, offers: bool) -> list[tuple[str, Endpoint]]:
        return self.remember(
            ("endpoints", channel, offers),
            lambda: sorted(self._merged(lambda index: index.endpoints_on(channel, offers))),
        )

    def asking_for(self, word: str, channels: Collection[str]) -> list[tuple[str, Endpoint]]:
        """Returns the requests on these channels whose key contains this lower-case word."""
        return sorted(self._merged(lambda index: index.asking_for(word, channels)))

    def holders(self, term: str, in_names: bool = False) -> set[str]:
        """Returns the files that contain a term. With `in_names`, only paths and the names of definitions count."""
        committed, (drafts, hidden) = self.committed.holders(term, in_names), self._overlay
        return (committed - hidden) | drafts.holders(term, in_names) if drafts else committed - hidden

    def named(self, names: Collection[str]) -> list[tuple[str, Definition]]:
        """Returns (path, definition) for each definition with exactly one of these names."""
        return sorted(self._merged(lambda index: index.named(names)), key=lambda row: (row[0], row[1].line))

    def definers(self, names: Collection[str]) -> list[tuple[str, str]]:
        """Returns (path, name) for each definition with one of these names. It is much cheaper than `named`."""
        return sorted(self._merged(lambda index: index.definers(names)))

    def names(self) -> set[str]:
        """Returns every defined name, for near matches. It may include names that an uncommitted change removed."""
        drafts = self._overlay.drafts
        return {*self.committed.names(), *(drafts.names() if drafts else ())}

    def edges_from(self, paths: Collection[str]) -> list[tuple[str, str]]:
        """Returns (importer, imported) for the imports of these files."""
        return sorted(
            edge for edge in self._merged(lambda index: index.edges_from(paths)) if edge[1] in self.files
        )

    def edges_to(self, paths: Collection[str]) -> list[tuple[str, str]]:
        """Returns (importer, imported) for the importers of these files, even if the files have been deleted."""
        return sorted(self._merged(lambda index: index.edges_to(paths)))

    def documents(self, paths: Collection[str]) -> dict[str, Document]:
        return dict(self._merged(lambda index: list(index.documents(paths).items())))

    def frequencies(self, terms: Collection[str]) -> dict[str, tuple[int, int]]:
        """Returns, for each indexed term, how many files contain it and how many of those are source files."""
        committed = self.committed.frequencies(terms)
        drafts = self._overlay.drafts
        return (drafts.frequencies(terms) if drafts else {}) | committed

    def search(self, terms: Collection[str]) -> list[tuple[FileInfo, float]]:
        """Returns each file with any of the terms, and its BM25 score. Uncommitted files are scored separately."""
        rows = self.search_committed(frozenset(terms))
        drafts, hidden = self._overlay
        return [row for row in rows if row[0].path not in hidden] + (drafts.search(terms) if drafts else [])
