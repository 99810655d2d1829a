"""The commits that explain why code is as it is, and those that seem to have done a task already."""

import re
from collections import defaultdict
from contextlib import suppress

import numpy as np

from cadre.base.errors import CadreError
from cadre.base.model import Commit, Role
from cadre.base.text.terms import WHOLE_MARK, keywords
from cadre.git import authorship, log
from cadre.graph.checkout import Checkout
from cadre.route.likeness import asked_terms, coverage
from cadre.route.ranking import Ranking
from cadre.route.task import Task
from cadre.store.view import View

_MATCHED = 60
_BLAMED_PASSAGES = 6
_BLAMED_FILES = 3
_LONGEST_READ = 2_500
_RECENT = 200
_SAME_WORDS = 0.7
_TRAILER = re.compile(r"^(?:[\w-]+-[Bb]y:|Change-Id:|-{3,}\s*$).*\n?", re.MULTILINE)


def body_of(commit: Commit) -> str:
    return _TRAILER.sub("", commit.message.partition("\n")[2]).strip()


def _blamed(checkout: Checkout, ranking: Ranking) -> dict[str, float]:
    """The commits that last changed the likeliest lines, each with those lines' chance."""
    found: dict[str, float] = defaultdict(float)
    passages = [each for each in ranking.passages[:_BLAMED_PASSAGES] if each.path in checkout.index.files]
    for path in list(dict.fromkeys(each.path for each in passages))[:_BLAMED_FILES]:
        # A partial clone may lack the history, and the messages still answer.
        with suppress(CadreError):
            lines = authorship.blame(checkout.repo, path)
            for each in (each for each in passages if each.path == path):
                for commit in {line.id for line in lines[each.start - 1 : each.end] if line.id}:
                    found[commit] += each.chance
    return found


def explaining(checkout: Checkout, ranking: Ranking) -> list[tuple[Commit, float]]:
    """Best first, each with a score of up to about 1."""
    asked, blamed, history = asked_terms(ranking.task), _blamed(checkout, ranking), checkout.view.history
    files = {file.path: file.chance for file in ranking.files if file.role is not Role.TEST}
    matched = {match.commit for match in history.matching(asked, _MATCHED)}
    commits = log.commits(
        checkout.repo, sorted({*matched, *blamed, *history.hashes_of(list(files)[:_BLAMED_FILES], _MATCHED)})
    )
    if not commits:
        return []
    commits = [commit._replace(message=checkout.mask(commit.message)) for commit in commits]
    subjects = coverage(asked, [each.message.partition("\n")[0] for each in commits])
    whole = coverage(asked, [each.message[:_LONGEST_READ] for each in commits])
    near = np.array(
        [
            sum(files.get(path, 0) for path in each.paths) ** 0.5 / max(len(each.paths), 1) ** 0.15
            for each in commits
        ]
    )
    wrote = np.array([blamed.get(each.id, 0) ** 0.5 for each in commits])
    lengths = np.array([len(body_of(each)) for each in commits])
    scores = (
        whole / (1 + np.minimum(lengths, _LONGEST_READ) / 5_000) + 0.35 * subjects + 0.2 * near + 0.2 * wrote
    ) * np.where(lengths > 30, 1, 0.6)
    return [(commits[row], float(scores[row])) for row in np.argsort(-scores, kind="stable").tolist()]


def doing_it_already(view: View, task: Task) -> list[tuple[str, str]]:
    """(hash, subject) of the recent commit whose subject says nearly what the task's title says."""
    wanted = {term for term in keywords(task.title) if not term.endswith(WHOLE_MARK)}
    for commit, subject in view.history.newest(_RECENT) if len(wanted) > 2 else ():
        said = {
            term
            for term in keywords(re.sub(r"^\w+(\([^)]*\))?!?: |\(#\d+\)", "", subject))
            if not term.endswith(WHOLE_MARK)
        }
        if len(wanted & said) >= _SAME_WORDS * max(len(wanted), len(said)):
            return [(commit, subject)]
    return []
