"""Indexing uncommitted files, in a small index of their own that is keyed by content hash."""

import hashlib
from collections.abc import Callable, Collection, Mapping

from cadre.base import workers
from cadre.base.config import Settings
from cadre.base.model import Analysis, FileInfo, Fingerprint, Skip
from cadre.capture.adding import analyses, link_imports
from cadre.capture.analysis import Job
from cadre.git.repo import Repo
from cadre.store.index import Index, Marker
from cadre.store.index_writer import IndexWriter
from cadre.syntax.roles import skip_unread

MOST_FILES = 1_000
MOST_BYTES = 20 << 20
_WAIT_SECONDS = 2.0


def _plan(on_disk: Mapping[str, Fingerprint], settings: Settings) -> dict[str, FileInfo]:
    planned = {}
    files = size = 0
    for path, found in on_disk.items():
        skip = found.skip or skip_unread(path, found.size, settings) or ""
        if not skip:
            files, size = files + 1, size + found.size
            skip = Skip.UNCOMMITTED if files > MOST_FILES or size > MOST_BYTES or not found.sha256 else ""
        planned[path] = FileInfo(path, f"{found.sha256}{skip}", found.sha256, found.size, skip=skip)
    return planned


def sync_drafts(
    repo: Repo,
    settings: Settings,
    drafts: Index,
    base: Marker,
    on_disk: Mapping[str, Fingerprint],
    all_paths: Callable[[], Collection[str]],
    read: Callable[[str], bytes | None],
    known: Callable[[], Collection[str]],
) -> None:
    """Make `drafts` hold exactly the files of `on_disk`. The first of them win where there are too many."""
    planned = _plan(on_disk, settings)
    wanted = Marker(base.format, base.generation)
    writer = IndexWriter(drafts.db)

    def outdated() -> set[str]:
        stored = {path: blob for path, (blob, _) in writer.stored().items()}
        return {
            path for path, _ in stored.items() ^ {path: info.blob for path, info in planned.items()}.items()
        }

    if drafts.marker()._replace(generation="") == wanted and not outdated():
        return
    drafts.db.use_wal()
    drafts.db.run("PRAGMA synchronous = NORMAL")
    drafts.db.run("PRAGMA secure_delete = ON")
    with drafts.db.writing(_WAIT_SECONDS):
        if drafts.marker().format != wanted.format:
            writer.reset()
        changed = outdated()
        writer.remove(changed)
        jobs = []
        for info in (planned[path] for path in sorted(changed & planned.keys())):
            if info.skip:
                writer.add(Analysis(info))
            else:
                # The file may have been saved again since its fingerprint was taken.
                data = read(info.path) or b""
                jobs.append(Job(info.path, hashlib.sha256(data).hexdigest(), data))
        for analysis in analyses(repo, settings, jobs, known() if jobs else ()):
            writer.add(analysis)
        link_imports(writer, all_paths(), planned, read)
        writer.finish(wanted)
    drafts.db.empty_log()


def prepare_worker() -> None:
    """For a call that is sure to parse uncommitted files."""
    workers.start_ahead(
        "cadre.capture.analysis",
        "cadre.syntax.parse",
        "cadre.syntax.endpoints",
        "cadre.graph.symbols",
        "chardet",
    )
