"""Which definitions stand around a line. No grammar is loaded here."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from cadre.base.model import Definition


def outer_positions(definitions: Sequence[Definition]) -> list[int]:
    """For each of a file's definitions, the position in the list of the definition around it, or -1."""
    positions = []
    still_open: list[int] = []
    for position, definition in enumerate(definitions):
        while still_open and definitions[still_open[-1]].end < definition.end:
            still_open.pop()
        positions.append(still_open[-1] if still_open else -1)
        still_open.append(position)
    return positions


class Nesting:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._definitions = sorted(definitions, key=lambda definition: definition.start)
        self._starts = [definition.start for definition in self._definitions]
        self._outer = outer_positions(self._definitions)

    def around(self, line: int) -> tuple[Definition, ...]:
        """The definitions that hold a line, the innermost first."""
        chain, position = [], bisect_right(self._starts, line) - 1
        while position >= 0:
            if line <= self._definitions[position].end:
                chain.append(self._definitions[position])
            position = self._outer[position]
        return tuple(chain)

    def innermost(self, line: int) -> Definition | None:
        return next(iter(self.around(line)), None)


def enclosing(definitions: Iterable[Definition], line: int) -> Definition | None:
    """The innermost definition that holds a line. To ask about many lines, keep a `Nesting` instead."""
    return Nesting(definitions).innermost(line)
