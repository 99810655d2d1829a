"""Bringing the index to a commit. Hook, query and repair all come here, so no git operation is a special case."""

import zlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from cadre.capture.analysis import Job
from cadre.capture.files import analyses, link_imports, skip_unread
from cadre.capture.history import read_window, write_window
from cadre.capture.version import index_format
from cadre.config import Settings
from cadre.git import objects
from cadre.git.objects import TreeEntry
from cadre.git.repo import Repo
from cadre.model import Analysis, FileInfo, Progress, Skip
from cadre.store.history import History
from cadre.store.index import Index, Marker
from cadre.store.index_writer import IndexWriter

_NOT_FILES = {objects.SYMLINK_MODE: Skip.SYMLINK, objects.SUBMODULE_MODE: Skip.SUBMODULE}
_WORTH_RETRYING = (Skip.MISSING_BLOB, Skip.UNREADABLE)


class Captured(NamedTuple):
    updated: int = 0
    removed: int = 0
    rebuilt: bool = False


def _checksum(names: Iterable[str]) -> str:
    return f"{zlib.crc32(' '.join(sorted(names)).encode()):x}"


def wanted_marker(repo: Repo, settings: Settings, commit: str | None) -> Marker:
    # A shallow clone can be deepened, and a partial one can download blobs, while HEAD stays where it is.
    extent = f"{_checksum(repo.shallow_boundary())} {_checksum(repo.promised_packs())}"
    return Marker(index_format(settings), commit or "", extent)


def is_current(index: Index, wanted: Marker) -> bool:
    return index.marker()._replace(generation="") == wanted


def _is_stored(entry: TreeEntry, stored: tuple[str, str] | None) -> bool:
    if stored is None or stored[0] != entry.blob or stored[1] in _WORTH_RETRYING:
        return False
    # A file can become a symlink and keep its blob.
    return stored[1] == _NOT_FILES[entry.mode] if entry.mode in _NOT_FILES else stored[1] != Skip.SYMLINK


def _add_files(
    repo: Repo,
    settings: Settings,
    writer: IndexWriter,
    entries: Mapping[str, TreeEntry],
    sizes: Mapping[str, int],
    progress: Progress,
    count_tokens: bool,
) -> None:
    jobs = []
    for path, (mode, blob) in entries.items():
        size = 0 if mode in _NOT_FILES else sizes.get(blob, 0)
        skip = _NOT_FILES.get(mode) or skip_unread(path, size, settings)
        if skip or blob not in sizes:
            writer.add(Analysis(FileInfo(path, blob, size=size, skip=skip or Skip.MISSING_BLOB)))
        else:
            jobs.append(Job(path, blob, count_tokens=count_tokens))
    for done, analysis in enumerate(analyses(repo, settings, jobs), 1):
        writer.add(analysis)
        progress("Capturing", done, len(jobs))


def _update_files(
    repo: Repo, settings: Settings, writer: IndexWriter, commit: str, progress: Progress, count_tokens: bool
) -> Captured:
    from cadre.syntax.imports.resolver import affects_resolution

    tree = objects.tree(repo, commit) if commit else {}
    stored = writer.stored()
    changed = {path: entry for path, entry in tree.items() if not _is_stored(entry, stored.get(path))}
    blobs = {entry.blob for entry in changed.values() if entry.mode not in _NOT_FILES}
    sizes = objects.blob_sizes(repo, commit, blobs) if blobs else {}
    changed = {
        path: entry
        for path, entry in changed.items()
        if entry.blob in sizes or stored.get(path) != (entry.blob, Skip.MISSING_BLOB)
    }
    gone = stored.keys() - tree.keys()
    writer.remove(gone | changed.keys())
    _add_files(repo, settings, writer, changed, sizes, progress, count_tokens)
    if changed or gone:
        now = writer.stored()
        moved = stored.keys() != tree.keys() or any(map(affects_resolution, changed))

        def read(path: str) -> bytes | None:
            return None if path not in now or now[path][1] else objects.read_blob(repo, now[path][0])

        link_imports(writer, tree, tree if moved else changed, read)
    return Captured(len(changed), len(gone))


def capture(
    repo: Repo,
    settings: Settings,
    index: Index,
    progress: Progress,
    wait: float,
    full: bool = False,
    count_tokens: bool = True,
) -> Captured:
    """Capture HEAD. Raises `BusyError` if another capture runs for more than `wait` seconds."""
    index.db.use_wal()
    index.db.run("PRAGMA synchronous = NORMAL")
    index.db.run("PRAGMA cache_size = -16000")
    with index.db.writing(wait), ThreadPoolExecutor(1) as beside:
        # HEAD is read under the lock, so a capture that waited never takes the index back in time.
        wanted = wanted_marker(repo, settings, repo.head())
        if is_current(index, wanted) and not full:
            return Captured()
        before = index.marker()
        writer, history = IndexWriter(index.db), History(index.db)
        rebuilt = full or before.format != wanted.format
        if rebuilt:
            writer.reset()
        if before.shallow.split()[:1] != wanted.shallow.split()[:1] or not wanted.commit:
            history.remove(history.hashes())
        window = beside.submit(read_window, repo, wanted.commit, history.hashes())
        captured = _update_files(repo, settings, writer, wanted.commit, progress, count_tokens)
        write_window(history, window.result())
        writer.finish(wanted)
    return captured._replace(rebuilt=rebuilt)
