"""The few dozen files worth a close look, from full-text search, names and history."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cadre.model import FileInfo, Role
from cadre.route.mentions import Mentions
from cadre.route.query import Query
from cadre.route.task import Task
from cadre.store.view import View

_SEARCH_TERMS = 32
_COMMITS = 30
_SIDE_ROLES = {Role.TEST: 8, Role.DOC: 4, Role.SOURCE: 12}
_MOST_NAMED = 30


class Evidence(NamedTuple):
    """What is known of files before they are read. Each maps paths to a strength."""

    title_commits: dict[str, float]
    text_commits: dict[str, float]
    title_names: dict[str, float]
    names: dict[str, float]
    words: dict[str, float]


def _top(scores: Mapping[str, float], limit: int) -> list[str]:
    return heapq.nsmallest(limit, scores, key=lambda path: (-scores[path], path))


def _commit_scores(view: View, terms: list[str]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    matches = view.history.matching(terms, _COMMITS)
    for match in matches:
        for path in match.paths:
            scores[path] += (match.score / matches[0].score) ** 3 / len(match.paths) ** 0.5
    return scores


def _definer_scores(
    names: Iterable[str], mentions: Mentions, files: Mapping[str, FileInfo], wanted: Role
) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for name in sorted(names):
        paths = mentions.definers.get(name, ())
        rivals = sum(files[path].role == wanted for path in paths)
        for path in paths:
            scores[path] += 1 / (rivals if files[path].role == wanted else len(paths))
    return scores


def gather_evidence(task: Task, query: Query, mentions: Mentions, view: View) -> Evidence:
    by_title = _commit_scores(view, query.best("title", _SEARCH_TERMS))
    return Evidence(
        by_title,
        _commit_scores(view, query.best("text", _SEARCH_TERMS)) if task.prose or task.code else by_title,
        *(
            _definer_scores(names, mentions, view.files, task.wanted)
            for names in (task.title_names, task.names, task.words)
        ),
    )


def _searched(view: View, terms: list[str], wanted: Role, limit: int, side_share: float) -> list[str]:
    by_role: dict[Role, dict[str, float]] = defaultdict(dict)
    drafts = {}
    for info, score in view.search(terms):
        by_role[info.role][info.path] = score
        if view.is_draft(info.path):
            drafts[info.path] = score
    found = _top(drafts, limit // 2)
    for role, scores in by_role.items():
        found += _top(scores, limit if role == wanted else round(_SIDE_ROLES.get(role, 2) * side_share))
    return found


def choose(
    task: Task, query: Query, mentions: Mentions, evidence: Evidence, view: View, given: Iterable[str]
) -> list[str]:
    long = bool(task.prose or task.code)
    found = _searched(view, query.best("text", _SEARCH_TERMS), task.wanted, 40 if long else 50, 1.0)
    if long:
        found += _searched(view, query.best("title", _SEARCH_TERMS), task.wanted, 20, 0.25)
    files = view.files
    for scores in evidence:
        found += _top(
            {
                path: score
                for path, score in scores.items()
                if path in files and files[path].role == task.wanted
            },
            8,
        )
    named = Counter(
        [*mentions.paths, *mentions.modules, *(frame.path for frame in reversed(mentions.frames))]
    )
    found += [*given, *mentions.in_title, *(path for path, _ in named.most_common(_MOST_NAMED))]
    if task.symbol:
        found += _top(dict.fromkeys(mentions.definers.get(task.symbol[-1], ()), 1), _MOST_NAMED)
    if found:
        found += [
            path for path in view.history.busiest(30) if path in files and files[path].role == task.wanted
        ][:6]
    return sorted({path for path in found if path in files and not files[path].skip})
