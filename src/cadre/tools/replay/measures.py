"""Scoring an answer. Acc@k: its first k files include all changed ones. Sites@N: N tokens show all changed lines."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cadre.tools.replay.cases import Case

_TOP_K = (1, 3, 5)
BUDGETS = (2_000, 8_000)
_LINE_NUMBER = re.compile(r"^\d+\t", re.MULTILINE)
_MIN_SITE_LENGTH = 40
Hits = dict[str, bool]


class Answer(NamedTuple):
    files: Sequence[str]
    """The files that the reply for the largest budget names, best first."""
    texts: Mapping[int, str]
    """The reply for each of `BUDGETS`."""


def _join_stripped(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, map(str.strip, lines)))


def site(lines: Sequence[str], first: int, last: int) -> str:
    """Return the text of a changed range. A short one such as `}` would match anywhere, so it grows upwards."""
    while first > 1 and sum(len(line.strip()) for line in lines[first - 1 : last]) < _MIN_SITE_LENGTH:
        first -= 1
    return _join_stripped(lines[first - 1 : last])


def hits(case: Case, lines: Mapping[str, Sequence[str]], answer: Answer) -> Hits:
    """Return which measures an answer meets. `lines` holds each edited file as it was at the case's base."""
    sites = [site(lines[path], first, last) for path, ranges in case.edits.items() for first, last in ranges]
    shown = {
        budget: _join_stripped(_LINE_NUMBER.sub("", text).split("\n"))
        for budget, text in answer.texts.items()
    }
    file_hits = {f"Acc@{k}": case.edits.keys() <= set(answer.files[:k]) for k in _TOP_K}
    site_hits = {f"Sites@{budget}": all(text in shown[budget] for text in sites) for budget in BUDGETS}
    return file_hits | site_hits


def percentages(results: Sequence[Hits]) -> dict[str, float]:
    return {
        name: round(100 * sum(result[name] for result in results) / len(results), 1) for name in results[0]
    }
