"""A hint: a new function copies one that the repository already has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cadre.base.model import Definition, Kind, Role
from cadre.features.review.change import Change
from cadre.features.review.finding import DUPLICATE, Finding, Location
from cadre.graph.diffs.definitions import How

_PIECE = re.compile(r"\w+|\S")
_FUNCTIONS = (Kind.FUNCTION, Kind.METHOD)
_LEAST_PIECES = 20
_MOST_FUNCTIONS = 60
_WORDS_SEARCHED, _FILES_COMPARED = 8, 4
_ALIKE = 0.92


def _pieces(change: Change, path: str, function: Definition) -> list[str]:
    """Its code without comments. Its own name, parameters and variables are numbered, as a copy may rename them."""
    table = change.graph.file(path).table
    names = set(map(table.name, table.on_lines(function.line, function.end)))
    own = {function.name} | {
        name
        for name in names
        if any(function.line <= table.line(row.token) <= function.end for row in table.declarations(name))
    }
    numbers: dict[str, str] = {}
    pieces = _PIECE.findall("\n".join(change.uncommented_lines(path)[function.line - 1 : function.end]))
    return [numbers.setdefault(piece, f"#{len(numbers)}") if piece in own else piece for piece in pieces]


def _original(
    change: Change, path: str, function: Definition, pieces: Sequence[str]
) -> tuple[str, Definition] | None:
    words = sorted({piece for piece in pieces if piece.isidentifier()}, key=lambda word: (-len(word), word))
    shared = Counter[str]()
    for holders in map(change.holders, words[:_WORDS_SEARCHED]):
        shared.update(dict.fromkeys(holders, 1 + 1 / (len(holders) + 1)))
    sources = [
        other
        for other in sorted(shared, key=lambda other: (-shared[other], other))
        if change.role(other) is Role.SOURCE
    ]
    length = function.end - function.line
    for other in dict.fromkeys([path, *sources[:_FILES_COMPARED]]):
        for candidate in change.view.definitions(other):
            is_older = not change.is_added(Location(other, candidate.line))
            if (
                candidate.kind in _FUNCTIONS
                and is_older
                and abs(candidate.end - candidate.line - length) <= 2 + length // 3
            ):
                matcher = SequenceMatcher(None, pieces, _pieces(change, other, candidate), autojunk=False)
                if matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE:
                    return other, candidate
    return None


def duplicates(change: Change) -> Iterator[Finding]:
    added = [
        (file.path, changed.definition)
        for file in change.files
        if file.role is Role.SOURCE and file.path in change.view.files
        for changed in file.definitions
        if changed.how is How.ADDED and changed.definition.kind in _FUNCTIONS
    ]
    if len(added) > _MOST_FUNCTIONS:
        change.unfinished.append(
            f"Copies were looked for among {_MOST_FUNCTIONS} of {len(added):,} new functions."
        )
    for path, function in added[:_MOST_FUNCTIONS]:
        pieces = _pieces(change, path, function)
        if _LEAST_PIECES <= len(pieces) <= 2_000 and (original := _original(change, path, function, pieces)):
            place = Location(original[0], original[1].line)
            message = f"The new `{function.qualified}` repeats `{original[1].qualified}` in {place}."
            yield Finding(DUPLICATE, message, [Location(path, function.line)], certain=False)
