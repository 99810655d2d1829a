"""Cutting a file into the passages that a briefing can show: a definition each, or a part of a long one."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from cadre.base.model import Definition, Kind, Parsed
from cadre.syntax.nesting import outer_positions

KIND_CODES = {kind: code for code, kind in enumerate(Kind)}
_LONGEST = 30
_TARGET = 18
_LONGEST_CHARACTERS = 3_000
_LONG_COMMENT = 10
_SMALL_KINDS = (Kind.VARIABLE, Kind.FIELD, Kind.KEY)
_CALLABLE_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.TEST)


def _owners(definitions: Sequence[Definition], around: Sequence[int], lines: Sequence[str]) -> list[int]:
    """For each line, the innermost definition that is worth showing by itself."""
    owners = [-1] * len(lines)
    for position, definition in enumerate(definitions):
        outer = definitions[around[position]] if around[position] >= 0 else None
        if definition.kind in _SMALL_KINDS and definition.end - definition.start < 5:
            continue
        if outer and outer.kind in _CALLABLE_KINDS + _SMALL_KINDS and outer.end - outer.start < _LONGEST:
            continue
        end = min(definition.end, len(lines))
        while end < len(lines) and not lines[end].strip():
            end += 1
        owners[definition.start - 1 : end] = [position] * (end - definition.start + 1)
    return owners


def _break_quality(lines: Sequence[str], at: int) -> float:
    """A passage best begins after a blank line, and far out in the nesting."""
    line = lines[at]
    body = line.lstrip()
    if not body or body[0] in ")]}":
        return -100.0
    continues = lines[at - 1].rstrip().endswith((",", "(", "[", "\\", ":", "{"))
    return 8.0 * (not lines[at - 1].strip()) - 6.0 * continues - (len(line) - len(body)) / 2


def _parts(
    start: int, end: int, lines: Sequence[str], sizes: Sequence[int], seams: set[int]
) -> Iterator[range]:
    while end - start > _LONGEST or (end - start > 1 and sizes[end] - sizes[start] > _LONGEST_CHARACTERS):
        last = min(start + _LONGEST, end - 1)
        while last > start + 1 and sizes[last] - sizes[start] > _LONGEST_CHARACTERS:
            last -= 1
        choices = range(min(start + 8, last), max(min(last, end - 6), min(start + 8, last)) + 1)
        likely = [at for at in choices if not lines[at - 1] or at in seams]
        cut = max(
            likely or choices,
            key=lambda at: _break_quality(lines, at) + 20 * (at in seams) - abs(at - start - _TARGET) / 4,
        )
        yield range(start, cut)
        start = cut
    yield range(start, end)


def _running_count(ranges: Iterable[tuple[int, int]], length: int) -> list[int]:
    flags = [0] * length
    for first, last in ranges:
        flags[first - 1 : last] = [1] * (min(last, length) - first + 1)
    return [0, *accumulate(flags)]


def layout(parsed: Parsed, lines: Sequence[str]) -> tuple[bytes, bytes]:
    """Packs a file's definitions and passages into the two tables of numbers that ranking reads."""
    around = outer_positions(parsed.definitions)
    outline = array("i")
    for definition, outer in zip(parsed.definitions, around, strict=True):
        outline.extend(
            (outer, KIND_CODES[definition.kind], definition.start, definition.end, definition.exported)
        )
    sizes = [0, *accumulate(map(len, lines))]
    comments = _running_count(parsed.comments, len(lines))
    imports = _running_count(((found.line, found.end) for found in parsed.imports), len(lines))
    seams = {last for first, last in parsed.comments if last - first >= _LONG_COMMENT}
    passages = array("i")
    start = 0
    for owner, run in groupby(_owners(parsed.definitions, around, lines)):
        end = start + len(list(run))
        for part in _parts(start, end, lines, sizes, seams):
            counts = (running[part.stop] - running[part.start] for running in (sizes, comments, imports))
            passages.extend((part.start + 1, part.stop, owner, *counts))
        start = end
    return outline.tobytes(), passages.tobytes()
