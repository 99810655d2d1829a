"""Picks the candidate files that are worth scoring, from full-text search, names and history."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import NamedTuple

from cadre.base.model import FileInfo, Role
from cadre.route.mentions import Mentions, path_lookup
from cadre.route.query import GUESSED, TEXT, TITLE, Query, build_query
from cadre.route.task import Task
from cadre.route.visible_text import lines_showing_text
from cadre.store.history import MessageMatch
from cadre.store.view import Overlay, View
from cadre.syntax.roles import locale_of

_SEARCH_TERMS = 32
_MOST_COMMITS = 60
_SLOTS_FOR_OTHER_ROLES = {Role.TEST: 8, Role.DOC: 4, Role.SOURCE: 12}
_MOST_NAMED = 30
_LEADERS = 8


class Evidence(NamedTuple):
    """What the index says about files before they are read. Each dict maps a path, or a path and line, to a score."""

    text_matches: list[MessageMatch]
    title_commits: dict[str, float]
    text_commits: dict[str, float]
    cited_commits: dict[str, float]
    title_names: dict[str, float]
    names: dict[str, float]
    words: dict[str, float]
    guesses: dict[str, float]
    visible_text: dict[tuple[str, int], float]


def _top(scores: Mapping[str, float], limit: int) -> list[str]:
    return heapq.nsmallest(limit, scores, key=lambda path: (-scores[path], path))


def _message_terms(task: Task, query: Query) -> tuple[frozenset[str], frozenset[str]]:
    """Return the terms to search commit messages for: those of the title, and those of the whole text.

    They include words that no file contains, since a past message may still have them.
    """
    title = frozenset(query.top_terms(TITLE, _SEARCH_TERMS) + query.unknown[:_SEARCH_TERMS])
    return title, frozenset(query.top_terms(TEXT, _SEARCH_TERMS)) if task.is_report else title


def search_ahead(task: Task, view: View) -> None:
    """Fill the search caches while `git status` runs. Uncommitted files seldom change the search terms."""
    query = build_query(task, View(view.committed, Overlay), path_lookup(view.committed))
    for channel in (TEXT, TITLE) if task.is_report else (TEXT,):
        view.search_committed(frozenset(query.top_terms(channel, _SEARCH_TERMS)))
    for terms in _message_terms(task, query):
        view.similar_commits(terms, _MOST_COMMITS)


def _similar_commits(view: View, terms: frozenset[str]) -> list[MessageMatch]:
    current_path = path_lookup(view).current_path
    return [
        match._replace(paths=[current_path(path) for path in match.paths])
        for match in view.similar_commits(terms, _MOST_COMMITS)
    ]


def _cited_scores(task: Task, view: View) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for reference in task.cited:
        paths = [*map(path_lookup(view).current_path, view.history.cited(reference))]
        paths = [path for path in paths if path in view.files and view.files[path].role == task.wanted]
        for path in paths:
            scores[path] = max(scores[path], len(paths) ** -0.5)
    return scores


def _commit_scores(matches: list[MessageMatch]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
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
        wanted_definers = sum(files[path].role == wanted for path in paths)
        for path in paths:
            scores[path] += 1 / (wanted_definers if files[path].role == wanted else len(paths))
    return scores


def gather_evidence(task: Task, query: Query, mentions: Mentions, view: View) -> Evidence:
    by_title, by_text = (_similar_commits(view, terms) for terms in _message_terms(task, query))
    title_names, names, words, guesses = (
        _definer_scores(group, mentions, view.files, task.wanted)
        for group in (task.title_names, task.names, task.title_words, set(task.guessed_names))
    )
    commits = _commit_scores(by_title), _commit_scores(by_text), _cited_scores(task, view)
    visible_text = lines_showing_text(view, query, query.top_terms(TEXT, _SEARCH_TERMS))
    return Evidence(by_text, *commits, title_names, names, words, guesses, visible_text)


def _search_hits(view: View, terms: list[str], wanted: Role, limit: int, others_share: float) -> list[str]:
    """Return up to `limit` hits of the wanted role, and a few of each other role, scaled by `others_share`."""
    slots = {role: round(_SLOTS_FOR_OTHER_ROLES.get(role, 2) * others_share) for role in Role}
    slots[wanted] = limit
    hits, paths = view.search(terms), []
    if drafts := view.drafts:
        # Uncommitted files are scored only against each other, so they get slots of their own.
        paths = _top({info.path: score for info, score in hits if info.path in drafts}, limit // 2)
    hits.sort()
    hits.sort(key=itemgetter(1), reverse=True)
    for info, _ in hits:
        if slots[info.role] and (locale_of(info.path) in ("", "en") or len(hits) < limit):
            slots[info.role] -= 1
            paths.append(info.path)
    return paths


def _neighbour_scores(view: View, leaders: list[str]) -> dict[str, float]:
    """Score the files linked to the best hits by imports or commits, which need not share the task's words."""
    scores: dict[str, float] = defaultdict(float)
    for rank, leader in enumerate(leaders):
        imported = [path for _, path in view.edges_from([leader])]
        importers = [path for path, _ in view.edges_to([leader])]
        shared_commits = view.history.changed_with(leader)
        most = max(shared_commits.values(), default=0)
        for paths in (imported, importers):
            for path in paths:
                scores[path] += 1 / (rank + 2) / len(paths) ** 0.5
        for path, commits in shared_commits.items():
            scores[path] += commits / (most + 2) / (rank + 2)
    return {path: score for path, score in scores.items() if path not in leaders}


