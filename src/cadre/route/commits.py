"""Finds the commits that explain why code is as it is, and a commit that seems to have done a task already."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cadre.base.errors import CadreError
from cadre.base.model import Commit, Role
from cadre.base.text.terms import keywords
from cadre.git import authorship, log
from cadre.graph.checkout import Checkout
from cadre.route.coverage import asked_terms, coverage
from cadre.route.query import single_words
from cadre.route.ranking import Ranking
from cadre.route.task import Task
from cadre.store.view import View

_MOST_MATCHES = 60
_BLAMED_PASSAGES = 6
_BLAMED_FILES = 3
_LONGEST_READ = 2_500
_RECENT_COMMITS = 200
_LEAST_SHARED_WORDS = 0.7
_TRAILER = re.compile(r"^(?:[\w-]+-[Bb]y:|Change-Id:|-{3,}\s*$).*\n?", re.MULTILINE)

_SUBJECT_TAGS = re.compile(r"^\w+(\([^)]*\))?!?: |\(#\d+\)")


def body_of(commit: Commit) -> str:
    return _TRAILER.sub("", commit.message.partition("\n")[2]).strip()


def _blamed_commits(checkout: Checkout, ranking: Ranking) -> dict[str, float]:
    """Map each commit that last changed one of the best passages to the summed probability of those passages."""
    chances: dict[str, float] = defaultdict(float)
    passages = [top for top in ranking.passages[:_BLAMED_PASSAGES] if top.path in checkout.index.files]
    for path in list(dict.fromkeys(passage.path for passage in passages))[:_BLAMED_FILES]:
        # A partial clone may lack the history for blame. The commit messages can still answer.
        with suppress(CadreError):
            lines = authorship.blame(checkout.repo, path)
            for passage in (passage for passage in passages if passage.path == path):
                for commit in {line.id for line in lines[passage.start - 1 : passage.end] if line.id}:
                    chances[commit] += passage.chance
    return chances


def explaining_commits(checkout: Checkout, ranking: Ranking) -> list[tuple[Commit, float]]:
    """Return the commits that may answer a "why" question, best first, each with a score of up to about 1."""
    asked, history = asked_terms(ranking.task), checkout.view.history
    blamed = _blamed_commits(checkout, ranking)
    files = {file.path: file.chance for file in ranking.files if file.role is not Role.TEST}
    matched = {match.commit for match in history.matching(asked, _MOST_MATCHES)}
    of_best_files = history.hashes_of(list(files)[:_BLAMED_FILES], _MOST_MATCHES)
    commits = log.commits(checkout.repo, sorted({*matched, *blamed, *of_best_files}))
    if not commits:
        return []

    def closeness(paths: Sequence[str]) -> float:
        return float(sum(files.get(path, 0) for path in paths) ** 0.5 / max(len(paths), 1) ** 0.15)

    commits = [commit._replace(message=checkout.mask(commit.message)) for commit in commits]
    lengths = np.array([len(body_of(commit)) for commit in commits])
    scores = (
        coverage(asked, [commit.message[:_LONGEST_READ] for commit in commits])
        / (1 + np.minimum(lengths, _LONGEST_READ) / 5_000)
        + 0.35 * coverage(asked, [commit.message.partition("\n")[0] for commit in commits])
        + 0.2 * np.array([closeness(commit.paths) for commit in commits])
        + 0.2 * np.array([blamed.get(commit.id, 0) ** 0.5 for commit in commits])
    ) * np.where(lengths > 30, 1, 0.6)
    return [(commits[row], float(scores[row])) for row in np.argsort(-scores, kind="stable").tolist()]


def recent_commit_for(view: View, task: Task) -> tuple[str, str] | None:
    """Return the hash and subject of a recent commit whose subject has nearly the words of the task's title."""
    title_words = set(single_words(keywords(task.title)))
    for commit, subject in view.history.newest(_RECENT_COMMITS) if len(title_words) > 2 else ():
        words = set(single_words(keywords(_SUBJECT_TAGS.sub("", subject))))
        if len(title_words & words) >= _LEAST_SHARED_WORDS * max(len(title_words), len(words)):
            return commit, subject
    return None
