"""The text that a search runs on: masked, as UTF-8 with LF line ends, and kept in memory between calls.

Searching only what may be shown means that no count or miss can give a secret away.
"""

import os
import stat
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import FileInfo, Skip
from cadre.base.secrets.files import context_of
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.decoding import decode
from cadre.git import worktree
from cadre.graph.source import source_of
from cadre.workspace.workspace import Workspace

MOST_KEPT_BYTES = 256 << 20
LARGEST_KEPT = 2 << 20
_PIECE = 2 << 20
_SAMPLE = 64 << 10
_MARGIN = 8 << 10
"""More than the longest query or secret. Pieces of one long line overlap by a few of these."""
_NO_TEXT = frozenset({Skip.BINARY, Skip.SECRET, Skip.SUBMODULE, Skip.SYMLINK, Skip.EXCLUDED})


class Text(NamedTuple):
    """A file, or a piece of a large one."""

    path: str
    data: bytes
    first_line: int = 1


class _Kept(NamedTuple):
    stamp: object
    """The SHA-256 that the index has for these bytes; for others, what `stat` said before they were read."""
    text: Text


class _Memory:
    def __init__(self) -> None:
        self.by_root: dict[Path, dict[str, _Kept]] = {}
        self._size = 0
        self._lock = threading.Lock()

    def keep(self, kept: dict[str, _Kept], entry: _Kept) -> None:
        """Once full, it keeps what it has: every search reads all files, so evicting would gain nothing."""
        with self._lock:
            old = kept.pop(entry.text.path, None)
            self._size -= len(old.text.data) if old else 0
            if self._size + len(entry.text.data) <= MOST_KEPT_BYTES:
                kept[entry.text.path] = entry
                self._size += len(entry.text.data)


_memory = _Memory()


class Texts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = workspace.repo.root
        self._encodings = workspace.settings.encodings
        self._kept = _memory.by_root.setdefault(self._root, {})
        self._folders: dict[str, bool] = {}
        self.unsearched: dict[str, str] = {}
        """Why, by path."""

    def of(self, files: Iterable[FileInfo], promising: Callable[[str], bool] = bool) -> Iterator[Text]:
        """A piece of a large file that is not `promising` is dropped before the work of masking it."""
        for info in files:
            if info.skip in _NO_TEXT:
                continue
            kept = self._kept.get(info.path)
            if kept and kept.stamp == info.sha256:
                yield kept.text
                continue
            try:
                yield from self._read(info, kept, promising)
            except OSError as error:
                self.unsearched[info.path] = (
                    "not on disk" if isinstance(error, FileNotFoundError) else "unreadable"
                )

    def load(self, files: Iterable[FileInfo]) -> tuple[int, int]:
        """Fill the memory in this order. Returns how many files it then holds, and their size."""
        for text in self.of(info for info in files if info.size <= LARGEST_KEPT):
            if text.path not in self._kept:
                break
        sizes = [len(kept.text.data) for kept in list(self._kept.values())]
        return len(sizes), sum(sizes)

    def _location(self, path: str) -> str:
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = worktree.location(self._root, path) is not None
        if not self._folders[folder]:
            raise FileNotFoundError
        return f"{self._root}/{paths.to_os(path)}"

    def _read(self, info: FileInfo, kept: _Kept | None, promising: Callable[[str], bool]) -> Iterator[Text]:
        location = self._location(info.path)
        details = os.lstat(location)
        stamp = (details.st_mtime_ns, details.st_ctime_ns, details.st_size, details.st_ino)
        if not stat.S_ISREG(details.st_mode):
            return
        if kept and kept.stamp == stamp:
            yield kept.text
        elif details.st_size > LARGEST_KEPT:
            yield from _pieces(info.path, Path(location), self._encodings, promising, self._workspace.secrets)
        else:
            with open(location, "rb") as file:  # noqa: PTH123 (pathlib would double the time of a first search)
                data = file.read()
            try:
                source = source_of(info.path, data, info, self._encodings, lambda: self._workspace.secrets)
            except CadreError:
                entry = _Kept(stamp, Text(info.path, b""))
            else:
                stamped = info.sha256 if source.sha256 == info.sha256 else stamp
                entry = _Kept(stamped, Text(info.path, source.text.encode("utf-8", "replace")))
            _memory.keep(self._kept, entry)
            yield entry.text


def _pieces(
    path: str,
    location: Path,
    encodings: tuple[str, ...],
    promising: Callable[[str], bool],
    secrets: Collection[str],
) -> Iterator[Text]:
    with location.open("rb") as binary:
        decoded = decode(binary.read(_SAMPLE), encodings)
    if decoded is None:
        return
    # A start in plain ASCII says nothing of the rest.
    encoding = (
        "utf-8"
        if decoded.text.isascii() and not decoded.encoding.lower().startswith("utf")
        else decoded.encoding
    )
    with location.open(encoding=encoding, errors="replace", newline="\n") as file:
        line, carried = 1, ""
        while new := file.read(_PIECE):
            tail = file.readline(_PIECE)
            piece = (carried + new + tail).replace("\r\n", "\n")
            unfinished = len(tail) == _PIECE and not tail.endswith("\n")
            if promising(piece):
                # A secret that is split at either end cannot be recognised, so the ends are dropped.
                text = mask(piece, context_of(path), secrets)[
                    _MARGIN if carried else 0 : -_MARGIN if unfinished else None
                ]
                yield Text(path, text.encode("utf-8", "replace"), line)
            line += piece.count("\n")
            carried = piece[-4 * _MARGIN :] if unfinished else ""
