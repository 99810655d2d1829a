"""Finds the code that shows some text of the user interface, by way of the text's translation key."""

import math
from collections import defaultdict
from functools import partial

from cadre.base.text.terms import LINE_BREAK, terms
from cadre.route.query import TITLE, Query
from cadre.store.view import View
from cadre.syntax.roles import locale_of

_MOST_FILES = 6
_MOST_LINES = 12
_LONGEST_KEY = 8


def _terms_by_line(view: View, path: str) -> list[list[str]]:
    *_, text = view.documents([path])[path].spelled_out()
    return [line.split() for line in text.split(LINE_BREAK)]


def _users_by_key(view: View) -> dict[tuple[str, ...], list[tuple[str, int]]]:
    users = defaultdict(list)
    for path, use in view.endpoints_on("key", False):
        users[tuple(terms(use.key.rpartition(".")[2]))].append((path, use.line))
    return dict(users)


def lines_showing_text(view: View, query: Query, search_terms: list[str]) -> dict[tuple[str, int], float]:
    """Score the lines that use a translation key whose English text matches the task, from 0 to about 1."""
    if not view.endpoints_on("key", False):
        return {}
    files = view.remember(
        "english", lambda: {path for path in view.files if "en" in path and locale_of(path) == "en"}
    )
    english = sorted((-score, info.path) for info, score in view.search(search_terms) if info.path in files)
    weights = dict(zip(query.terms, query.weights[:, TITLE].tolist(), strict=True))
    in_title, scored = {term for term, weight in weights.items() if weight}, []
    for _, path in english[:_MOST_FILES]:
        for line in view.remember(("terms by line", path), partial(_terms_by_line, view, path)):
            if len(shared := in_title.intersection(line)) > 1:
                weight = math.fsum(map(weights.__getitem__, shared))
                scored.append((weight * (len(shared) / len(set(line))) ** 0.5, line))
    if not scored:
        return {}
    users = view.remember("key users", lambda: _users_by_key(view))
    scores: dict[tuple[str, int], float] = {}
    for score, line in sorted(scored)[-_MOST_LINES:]:
        # A line of a translation file begins with its key. The longest key that is used wins.
        keys = (tuple(line[:size]) for size in range(_LONGEST_KEY, 0, -1))
        places = next(filter(None, map(users.get, keys)), [])
        scores |= dict.fromkeys(places, 2 * score / sum(weights.values()) / max(len(places), 1) ** 0.3)
    return scores
