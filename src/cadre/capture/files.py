"""Adding files to an index: which are skipped unread, and how the rest reach the workers."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial

from cadre import workers
from cadre.capture.analysis import Job, analyse
from cadre.capture.roles import skip_by_name
from cadre.config import Settings
from cadre.errors import CadreError
from cadre.git.repo import Repo
from cadre.model import Analysis, FileInfo, Skip
from cadre.store.index_writer import IndexWriter
from cadre.text.decoding import decode
from cadre.text.globs import gitignore_matcher
from cadre.text.secrets import is_secret_path

_FILES_PER_WORKER = 100
_MOST_WORKERS = 8


@cache
def _exclusion(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    try:
        return gitignore_matcher(patterns)
    except ValueError as error:
        raise CadreError(f"Bad setting exclude: {error}. Correct or remove it.") from error


def skip_unread(path: str, size: int, settings: Settings) -> Skip | None:
    if is_secret_path(path):
        return Skip.SECRET
    if settings.exclude and _exclusion(settings.exclude)(path):
        return Skip.EXCLUDED
    if size > settings.max_file_bytes:
        return Skip.TOO_LARGE
    return skip_by_name(path)


def analyses(repo: Repo, settings: Settings, jobs: Sequence[Job]) -> Iterator[Analysis]:
    """A file that brings its grammar down is tried again as plain text."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(cores, _MOST_WORKERS, 1 + len(jobs) // _FILES_PER_WORKER)
    again = []
    for job, result in workers.each(partial(analyse, repo, settings.encodings), jobs, processes):
        if not isinstance(result, workers.Crash):
            yield result
        elif job.problem:
            yield Analysis(FileInfo(job.path, job.blob, skip=Skip.UNREADABLE, problem=result.reason))
        else:
            again.append(job._replace(problem=result.reason))
    if again:
        yield from analyses(repo, settings, again)


def link_imports(
    writer: IndexWriter,
    paths: Collection[str],
    importers: Collection[str],
    read: Callable[[str], bytes | None],
) -> None:
    """Resolve the imports of `importers` among `paths`."""
    from cadre.syntax.imports.resolver import Resolver

    def read_text(path: str) -> str | None:
        decoded = decode(read(path) or b"")
        return decoded.text if decoded else None

    resolver = Resolver(sorted(paths), read_text)
    edges = (
        (importer, target)
        for importer, language, imported in writer.imports(importers)
        for target in resolver.resolve(importer, language, imported)
        if target != importer
    )
    writer.set_edges(importers, edges)
