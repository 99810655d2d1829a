"""Which lines are worth offering to the governor, best first. A budget is no target: this stops with the evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from cadre.base.model import Kind
from cadre.route.ranking import RankedPassage, Ranking
from cadre.store.view import View

HEADING_TOKENS = 22
_CHARACTERS_PER_TOKEN = 4.3
_TOKENS_PER_LINE = 9
# Neighbouring passages share a heading.
_HEADING_SHARE = 16
# An edit often begins in the passage above the one that matches.
_LEAD_IN = 0.15
_COMPLETED = 3
_WHOLE_DEFINITION_LINES = 80
_NAMED_DEFINITION_LINES = 120
CONTAINERS = (Kind.CLASS, Kind.IMPL, Kind.MODULE)


class Span(NamedTuple):
    path: str
    start: int
    end: int


class Appetite(NamedTuple):
    sharpness: float
    """Above 1, the likeliest passages count for still more."""
    depth: float
    """Above 0, the likeliest files do, as a change needs whole places. Below 0, an explanation spans more files."""
    enough: float
    """Stop when the passages so far hold this much of the chance."""
    tokens: int
    files: int
    least_gain: float = 0.0
    """Stop when a thousand more tokens would add less than this share of the chance."""


_PRECISE = Appetite(2.0, 0.3, 0.80, 900, 3)
_BROAD = Appetite(1.5, -0.2, 0.90, 2_600, 5)
_CHANGE = Appetite(1.0, 0.1, 1.0, 1_000_000, 5, 0.003)
_DEEP = Appetite(1.0, 0.1, 0.999, 1_000_000, 10)


def appetite_for(ranking: Ranking, detail: str) -> Appetite:
    if detail == "deep":
        return _DEEP
    return _PRECISE if ranking.task.precise else _BROAD if ranking.task.question else _CHANGE


def _cost(passage: RankedPassage) -> float:
    return passage.characters / _CHARACTERS_PER_TOKEN + passage.end - passage.start + 1


def _rest_of_definition(view: View, passage: RankedPassage, named: bool) -> Iterator[Span]:
    """An answer that shows half a function only leads to another call."""
    around = [
        found
        for found in view.definitions(passage.path)
        if found.start <= passage.start <= found.end
        and found.end - found.start < (_NAMED_DEFINITION_LINES if named else _WHOLE_DEFINITION_LINES)
        and (named or found.kind not in CONTAINERS)
    ]
    for found in around[-1:]:
        if found.start < passage.start:
            yield Span(passage.path, found.start, passage.start - 1)
        if found.end > passage.end:
            yield Span(passage.path, passage.end + 1, found.end)


def _weighed(ranking: Ranking, appetite: Appetite) -> list[RankedPassage]:
    depth = {file.path: file.chance**appetite.depth for file in ranking.files}
    passages = [
        passage._replace(chance=passage.chance**appetite.sharpness * depth[passage.path])
        for passage in ranking.passages
        if passage.path in depth and passage.characters
    ]
    if ranking.task.question:
        return passages
    below = {(passage.path, passage.start - 1): passage.chance for passage in passages}
    return [
        passage._replace(chance=passage.chance + _LEAD_IN * below.get((passage.path, passage.end), 0))
        for passage in passages
    ]


def spans_to_offer(view: View, ranking: Ranking, appetite: Appetite, budget: int) -> list[Span]:
    task, passages = ranking.task, _weighed(ranking, appetite)
    total = sum(passage.chance for passage in passages)
    # A question wants its best answer first; a change wants the most chance for each token.
    passages.sort(
        key=lambda passage: -passage.chance / (1 if task.question else _cost(passage) + _HEADING_SHARE)
    )
    spans: list[Span] = []
    covered = spent = 0.0
    for position, passage in enumerate(passages):
        if covered >= appetite.enough * total or spent >= min(appetite.tokens, 1.25 * budget + 300):
            break
        if spans and 1_000 * passage.chance < appetite.least_gain * total * (_cost(passage) + _HEADING_SHARE):
            break
        covered += passage.chance
        spent += _cost(passage)
        spans.append(Span(passage.path, passage.start, passage.end))
        if task.question and position < _COMPLETED:
            for span in _rest_of_definition(view, passage, bool(task.symbol)):
                spans.append(span)
                spent += _TOKENS_PER_LINE * (span.end - span.start + 1)
    return spans
