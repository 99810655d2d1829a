"""Acc@k and Sites@N."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cadre.tools.replay.cases import Case

PLACES = (1, 3, 5)
BUDGETS = (2_000, 8_000)
_NUMBER = re.compile(r"^\d+\t", re.MULTILINE)
_SHORTEST_SITE = 40
Hits = dict[str, bool]


class Answer(NamedTuple):
    files: Sequence[str]
    """Best first, as named within the largest budget."""
    texts: Mapping[int, str]
    """The reply for each of `BUDGETS`."""


def _squeezed(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, map(str.strip, lines)))


def site(lines: Sequence[str], first: int, last: int) -> str:
    """A run's text. A short one such as `}` would be found anywhere, so it grows upwards."""
    while first > 1 and sum(len(line.strip()) for line in lines[first - 1 : last]) < _SHORTEST_SITE:
        first -= 1
    return _squeezed(lines[first - 1 : last])


def hits(case: Case, lines: Mapping[str, Sequence[str]], answer: Answer) -> Hits:
    """`lines` holds each edited file as it was at the case's base."""
    sites = [site(lines[path], first, last) for path, runs in case.edits.items() for first, last in runs]
    shown = {budget: _squeezed(_NUMBER.sub("", text).split("\n")) for budget, text in answer.texts.items()}
    return {f"Acc@{k}": case.edits.keys() <= set(answer.files[:k]) for k in PLACES} | {
        f"Sites@{budget}": all(map(shown[budget].__contains__, sites)) for budget in BUDGETS
    }


def percentages(results: Sequence[Hits]) -> dict[str, float]:
    return {name: round(100 * sum(each[name] for each in results) / len(results), 1) for name in results[0]}
