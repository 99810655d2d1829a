"""The steps that committed and uncommitted files share: analysing them in workers, and resolving their imports."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from cadre.base import workers
from cadre.base.config import Settings
from cadre.base.model import Analysis, FileInfo, Skip
from cadre.base.text.decoding import decode
from cadre.capture.analysis import Job, analyse
from cadre.git.repo import Repo
from cadre.store.index_writer import IndexWriter

_FILES_PER_WORKER = 100
_MOST_WORKERS = 8


def analyse_files(
    repo: Repo, settings: Settings, jobs: Sequence[Job], secrets: Collection[str]
) -> Iterator[Analysis]:
    """A file that crashes its worker is retried, as the worker may have been killed, then indexed as plain text."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(cores, _MOST_WORKERS, 1 + len(jobs) // _FILES_PER_WORKER)
    retries = []
    analyse_job = partial(analyse, repo, settings.encodings, secrets)
    for job, result in workers.map_unordered(analyse_job, jobs, processes):
        if not isinstance(result, workers.Crash):
            yield result
        elif job.problem:
            yield Analysis(FileInfo(job.path, job.blob, skip=Skip.UNREADABLE, problem=result.reason))
        elif job.failed_once:
            retries.append(job._replace(problem=result.reason))
        else:
            retries.append(job._replace(failed_once=True))
    if retries:
        yield from analyse_files(repo, settings, retries, secrets)


def link_imports(
    writer: IndexWriter,
    paths: Collection[str],
    importers: Collection[str],
    read: Callable[[str], bytes | None],
) -> None:
    """Resolves the imports of `importers` to files among `paths`, and stores them as edges."""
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