def choose_paths(task: Task, query: Query, mentions: Mentions, evidence: Evidence, view: View) -> list[str]:
    files = view.files

    def is_wanted(path: str) -> bool:
        return path in files and files[path].role == task.wanted

    def top_wanted(scores: Mapping[str, float], limit: int) -> list[str]:
        return _top({path: score for path, score in scores.items() if is_wanted(path)}, limit)

    def search(channel: int, limit: int, others_share: float) -> list[str]:
        return _search_hits(view, query.top_terms(channel, _SEARCH_TERMS), task.wanted, limit, others_share)

    paths = search(TEXT, 40 if task.is_report else 50, 1.0)
    if task.is_report:
        paths += search(TITLE, 20, 0.25)
    else:
        leaders = list(filter(is_wanted, paths))[:_LEADERS]
        paths += top_wanted(_neighbour_scores(view, leaders), 30)
        paths += top_wanted({path: score for (path, _), score in evidence.visible_text.items()}, 8)
    if task.guesses:
        paths += search(GUESSED, 20, 0.25) + top_wanted(evidence.guesses, 12)
    for scores in (evidence.title_commits, evidence.text_commits, evidence.cited_commits):
        paths += top_wanted(scores, 8)
    for scores in (evidence.title_names, evidence.names, evidence.words):
        paths += top_wanted(scores, 8)
    in_frames = [frame.path for frame in reversed(mentions.frames)]
    named = Counter([*mentions.paths, *mentions.modules, *in_frames])
    paths += [*mentions.in_title, *(path for path, _ in named.most_common(_MOST_NAMED))]
    if task.symbol:
        paths += _symbol_definers(view, task.symbol)
    if paths:
        paths += list(filter(is_wanted, view.history.busiest(30)))[: 6 if task.is_report else 12]
    return sorted({path for path in paths if path in files and not files[path].skip})


def _symbol_definers(view: View, symbol: tuple[str, ...]) -> list[str]:
    """Return the files that define the symbol. Those that have it in the given class come first, then source files."""
    scores: dict[str, float] = defaultdict(float)
    for path, definition in view.named(symbol[-1:]):
        in_class = len(symbol) > 1 and definition.parent.rpartition(".")[2] == symbol[-2]
        scores[path] = max(scores[path], 2 * in_class + (view.files[path].role == Role.SOURCE))
    return _top(scores, _MOST_NAMED)
