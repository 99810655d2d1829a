"""Keeping the index's window of recent commits equal to HEAD's."""

from collections import defaultdict
from typing import NamedTuple

from cadre.git import log
from cadre.git.repo import Repo
from cadre.model import Churn, Commit
from cadre.store.history import History
from cadre.text.quoting import one_line
from cadre.text.secrets import mask
from cadre.text.terms import STOP_TERMS, terms

WINDOW = 5_000
_SWEEPING = 25
"""A commit that touches more files than this says nothing about any one of them."""
_HALF_LIFE = 400
_MESSAGE_CHARACTERS = 600


class Window(NamedTuple):
    ids: list[str]
    new: list[Commit]


def read_window(repo: Repo, head: str, known: set[str]) -> Window:
    """Only git is asked here, so this can run beside the parsing."""
    ids = log.recent_ids(repo, head, WINDOW) if head else []
    return Window(ids, log.commits(repo, [commit for commit in ids if commit not in known]))


def write_window(history: History, window: Window) -> None:
    history.remove(history.hashes() - set(window.ids))
    for commit in window.new:
        message = mask(commit.message)[:_MESSAGE_CHARACTERS]
        subject = one_line(message.partition("\n")[0])
        paths = commit.paths if len(commit.paths) <= _SWEEPING else ()
        words = (term for term in terms(message) if term not in STOP_TERMS)
        history.add(commit._replace(message=subject, paths=paths), words)
    age_of = {commit: age for age, commit in enumerate(window.ids)}
    ages = defaultdict(list)
    for commit_id, path in history.changes():
        ages[path].append(age_of[commit_id])
    history.set_churn({path: _churn(sorted(its_ages)) for path, its_ages in ages.items()})


def _churn(ages: list[int]) -> Churn:
    return Churn(len(ages), sum(0.5 ** (age / _HALF_LIFE) for age in ages), ages[0])
