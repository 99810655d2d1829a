"""Chooses the code that is worth offering to the governor. It stops at unlikely code, even if budget is left."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from cadre.base.model import Kind
from cadre.store.view import View

CONTAINERS = (Kind.CLASS, Kind.IMPL, Kind.MODULE, Kind.COMPONENT)
_CHARACTERS_PER_TOKEN = 4.3
_TOKENS_PER_LINE = 2
_GAP_TOKENS = 12
_USUAL_LINE_CHARACTERS = 44


def cost_of(characters: int, lines: int) -> float:
    """Estimate the tokens of an excerpt with numbered lines."""
    return characters / _CHARACTERS_PER_TOKEN + _TOKENS_PER_LINE * lines + _GAP_TOKENS


class Span(NamedTuple):
    path: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start + 1


def covers(spans: Iterable[Span], path: str, line: int) -> bool:
    return any(span.path == path and span.start <= line <= span.end for span in spans)


class Piece(NamedTuple):
    span: Span
    characters: int
    chance: float

    @property
    def cost(self) -> float:
        return cost_of(self.characters, self.span.length)


class Limits(NamedTuple):
    tokens: int
    least_gain: float
    """Stop when a thousand more tokens would add less than this probability."""
    whole_lines: int
    """A definition up to this length is shown whole or not at all."""
    focus: float = 0.0
    """Above 0, pieces of the likeliest files are favoured, because a change needs all its places in a file."""


def _as_whole_definitions(pieces: Iterable[Piece], view: View, most_lines: int) -> list[Piece]:
    """Join the pieces of each short definition into one, since half a function only leads to another call."""
    parts: dict[Span, list[Piece]] = defaultdict(list)
    definitions_of, start_of = cache(view.definitions), attrgetter("start")
    for piece in pieces:
        path, start, end = piece.span
        in_file = definitions_of(path)
        first = bisect_right(in_file, start - most_lines, key=start_of)
        nearby = in_file[first : bisect_right(in_file, start, key=start_of)]
        around = (outer for outer in nearby if start <= outer.end and outer.kind not in CONTAINERS)
        owner = next((outer for outer in around if outer.end - outer.start < most_lines), None)
        span = Span(path, owner.start, owner.end) if owner and end <= owner.end + 3 else piece.span
        parts[span].append(piece)
    joined = []
    for span, inside in parts.items():
        unranked_lines = max(span.length - sum(piece.span.length for piece in inside), 0)
        characters = sum(piece.characters for piece in inside) + unranked_lines * _USUAL_LINE_CHARACTERS
        joined.append(Piece(span, characters, sum(piece.chance for piece in inside)))
    return joined


def worth_showing(pieces: Sequence[Piece], view: View, limits: Limits) -> list[Piece]:
    """Return the likeliest piece, and then the others by probability per token, as far as the limits allow."""
    by_file: dict[str, float] = defaultdict(float)
    for piece in pieces:
        by_file[piece.span.path] += piece.chance
    # An edit often begins in the passage above the one that matches.
    below = {(piece.span.path, piece.span.start - 1): piece.chance for piece in pieces}
    weighed = []
    for span, characters, chance in pieces:
        if characters:
            chance += 0.15 * below.get((span.path, span.end), 0)
            weighed.append(Piece(span, characters, chance * by_file[span.path] ** limits.focus))
    units = _as_whole_definitions(weighed, view, limits.whole_lines)
    units.sort(key=lambda unit: -unit.chance / unit.cost)
    chosen = [max(units, key=lambda unit: unit.chance)] if units else []
    spent = sum(unit.cost for unit in chosen)
    for unit in units:
        if 1_000 * unit.chance < limits.least_gain * unit.cost:
            break
        if unit is not chosen[0] and spent + unit.cost <= limits.tokens:
            chosen.append(unit)
            spent += unit.cost
    return chosen
