"""From the words that a user sees to the code that shows them, by way of the translation keys."""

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


def _lines(view: View, path: str) -> list[list[str]]:
    *_, text = view.documents([path])[path].spelled_out()
    return [line.split() for line in text.split(LINE_BREAK)]


def _users_by_key(view: View) -> dict[tuple[str, ...], list[tuple[str, int]]]:
    users = defaultdict(list)
    for path, asked in view.endpoints_on("key", False):
        users[tuple(terms(asked.key.rpartition(".")[2]))].append((path, asked.line))
    return dict(users)


def showing_the_words(view: View, query: Query, searched: list[str]) -> dict[tuple[str, int], float]:
    """The lines that use a key whose English text matches the task, each with how well, up to about 1."""
    if not view.endpoints_on("key", False):
        return {}
    files = view.remember(
        "english", lambda: {path for path in view.files if "en" in path and locale_of(path) == "en"}
    )
    english = sorted((-score, info.path) for info, score in view.search(searched) if info.path in files)
    weights = dict(zip(query.terms, query.weights[:, TITLE].tolist(), strict=True))
    in_title, scored = {term for term, weight in weights.items() if weight}, []
    for _, path in english[:_MOST_FILES]:
        for line in view.remember(("terms by line", path), partial(_lines, view, path)):
            if len(held := in_title.intersection(line)) > 1:
                scored.append(
                    (math.fsum(map(weights.__getitem__, held)) * (len(held) / len(set(line))) ** 0.5, line)
                )
    if not scored:
        return {}
    users = view.remember("key users", lambda: _users_by_key(view))
    found: dict[tuple[str, int], float] = {}
    for score, line in sorted(scored)[-_MOST_LINES:]:
        # A line begins with its key.
        places = next(
            filter(None, (users.get(tuple(line[:size])) for size in range(_LONGEST_KEY, 0, -1))), []
        )
        found |= dict.fromkeys(places, 2 * score / sum(weights.values()) / max(len(places), 1) ** 0.3)
    return found
