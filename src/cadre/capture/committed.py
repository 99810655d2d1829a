"""Bringing the index to HEAD. Hooks, queries and repairs all use this, so no git operation is a special case."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from cadre.base.config import Settings
from cadre.base.model import Analysis, FileInfo, Progress, Role, Skip
from cadre.base.text.terms import terms
from cadre.capture.adding import analyse_files, link_imports
from cadre.capture.analysis import Job
from cadre.capture.history import mask_stored_messages, read_window, write_window
from cadre.capture.secrets import masked_values, values_in_hidden_files, values_in_secret_files
from cadre.capture.version import Captured, checksum_of, is_current, wanted_marker
from cadre.git import listing, objects
from cadre.git.objects import SKIP_BY_MODE, TreeEntry
from cadre.git.repo import Repo
from cadre.store.history import History
from cadre.store.index import Index
from cadre.store.index_writer import IndexWriter
from cadre.syntax.roles import can_wait, skip_unread

_WORTH_RETRYING = (Skip.MISSING_BLOB, Skip.UNREADABLE, Skip.PENDING)
LEAST_DEFERRED_BYTES = 6 << 20
"""Fewer bytes than this take only a few seconds to index, so they are never deferred."""


def _is_stored(entry: TreeEntry, stored: tuple[str, str] | None) -> bool:
    blob, skip = stored or ("", "")
    if blob != entry.blob or skip in _WORTH_RETRYING:
        return False
    # A file can become a symlink and keep its blob.
    return skip == SKIP_BY_MODE[entry.mode] if entry.mode in SKIP_BY_MODE else skip != Skip.SYMLINK


def _add_skipped_files(
    settings: Settings, writer: IndexWriter, entries: Mapping[str, TreeEntry], sizes: Mapping[str, int]
) -> list[Job]:
    """Adds the files that are skipped without being read, and returns a job for each of the others."""
    jobs = []
    for path, (mode, blob) in entries.items():
        size = 0 if mode in SKIP_BY_MODE else sizes.get(blob, 0)
        skip = SKIP_BY_MODE.get(mode) or skip_unread(path, size, settings)
        if skip or blob not in sizes:
            writer.add(Analysis(FileInfo(path, blob, size=size, skip=skip or Skip.MISSING_BLOB)))
        else:
            jobs.append(Job(path, blob))
    return jobs


def _analyse_deferrable_last(
    repo: Repo, settings: Settings, jobs: list[Job], secrets: set[str], deferrable: set[str]
) -> Iterator[Analysis]:
    """Nothing is deferred in a repository that has ADRs, because decisions are checked against every file."""
    may_defer = True
    urgent_jobs = [job for job in jobs if job.path not in deferrable]
    for analysis in analyse_files(repo, settings, urgent_jobs, secrets):
        may_defer = may_defer and analysis.info.role is not Role.ADR
        yield analysis
    deferrable_jobs = [job._replace(may_defer=may_defer) for job in jobs if job.path in deferrable]
    yield from analyse_files(repo, settings, deferrable_jobs, secrets)


def _paths_to_defer(jobs: list[Job], sizes: Mapping[str, int]) -> set[str]:
    deferrable = {job.path: sizes[job.blob] for job in jobs if can_wait(job.path)}
    return set(deferrable) if sum(deferrable.values()) >= LEAST_DEFERRED_BYTES else set()


def _mask_repeated_secrets(
    repo: Repo, settings: Settings, writer: IndexWriter, secrets_used: set[str], secrets: set[str]
) -> set[str]:
    """If the set of secrets has changed, re-analyses the files that it affects. Returns their paths."""
    old_checksum = writer.secrets_checksum()
    writer.set_secrets_checksum(checksum_of(secrets))
    if secrets == secrets_used and old_checksum == checksum_of(secrets):
        return set()
    files = {info.path: info for info in writer.files()}
    read = objects.blob_reader(repo)
    exposed = {
        path
        for value in secrets
        for path in writer.files_containing(terms(value))
        if value in read(files[path].blob).decode(files[path].encoding, "replace")
    }
    outdated = exposed | {path for path, info in files.items() if info.masks and old_checksum}
    writer.remove(outdated)
    jobs = [Job(path, files[path].blob) for path in sorted(outdated)]
    for analysis in analyse_files(repo, settings, jobs, secrets):
        writer.add(analysis)
    if exposed:
        writer.purge_removed_terms()
    return outdated


def _update_files(
    repo: Repo, settings: Settings, writer: IndexWriter, commit: str, progress: Progress, may_defer: bool
) -> tuple[Captured, set[str]]:
    """Brings the indexed files to a commit. Returns the counts, and the secret values known afterwards."""
    from cadre.syntax.imports.repository_paths import is_manifest

    tree = objects.tree(repo, commit) if commit else {}
    stored = writer.stored()
    changed = {path: entry for path, entry in tree.items() if not _is_stored(entry, stored.get(path))}
    blobs = {entry.blob for entry in changed.values() if entry.mode not in SKIP_BY_MODE}
    sizes = objects.blob_sizes(repo, commit, blobs) if blobs else {}
    changed = {
        path: entry
        for path, entry in changed.items()
        if entry.blob in sizes or stored.get(path) != (entry.blob, Skip.MISSING_BLOB)
    }
    gone = stored.keys() - tree.keys()
    writer.remove(gone | changed.keys())
    jobs = _add_skipped_files(settings, writer, changed, sizes)
    deferrable = _paths_to_defer(jobs, sizes) if may_defer else set()
    withheld = values_in_secret_files(repo, listing.untracked_files(repo))
    withheld |= values_in_hidden_files(repo, writer.files_with_secrets())
    secrets_used = withheld | masked_values(repo, writer.files_with_secrets())
    pending = 0
    analyses = _analyse_deferrable_last(repo, settings, jobs, secrets_used, deferrable)
    for done, analysis in enumerate(analyses, 1):
        writer.add(analysis)
        pending += analysis.info.skip == Skip.PENDING
        progress("Capturing", done, len(jobs))
    secrets = withheld | masked_values(repo, writer.files_with_secrets())
    masked_again = _mask_repeated_secrets(repo, settings, writer, secrets_used, secrets)
    changed |= {path: tree[path] for path in masked_again}
    if changed or gone:
        indexed = writer.stored()
        relink_all = stored.keys() != tree.keys() or any(map(is_manifest, changed))

        def read(path: str) -> bytes | None:
            blob, skip = indexed.get(path, ("", ""))
            return objects.read_blob(repo, blob) if blob and not skip else None

        link_imports(writer, tree, tree if relink_all else changed, read)
    return Captured(len(changed), len(gone), pending=pending), secrets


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

    With `may_defer`, the first capture of a large repository leaves tests and translations to the next one.
    """
    index.prepare_for_writing()
    index.db.run("PRAGMA cache_size = -16000")
    with index.db.writing(wait), ThreadPoolExecutor(1) as pool:
        # HEAD is read under the lock, so a capture that waited never takes the index back in time.
        wanted = wanted_marker(repo, settings, repo.head())
        if is_current(index, wanted, may_defer) and not full:
            return Captured()
        current = index.marker()
        writer, history = IndexWriter(index.db), History(index.db)
        rebuilt = full or current.format != wanted.format
        if rebuilt:
            writer.reset()
        if current.shallow.split()[:1] != wanted.shallow.split()[:1] or not wanted.commit:
            history.remove(history.hashes())
        window = pool.submit(read_window, repo, wanted.commit, history.hashes())
        secrets_before = writer.secrets_checksum()
        captured, secrets = _update_files(
            repo, settings, writer, wanted.commit, progress, may_defer and rebuilt
        )
        if secrets_before not in ("", checksum_of(secrets)):
            mask_stored_messages(repo, history, secrets)
        write_window(history, window.result(), secrets)
        writer.finish(wanted._replace(pending=str(captured.pending or "")))
    index.db.truncate_wal()
    return captured._replace(rebuilt=rebuilt)
