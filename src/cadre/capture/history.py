"""Keeping the recent commits in the index equal to those of HEAD."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from cadre.base.model import Churn, Commit
from cadre.base.secrets.masking import mask
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import STOP_TERMS, terms
from cadre.git import log
from cadre.git.repo import Repo
from cadre.store.history import History

WINDOW = 5_000
_MOST_FILES_PER_COMMIT = 25
"""A commit that touches more files than this says nothing about any one of them."""
_HALF_LIFE_COMMITS = 400
_MESSAGE_CHARACTERS = 600


class Window(NamedTuple):
    ids: list[str]
    new: list[tuple[Commit, "_CommitRow"]]
    """The commits that the index lacks, each with a row that can be stored unless the message holds a known secret."""


class _CommitRow(NamedTuple):
    commit: Commit
    terms: list[str]


def _message_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in STOP_TERMS]


def _commit_row(commit: Commit, secrets: Collection[str] = ()) -> _CommitRow:
    message = mask(commit.message, known=secrets)[:_MESSAGE_CHARACTERS]
    subject = one_line(message.partition("\n")[0])
    paths = commit.paths if len(commit.paths) <= _MOST_FILES_PER_COMMIT else ()
    return _CommitRow(commit._replace(message=subject, paths=paths), _message_terms(message))


def read_window(repo: Repo, head: str, indexed: set[str]) -> Window:
    """Reads the recent commits from git. It does not touch the index, so it can run while files are parsed."""
    ids = log.recent_ids(repo, head, WINDOW) if head else []
    new = log.commits(repo, [commit for commit in ids if commit not in indexed])
    return Window(ids, [(commit, _commit_row(commit)) for commit in new])


def mask_stored_messages(repo: Repo, history: History, secrets: Collection[str]) -> None:
    """Masks stored commit messages again where they hold a value that has since become known as a secret."""
    if exposed := {
        commit for value in secrets for commit in history.commits_containing(value, _message_terms(value))
    }:
        history.remove(exposed)
        for commit in log.commits(repo, sorted(exposed)):
            history.add(*_commit_row(commit, secrets))
        history.purge_removed_terms()


def write_window(history: History, window: Window, secrets: Collection[str]) -> None:
    history.remove(history.hashes() - set(window.ids))
    all_messages = "\n".join(commit.message for commit, _ in window.new)
    mentioned = [value for value in secrets if value in all_messages]
    for commit, row in window.new:
        holds_secret = any(map(commit.message.__contains__, mentioned))
        history.add(*(_commit_row(commit, mentioned) if holds_secret else row))
    age_of = {commit: age for age, commit in enumerate(window.ids)}
    ages = defaultdict(list)
    for commit_id, path in history.changes():
        ages[path].append(age_of[commit_id])
    history.set_churn({path: _churn(sorted(file_ages)) for path, file_ages in ages.items()})


def _churn(ages: list[int]) -> Churn:
    return Churn(len(ages), sum(0.5 ** (age / _HALF_LIFE_COMMITS) for age in ages), ages[0])
