"""Past commits as test cases: the message is the task, and the lines that changed are the right answer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from cadre.base.config import Settings
from cadre.base.model import Commit, Parsed, Role
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.git import log, objects
from cadre.git.diff import hunks
from cadre.git.repo import GitError, Repo
from cadre.syntax.languages import language_of
from cadre.syntax.roles import role_of, skip_unread

COMMITS_SEARCHED = 2_000
MAX_SOURCE_FILES = 3
MIN_MESSAGE_WORDS = 3
_MAX_QUERY_LENGTH = 10_000


class Case(NamedTuple):
    base: str
    """The commit at which the task is asked."""
    query: str
    edits: Mapping[str, Sequence[Sequence[int]]]
    """For each file, the line ranges `(first, last)` that changed. An insertion counts as the line before it."""


def _lines_at(repo: Repo, settings: Settings, commit: str, path: str) -> list[str] | None:
    with suppress(GitError):
        data = objects.read_blob(repo, f"{commit}:{paths.to_os(path)}")
        if not skip_unread(path, len(data), settings) and (decoded := decode(data, settings.encodings)):
            return split_lines(unix_newlines(decoded.text))
    return None


def _case_from_commit(repo: Repo, settings: Settings, commit: Commit) -> Case | None:
    sources = [path for path in commit.paths if role_of(path, Parsed(language_of(path, ""))) == Role.SOURCE]
    if not 0 < len(sources) <= MAX_SOURCE_FILES or len(commit.message.split()) < MIN_MESSAGE_WORDS:
        return None
    edits: dict[str, list[tuple[int, int]]] = {}
    for path in sources:
        old, new = (_lines_at(repo, settings, revision, path) for revision in (f"{commit.id}^", commit.id))
        if old and new is not None:
            for hunk in hunks(old, new):
                first = max(hunk.removed.start, 1)
                edits.setdefault(path, []).append((first, max(hunk.removed.stop - 1, first)))
    base = repo.find_commit(f"{commit.id}^")
    return Case(base, commit.message[:_MAX_QUERY_LENGTH], edits) if base and edits else None


def recent_cases(repo: Repo, settings: Settings) -> Iterator[Case]:
    """Yield a case for each recent commit that can be replayed, newest first."""
    head = repo.head()
    for commit in log.commits(repo, log.recent_ids(repo, head, COMMITS_SEARCHED) if head else []):
        if case := _case_from_commit(repo, settings, commit):
            yield case
