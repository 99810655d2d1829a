"""Recording in `memo.db` what each commit seems to have removed. A commit is read only once."""

import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

from cadre.base.model import Parsed, Role
from cadre.drift.docs.declarations import seemingly_declared
from cadre.drift.mentions import PATH, SYMBOL
from cadre.drift.past import Past
from cadre.git import log, removals
from cadre.git.repo import GitError, Repo
from cadre.graph.checkout import Checkout
from cadre.store.memo import Removal
from cadre.syntax.languages import LANGUAGES, is_code, language_of
from cadre.syntax.manifests import TASK_FILES, task_kind
from cadre.syntax.roles import role_of

FOLDER = "folder"
RECENT_COMMITS = 200
_CHUNK = 800
_READERS = 3
_LACKS_FILES = "This clone lacks the files of earlier commits, so removed symbols and tasks may be missed."
_CODE_FILES = [f"*{name}" for row in LANGUAGES.values() if row.code for name in row.files.split()]


@lru_cache(maxsize=10_000)
def code_role(path: str) -> Role:
    """The role of a file that may be gone, by its path alone."""
    return role_of(path, Parsed(language_of(path)))


def _path_removals(path: str, commit: str, when: int) -> Iterator[Removal]:
    """A removal for the file, and one for each folder above it, as deleting a folder's last file removes the folder."""
    kind = PATH
    while path:
        parent, _, name = path.rpartition("/")
        yield Removal(name, kind, path, commit, when)
        path, kind = parent, FOLDER


def _removed_declarations(repo: Repo, commits: Sequence[str]) -> Iterator[Removal]:
    for edit in removals.edits(repo, commits, [*_CODE_FILES, *TASK_FILES]):
        if edit.removed and code_role(edit.path) != Role.VENDORED:
            kind = task_kind(edit.path) or SYMBOL
            names = seemingly_declared(kind, edit.removed)
            if names:
                names -= seemingly_declared(kind, edit.added)
            yield from (Removal(name, kind, edit.path, edit.commit, edit.time) for name in names)


def _read_removals(repo: Repo, commits: Sequence[str]) -> tuple[set[Removal], bool]:
    """What the commits removed, and whether this clone had all the files that were needed to tell."""
    removed: set[Removal] = set()
    try:
        for commit, when, path in removals.deletions(repo, commits):
            removed.update(_path_removals(path, commit, when))
        removed.update(_removed_declarations(repo, commits))
    except GitError:
        return removed, False
    return removed, True


def _scan(past: Past, commits: Sequence[str], deadline: float) -> list[str]:
    """Record the removals of the commits that were not read yet. Returns a warning for whatever stays unread."""
    waiting = past.memo.unscanned("removals", commits)
    limits: list[str] = []
    # Most of the time is git's, so several git processes run at once.
    with ThreadPoolExecutor(_READERS) as readers:
        for start in range(0, len(waiting), _READERS * _CHUNK):
            if time.monotonic() > deadline:
                done = len(commits) - len(waiting) + start
                return [
                    f"Docs were checked against {done:,} of {len(commits):,} commits. Call again for more."
                ]
            if len(waiting) > RECENT_COMMITS:
                past.checkout.progress("Reading history", start, len(waiting))
            batch = waiting[start : start + _READERS * _CHUNK]
            chunks = [batch[at : at + _CHUNK] for at in range(0, len(batch), _CHUNK)]
            results = readers.map(partial(_read_removals, past.repo), chunks)
            for chunk, (removed, is_complete) in zip(chunks, results, strict=True):
                # An incomplete chunk stays unscanned, as its missing files may yet be fetched.
                past.memo.add_scan("removals", chunk if is_complete else [], removed)
                limits = limits if is_complete else [_LACKS_FILES]
    return limits


def scan_recent(past: Past) -> None:
    """Read only the latest commits, which is as much as a query has time for."""

    def scan() -> list[str]:
        commits = log.recent_ids(past.repo, past.checkout.index.marker().commit, RECENT_COMMITS)
        return _scan(past, commits, float("inf"))

    past.memo.recall(("recent commits scanned", past.head), scan)


def scan_all(checkout: Checkout, seconds: float = float("inf")) -> list[str]:
    """Read the history, newest first, for about `seconds`. Returns a warning for each part that stays unread."""
    past, deadline = Past(checkout), time.monotonic() + seconds
    if not past.head:
        return []
    limits, done_key = list[str](), ("all commits scanned", past.head)
    if not past.memo.get(done_key):
        commits = log.recent_ids(checkout.repo, checkout.index.marker().commit, -1)
        limits = _scan(past, commits, deadline)
        past.memo.put([(done_key, not limits)])
    if checkout.repo.shallow_boundary():
        limits.append(
            "This is a shallow clone, so what was removed before its first commit is unknown. "
            "Run `git fetch --unshallow`."
        )
    return limits


def uncommitted_removals(checkout: Checkout, names: Collection[str]) -> Iterator[Removal]:
    """Removals of these names that uncommitted changes may have made, dated later than any commit."""
    now = 1 << 62
    changed = {file.path for file in checkout.drift.stale}
    for path in checkout.index.files.keys() - checkout.view.files.keys():
        yield from (removal for removal in _path_removals(path, "", now) if removal.name in names)
    for path in changed:
        if kind := task_kind(path):
            yield from (Removal(name, kind, path, "", now) for name in names)
    if changed:
        for path, name in checkout.index.definers(names):
            if path in changed and is_code(checkout.index.files[path].language):
                yield Removal(name, SYMBOL, path, "", now)
