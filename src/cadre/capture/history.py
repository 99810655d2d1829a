"""Keeping the index's window of recent commits equal to HEAD's."""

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
_SWEEPING = 25
"""A commit that touches more files than this says nothing about any one of them."""
_HALF_LIFE = 400
_MESSAGE_CHARACTERS = 600


class Window(NamedTuple):
    ids: list[str]
    new: list[tuple[Commit, "_Stored"]]
    """Each commit that the index lacks: as git has it, and as it is stored unless it holds a known secret."""


class _Stored(NamedTuple):
    commit: Commit
    terms: list[str]


def _message_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in STOP_TERMS]


def _stored(commit: Commit, secrets: Collection[str] = ()) -> _Stored:
    message = mask(commit.message, known=secrets)[:_MESSAGE_CHARACTERS]
    subject = one_line(message.partition("\n")[0])
    paths = commit.paths if len(commit.paths) <= _SWEEPING else ()
    return _Stored(commit._replace(message=subject, paths=paths), _message_terms(message))


def read_window(repo: Repo, head: str, known: set[str]) -> Window:
    """The index is not touched here, so this can run beside the parsing."""
    ids = log.recent_ids(repo, head, WINDOW) if head else []
    new = log.commits(repo, [commit for commit in ids if commit not in known])
    return Window(ids, [(commit, _stored(commit)) for commit in new])


def mask_stored_messages(repo: Repo, history: History, secrets: Collection[str]) -> None:
    """A value may become known as a secret after a message that holds it was stored."""
    if exposed := {commit for value in secrets for commit in history.holding(value, _message_terms(value))}:
        history.remove(exposed)
        for commit in log.commits(repo, sorted(exposed)):
            history.add(*_stored(commit, secrets))
        history.forget_removed_terms()


def write_window(history: History, window: Window, secrets: Collection[str]) -> None:
    history.remove(history.hashes() - set(window.ids))
    all_messages = "\n".join(commit.message for commit, _ in window.new)
    mentioned = [value for value in secrets if value in all_messages]
    for commit, stored in window.new:
        history.add(
            *(_stored(commit, mentioned) if any(map(commit.message.__contains__, mentioned)) else stored)
        )
    age_of = {commit: age for age, commit in enumerate(window.ids)}
    ages = defaultdict(list)
    for commit_id, path in history.changes():
        ages[path].append(age_of[commit_id])
    history.set_churn({path: _churn(sorted(its_ages)) for path, its_ages in ages.items()})


def _churn(ages: list[int]) -> Churn:
    return Churn(len(ages), sum(0.5 ** (age / _HALF_LIFE) for age in ages), ages[0])
