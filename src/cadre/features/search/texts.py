"""The text that a search runs on: masked, as UTF-8 with LF line ends, and cached in memory between calls.

Only text that may be shown is searched, so that no count or miss can give a secret away.
"""

import os
import stat
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import FileInfo, Skip
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.decoding import decode
from cadre.git import worktree
from cadre.graph.source import source_of
from cadre.workspace.workspace import Workspace

MOST_KEPT_BYTES = 256 << 20
LARGEST_KEPT = 2 << 20
_PIECE = 2 << 20
_ENCODING_SAMPLE = 64 << 10
_MARGIN = 8 << 10
"""Longer than any query or secret. The pieces of one long line overlap by a few times this length."""
_NO_TEXT = frozenset({Skip.BINARY, Skip.SECRET, Skip.SUBMODULE, Skip.SYMLINK, Skip.EXCLUDED})


class Text(NamedTuple):
    """A file, or a piece of a large one."""

    path: str
    data: bytes
    first_line: int = 1


class _Entry(NamedTuple):
    stamp: object
    """The file's SHA-256 if the index has these bytes, and otherwise the result of `stat` before the read."""
    text: Text


class _Memory:
    def __init__(self) -> None:
        self.by_root: dict[Path, dict[str, _Entry]] = {}
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, cache: dict[str, _Entry], entry: _Entry) -> None:
        """Caches the entry if there is room. Evicting would gain nothing, since every search reads all files."""
        with self._lock:
            old = cache.pop(entry.text.path, None)
            self._size -= len(old.text.data) if old else 0
            if self._size + len(entry.text.data) <= MOST_KEPT_BYTES:
                cache[entry.text.path] = entry
                self._size += len(entry.text.data)


_memory = _Memory()


class Texts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = workspace.repo.root
        self._encodings = workspace.settings.encodings
        self._cache = _memory.by_root.setdefault(self._root, {})
        self._is_real_folder: dict[str, bool] = {}
        self.unsearched: dict[str, str] = {}
        """For each file that could not be read, the reason."""

    def of(self, files: Iterable[FileInfo], may_match: Callable[[str], bool] = bool) -> Iterator[Text]:
        """The texts of these files. A piece of a large file that fails `may_match` is dropped before masking."""
        for info in files:
            if info.skip in _NO_TEXT:
                continue
            cached = self._cache.get(info.path)
            if cached and cached.stamp == info.sha256:
                yield cached.text
                continue
            try:
                yield from self._read(info, cached, may_match)
            except OSError as error:
                self.unsearched[info.path] = (
                    "not on disk" if isinstance(error, FileNotFoundError) else "unreadable"
                )

    def load(self, files: Iterable[FileInfo]) -> tuple[int, int]:
        """Caches the files in order until the cache is full. Returns the number of cached files and their size."""
        for text in self.of(info for info in files if info.size <= LARGEST_KEPT):
            if text.path not in self._cache:
                break
        sizes = [len(entry.text.data) for entry in list(self._cache.values())]
        return len(sizes), sum(sizes)

    def _location(self, path: str) -> str:
        folder = path.rpartition("/")[0]
        if folder not in self._is_real_folder:
            self._is_real_folder[folder] = worktree.location(self._root, path) is not None
        if not self._is_real_folder[folder]:
            raise FileNotFoundError
        return f"{self._root}/{paths.to_os(path)}"

    def _read(
        self, info: FileInfo, cached: _Entry | None, may_match: Callable[[str], bool]
    ) -> Iterator[Text]:
        location = self._location(info.path)
        details = os.lstat(location)
        stamp = (details.st_mtime_ns, details.st_ctime_ns, details.st_size, details.st_ino)
        if not stat.S_ISREG(details.st_mode):
            return
        if cached and cached.stamp == stamp:
            yield cached.text
        elif details.st_size > LARGEST_KEPT:
            yield from _pieces(info.path, Path(location), self._encodings, may_match, self._workspace.secrets)
        else:
            with open(location, "rb") as file:  # noqa: PTH123 (pathlib would double the time of a first search)
                data = file.read()
            try:
                source = source_of(info.path, data, info, self._encodings, lambda: self._workspace.secrets)
            except CadreError:
                entry = _Entry(stamp, Text(info.path, b""))
            else:
                version = info.sha256 if source.sha256 == info.sha256 else stamp
                entry = _Entry(version, Text(info.path, source.text.encode("utf-8", "replace")))
            _memory.keep(self._cache, entry)
            yield entry.text


def _pieces(
    path: str,
    location: Path,
    encodings: tuple[str, ...],
    may_match: Callable[[str], bool],
    secrets: Collection[str],
) -> Iterator[Text]:
    with location.open("rb") as binary:
        decoded = decode(binary.read(_ENCODING_SAMPLE), encodings)
    if decoded is None:
        return
    # A sample in plain ASCII says nothing about the rest of the file, so UTF-8 is assumed.
    is_plain = decoded.text.isascii() and not decoded.encoding.lower().startswith("utf")
    encoding = "utf-8" if is_plain else decoded.encoding
    with location.open(encoding=encoding, errors="replace", newline="\n") as file:
        line, overlap = 1, ""
        while new := file.read(_PIECE):
            tail = file.readline(_PIECE)
            piece = (overlap + new + tail).replace("\r\n", "\n")
            ends_mid_line = len(tail) == _PIECE and not tail.endswith("\n")
            if may_match(piece):
                # A secret that is split at either end cannot be recognised, so the ends are dropped.
                start, end = _MARGIN if overlap else 0, -_MARGIN if ends_mid_line else None
                text = mask(piece, text_kind_of(path), secrets)[start:end]
                yield Text(path, text.encode("utf-8", "replace"), line)
            line += piece.count("\n")
            overlap = piece[-4 * _MARGIN :] if ends_mid_line else ""
