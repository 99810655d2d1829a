"""Cutting a file into the passages that a briefing can show: a definition each, or a part of a long one."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from cadre.base.model import Definition, Kind, Parsed
from cadre.syntax.nesting import outer_positions

KIND_CODES = {kind: code for code, kind in enumerate(Kind)}
_MOST_LINES = 30
_TARGET_LINES = 18
_MOST_CHARACTERS = 3_000
_LONG_COMMENT_LINES = 10
_SMALL_KINDS = (Kind.VARIABLE, Kind.FIELD, Kind.KEY)
_CALLABLE_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.TEST)


def _owners(definitions: Sequence[Definition], parents: Sequence[int], lines: Sequence[str]) -> list[int]:
    """Returns, for each line, the position of the innermost definition worth a passage of its own, or -1."""
    owners = [-1] * len(lines)
    for position, definition in enumerate(definitions):
        outer = definitions[parents[position]] if parents[position] >= 0 else None
        if definition.kind in _SMALL_KINDS and definition.end - definition.start < 5:
            continue
        if outer and outer.kind in _CALLABLE_KINDS + _SMALL_KINDS and outer.end - outer.start < _MOST_LINES:
            continue
        end = min(definition.end, len(lines))
        while end < len(lines) and not lines[end].strip():
            end += 1
        owners[definition.start - 1 : end] = [position] * (end - definition.start + 1)
    return owners


def _break_quality(lines: Sequence[str], at: int) -> float:
    """Scores a line as the start of a passage. The best follows a blank line and has little indentation."""
    line = lines[at]
    body = line.lstrip()
    if not body or body[0] in ")]}":
        return -100.0
    continues = lines[at - 1].rstrip().endswith((",", "(", "[", "\\", ":", "{"))
    return 8.0 * (not lines[at - 1].strip()) - 6.0 * continues - (len(line) - len(body)) / 2


def _split_range(
    start: int, end: int, lines: Sequence[str], offsets: Sequence[int], comment_ends: set[int]
) -> Iterator[range]:
    while end - start > _MOST_LINES or (end - start > 1 and offsets[end] - offsets[start] > _MOST_CHARACTERS):
        last = min(start + _MOST_LINES, end - 1)
        while last > start + 1 and offsets[last] - offsets[start] > _MOST_CHARACTERS:
            last -= 1
        first = min(start + 8, last)
        choices = range(first, max(first, min(last, end - 6)) + 1)
        likely = [at for at in choices if not lines[at - 1] or at in comment_ends]
        cut = max(
            likely or choices,
            key=lambda at: (
                _break_quality(lines, at) + 20 * (at in comment_ends) - abs(at - start - _TARGET_LINES) / 4
            ),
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
    parents = outer_positions(parsed.definitions)
    outline = array("i")
    for definition, outer in zip(parsed.definitions, parents, strict=True):
        outline.extend(
            (outer, KIND_CODES[definition.kind], definition.start, definition.end, definition.exported)
        )
    offsets = [0, *accumulate(map(len, lines))]
    comments = _running_count(parsed.comments, len(lines))
    imports = _running_count(((statement.line, statement.end) for statement in parsed.imports), len(lines))
    comment_ends = {last for first, last in parsed.comments if last - first >= _LONG_COMMENT_LINES}
    passages = array("i")
    start = 0
    for owner, run in groupby(_owners(parsed.definitions, parents, lines)):
        end = start + len(list(run))
        for part in _split_range(start, end, lines, offsets, comment_ends):
            counts = (running[part.stop] - running[part.start] for running in (offsets, comments, imports))
            passages.extend((part.start + 1, part.stop, owner, *counts))
        start = end
    return outline.tobytes(), passages.tobytes()
