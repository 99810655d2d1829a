"""Keeping the index's window of recent commits equal to HEAD's."""

from collections import defaultdict
from typing import NamedTuple

from cadre.base.model import Churn, Commit
from cadre.base.secrets.masking import mask
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import STOP_TERMS, terms
from cadre.git import log
from cadre.git.repo import Repo
from cadre.store.history import History

WINDOW = 5_000
_SWEEPING = 25
"""A commit that touches more files than this says nothing about any one of them."""
_HALF_LIFE = 400
_MESSAGE_CHARACTERS = 600


class Window(NamedTuple):
    ids: list[str]
    new: list[tuple[Commit, list[str]]]
    """Each commit as it is stored, with the terms of its message."""


def _prepared(commit: Commit) -> tuple[Commit, list[str]]:
    message = mask(commit.message)[:_MESSAGE_CHARACTERS]
    subject = one_line(message.partition("\n")[0])
    paths = commit.paths if len(commit.paths) <= _SWEEPING else ()
    return commit._replace(message=subject, paths=paths), [
        term for term in terms(message) if term not in STOP_TERMS
    ]


def read_window(repo: Repo, head: str, known: set[str]) -> Window:
    """The index is not touched here, so this can run beside the parsing."""
    ids = log.recent_ids(repo, head, WINDOW) if head else []
    new = log.commits(repo, [commit for commit in ids if commit not in known])
    return Window(ids, list(map(_prepared, new)))


def write_window(history: History, window: Window) -> None:
    history.remove(history.hashes() - set(window.ids))
    for commit, words in window.new:
        history.add(commit, words)
    age_of = {commit: age for age, commit in enumerate(window.ids)}
    ages = defaultdict(list)
    for commit_id, path in history.changes():
        ages[path].append(age_of[commit_id])
    history.set_churn({path: _churn(sorted(its_ages)) for path, its_ages in ages.items()})


def _churn(ages: list[int]) -> Churn:
    return Churn(len(ages), sum(0.5 ** (age / _HALF_LIFE) for age in ages), ages[0])
