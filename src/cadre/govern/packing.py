"""Which lines are worth offering to the governor, best first. A budget is no target: this stops with the evidence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from cadre.base.model import Definition, Kind

CONTAINERS = (Kind.CLASS, Kind.IMPL, Kind.MODULE, Kind.COMPONENT)
_CHARACTERS_PER_TOKEN = 4.3
_TOKENS_PER_LINE = 2
_GAP_TOKENS = 12
_USUAL_LINE_TOKENS = 11


def cost_of(characters: int, lines: int) -> float:
    """About how many tokens an excerpt with numbered lines takes."""
    return characters / _CHARACTERS_PER_TOKEN + _TOKENS_PER_LINE * lines + _GAP_TOKENS


class Span(NamedTuple):
    path: str
    start: int
    end: int


class Piece(NamedTuple):
    span: Span
    characters: int
    chance: float

    @property
    def cost(self) -> float:
        return cost_of(self.characters, self.span.end - self.span.start + 1)


class Limits(NamedTuple):
    tokens: int
    least_gain: float
    """Stop when a thousand more tokens would add less than this probability."""
    whole_lines: int
    """A definition up to this length is shown whole or not at all."""
    focus: float = 0.0
    """Above 0, the likeliest files count for still more, as a change needs all its places in a file."""


def _whole(
    pieces: Iterable[Piece], definitions: Callable[[str], Sequence[Definition]], most_lines: int
) -> list[Piece]:
    """Half a function only leads to another call."""
    parts: dict[Span, list[Piece]] = defaultdict(list)
    definitions_of = cache(definitions)
    for piece in pieces:
        path, start, end = piece.span
        in_file = definitions_of(path)
        first, stop = (
            bisect_right(in_file, line, key=attrgetter("start")) for line in (start - most_lines, start)
        )
        around = (each for each in in_file[first:stop] if start <= each.end and each.kind not in CONTAINERS)
        own = next((each for each in around if each.end - each.start < most_lines), None)
        parts[Span(path, own.start, own.end) if own and end <= own.end + 3 else piece.span].append(piece)
    joined = []
    for span, inside in parts.items():
        unranked = max(
            span.end - span.start + 1 - sum(each.span.end - each.span.start + 1 for each in inside), 0
        )
        characters = sum(each.characters for each in inside) + unranked * _USUAL_LINE_TOKENS * 4
        joined.append(Piece(span, characters, sum(each.chance for each in inside)))
    return joined


def worth_showing(
    pieces: Sequence[Piece], definitions: Callable[[str], Sequence[Definition]], limits: Limits
) -> list[Piece]:
    """The likeliest piece, and then the others by probability per token."""
    by_file: dict[str, float] = defaultdict(float)
    for piece in pieces:
        by_file[piece.span.path] += piece.chance
    # An edit often begins in the passage above the one that matches.
    below = {(piece.span.path, piece.span.start - 1): piece.chance for piece in pieces}
    weighed = [
        piece._replace(
            chance=(piece.chance + 0.15 * below.get((piece.span.path, piece.span.end), 0))
            * by_file[piece.span.path] ** limits.focus
        )
        for piece in pieces
        if piece.characters
    ]
    units = sorted(
        _whole(weighed, definitions, limits.whole_lines), key=lambda each: -each.chance / each.cost
    )
    chosen = [max(units, key=lambda each: each.chance)] if units else []
    spent = sum(each.cost for each in chosen)
    for unit in units:
        if 1_000 * unit.chance < limits.least_gain * unit.cost:
            break
        if unit is not chosen[0] and spent + unit.cost <= limits.tokens:
            chosen.append(unit)
            spent += unit.cost
    return chosen
