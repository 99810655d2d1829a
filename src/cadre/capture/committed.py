"""Bringing the index to a commit. Hook, query and repair all come here, so no git operation is a special case."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from cadre.base.config import Settings
from cadre.base.model import Analysis, FileInfo, Progress, Role, Skip
from cadre.base.text.terms import terms
from cadre.capture.adding import analyses, link_imports
from cadre.capture.analysis import Job
from cadre.capture.history import mask_stored_messages, read_window, write_window
from cadre.capture.secrets import masked_values, values_in_hidden_files, values_in_secret_files
from cadre.capture.version import Captured, checksum_of, is_current, wanted_marker
from cadre.git import listing, objects
from cadre.git.objects import TreeEntry
from cadre.git.repo import Repo
from cadre.store.history import History
from cadre.store.index import Index
from cadre.store.index_writer import IndexWriter
from cadre.syntax.roles import can_wait, skip_unread

_NOT_FILES = {objects.SYMLINK_MODE: Skip.SYMLINK, objects.SUBMODULE_MODE: Skip.SUBMODULE}
_WORTH_RETRYING = (Skip.MISSING_BLOB, Skip.UNREADABLE, Skip.PENDING)
WORTH_DEFERRING = 6 << 20
"""Fewer bytes than this take only a few seconds, so no answer goes without them."""


def _is_stored(entry: TreeEntry, stored: tuple[str, str] | None) -> bool:
    if stored is None or stored[0] != entry.blob or stored[1] in _WORTH_RETRYING:
        return False
    # A file can become a symlink and keep its blob.
    return stored[1] == _NOT_FILES[entry.mode] if entry.mode in _NOT_FILES else stored[1] != Skip.SYMLINK


def _add_unread(
    settings: Settings, writer: IndexWriter, entries: Mapping[str, TreeEntry], sizes: Mapping[str, int]
) -> list[Job]:
    """Adds the files that are skipped without being read, and returns the others."""
    jobs = []
    for path, (mode, blob) in entries.items():
        size = 0 if mode in _NOT_FILES else sizes.get(blob, 0)
        skip = _NOT_FILES.get(mode) or skip_unread(path, size, settings)
        if skip or blob not in sizes:
            writer.add(Analysis(FileInfo(path, blob, size=size, skip=skip or Skip.MISSING_BLOB)))
        else:
            jobs.append(Job(path, blob))
    return jobs


def _analysed(
    repo: Repo, settings: Settings, jobs: list[Job], known: set[str], waiting: set[str]
) -> Iterator[Analysis]:
    """Decisions are judged against every file, so nothing waits in a repository that has records of them."""
    may_wait = True
    for analysis in analyses(repo, settings, [job for job in jobs if job.path not in waiting], known):
        may_wait = may_wait and analysis.info.role is not Role.ADR
        yield analysis
    last = [job._replace(may_wait=may_wait) for job in jobs if job.path in waiting]
    yield from analyses(repo, settings, last, known)


def _worth_deferring(jobs: list[Job], sizes: Mapping[str, int]) -> set[str]:
    waiting = {job.path: sizes[job.blob] for job in jobs if can_wait(job.path)}
    return set(waiting) if sum(waiting.values()) >= WORTH_DEFERRING else set()


def _mask_repeats(
    repo: Repo, settings: Settings, writer: IndexWriter, used: set[str], known: set[str]
) -> set[str]:
    """When the known secrets have changed, analyse again the files that repeat one. Returns their paths."""
    before = writer.secrets_checksum()
    writer.set_secrets_checksum(checksum_of(known))
    if known == used and before == checksum_of(known):
        return set()
    files = {info.path: info for info in writer.files()}
    read = objects.blob_reader(repo)
    exposed = {
        path
        for value in known
        for path in writer.holding(terms(value))
        if value in read(files[path].blob).decode(files[path].encoding, "replace")
    }
    again = exposed | {path for path, info in files.items() if info.masks and before}
    writer.remove(again)
    jobs = [Job(path, files[path].blob) for path in sorted(again)]
    for analysis in analyses(repo, settings, jobs, known):
        writer.add(analysis)
    if exposed:
        writer.forget_removed_terms()
    return again


def _update_files(
    repo: Repo, settings: Settings, writer: IndexWriter, commit: str, progress: Progress, may_defer: bool
) -> tuple[Captured, set[str]]:
    """Also returns the secret values that are known afterwards."""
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
    jobs = _add_unread(settings, writer, changed, sizes)
    waiting = _worth_deferring(jobs, sizes) if may_defer else set()
    withheld = values_in_secret_files(repo, listing.untracked_files(repo))
    withheld |= values_in_hidden_files(repo, writer.files_with_secrets())
    used = withheld | masked_values(repo, writer.files_with_secrets())
    pending = 0
    for done, analysis in enumerate(_analysed(repo, settings, jobs, used, waiting), 1):
        writer.add(analysis)
        pending += analysis.info.skip == Skip.PENDING
        progress("Capturing", done, len(jobs))
    known = withheld | masked_values(repo, writer.files_with_secrets())
    changed |= {path: tree[path] for path in _mask_repeats(repo, settings, writer, used, known)}
    if changed or gone:
        now = writer.stored()
        moved = stored.keys() != tree.keys() or any(map(affects_resolution, changed))

        def read(path: str) -> bytes | None:
            return None if path not in now or now[path][1] else objects.read_blob(repo, now[path][0])

        link_imports(writer, tree, tree if moved else changed, read)
    return Captured(len(changed), len(gone), pending=pending), known


def capture(
    repo: Repo,
    settings: Settings,
    index: Index,
    progress: Progress,
    wait: float,
    full: bool = False,
    may_defer: bool = False,
) -> Captured:
    """Capture HEAD. Raises `BusyError` if another capture runs for more than `wait` seconds.

    With `may_defer`, the first capture of a large repository leaves its tests and translations for the next.
    """
    index.db.use_wal()
    index.db.run("PRAGMA synchronous = NORMAL")
    # A file may be removed because the user has hidden it.
    index.db.run("PRAGMA secure_delete = ON")
    index.db.run("PRAGMA cache_size = -16000")
    with index.db.writing(wait), ThreadPoolExecutor(1) as beside:
        # HEAD is read under the lock, so a capture that waited never takes the index back in time.
        wanted = wanted_marker(repo, settings, repo.head())
        if is_current(index, wanted, may_defer) and not full:
            return Captured()
        before = index.marker()
        writer, history = IndexWriter(index.db), History(index.db)
        rebuilt = full or before.format != wanted.format
        if rebuilt:
            writer.reset()
        if before.shallow.split()[:1] != wanted.shallow.split()[:1] or not wanted.commit:
            history.remove(history.hashes())
        window = beside.submit(read_window, repo, wanted.commit, history.hashes())
        secrets_before = writer.secrets_checksum()
        captured, known = _update_files(
            repo, settings, writer, wanted.commit, progress, may_defer and rebuilt
        )
        if secrets_before not in ("", checksum_of(known)):
            mask_stored_messages(repo, history, known)
        write_window(history, window.result(), known)
        writer.finish(wanted._replace(pending=str(captured.pending or "")))
    index.db.empty_log()
    return captured._replace(rebuilt=rebuilt)
