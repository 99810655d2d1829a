"""Indexing uncommitted files, in a small index of their own that is keyed by content hash."""

import hashlib
from collections.abc import Callable, Collection, Mapping

from cadre.base.config import Settings
from cadre.base.model import Analysis, FileInfo, Fingerprint, Skip
from cadre.git.repo import Repo
from cadre.store.index import Index, Marker
from cadre.store.index_writer import IndexWriter
from cadre.syntax.roles import skip_unread

MOST_FILES = 1_000
MOST_BYTES = 20 << 20
_WAIT_SECONDS = 2.0


def _plan(on_disk: Mapping[str, Fingerprint], settings: Settings) -> dict[str, FileInfo]:
    planned = {}
    files = total_size = 0
    for path, (sha256, size, skip) in on_disk.items():
        skip = skip or skip_unread(path, size, settings) or ""
        if not skip:
            files, total_size = files + 1, total_size + size
            if files > MOST_FILES or total_size > MOST_BYTES or not sha256:
                skip = Skip.UNCOMMITTED
        planned[path] = FileInfo(path, f"{sha256}{skip}", sha256, size, skip=skip)
    return planned


def sync_drafts(
    repo: Repo,
    settings: Settings,
    drafts: Index,
    base: Marker,
    on_disk: Mapping[str, Fingerprint],
    all_paths: Callable[[], Collection[str]],
    read: Callable[[str], bytes | None],
    secrets: Callable[[], Collection[str]],
) -> None:
    """Makes `drafts` hold exactly the files of `on_disk`. If there are too many, the earlier ones are indexed."""
    planned = _plan(on_disk, settings)
    wanted = Marker(base.format, base.generation)
    writer = IndexWriter(drafts.db)

    def outdated() -> set[str]:
        stored = {path: blob for path, (blob, _) in writer.stored().items()}
        current = {path: info.blob for path, info in planned.items()}
        return {path for path, _ in stored.items() ^ current.items()}

    if drafts.marker()._replace(generation="") == wanted and not outdated():
        return
    from cadre.capture.adding import analyse_files, link_imports
    from cadre.capture.analysis import Job

    drafts.prepare_for_writing()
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
        for analysis in analyse_files(repo, settings, jobs, secrets() if jobs else ()):
            writer.add(analysis)
        link_imports(writer, all_paths(), planned, read)
        writer.finish(wanted)
    drafts.db.truncate_wal()
