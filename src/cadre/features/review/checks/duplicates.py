"""A hint that a new function copies one that the repository already has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cadre.base.model import Definition, Kind, Role
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import TOKEN
from cadre.features.review.finding import DUPLICATE, Finding, Location
from cadre.features.review.removals import removals_in
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.symbols import Symbol

_FUNCTIONS = (Kind.FUNCTION, Kind.METHOD)
_LEAST_TOKENS, _MOST_TOKENS = 20, 2_000
_MOST_FUNCTIONS = 60
_WORDS_SEARCHED, _FILES_COMPARED = 8, 4
_LEAST_SIMILARITY = 0.92


def _tokens(change: Change, path: str, function: Definition) -> list[str]:
    """A function's tokens, without comments. Numbers replace the names that it declares, which a copy may change."""
    table = change.graph.file(path).table
    names = set(map(table.name, table.on_lines(function.line, function.end)))
    local_names = {function.name} | {
        name
        for name in names
        if any(function.line <= table.line(row.token) <= function.end for row in table.declarations(name))
    }
    numbers: dict[str, str] = {}
    tokens = TOKEN.findall("\n".join(change.uncommented_lines(path)[function.line - 1 : function.end]))
    return [numbers.setdefault(word, f"#{len(numbers)}") if word in local_names else word for word in tokens]


def _original(change: Change, path: str, function: Definition, tokens: Sequence[str]) -> Symbol | None:
    """An older function with nearly these tokens, in the same file or in one that shares the most of their words."""
    words = sorted({token for token in tokens if token.isidentifier()}, key=lambda word: (-len(word), word))
    scores = Counter[str]()
    for holders in map(change.holders, words[:_WORDS_SEARCHED]):
        scores.update(dict.fromkeys(holders, 1 + 1 / (len(holders) + 1)))
    ranked = sorted(scores, key=lambda other: (-scores[other], other))
    sources = [other for other in ranked if change.role(other) is Role.SOURCE]
    length = function.end - function.line
    for other in dict.fromkeys([path, *sources[:_FILES_COMPARED]]):
        for candidate in change.view.definitions(other):
            is_older = not change.is_added(Location(other, candidate.line))
            has_similar_length = abs(candidate.end - candidate.line - length) <= 2 + length // 3
            if candidate.kind in _FUNCTIONS and is_older and has_similar_length:
                matcher = SequenceMatcher(None, tokens, _tokens(change, other, candidate), autojunk=False)
                if matcher.quick_ratio() >= _LEAST_SIMILARITY and matcher.ratio() >= _LEAST_SIMILARITY:
                    return Symbol(other, candidate)
    return None


def duplicates(change: Change) -> Iterator[Finding]:
    renamed = {
        (file.path, removal.successor.qualified)
        for file in change.files
        for removal in removals_in(file)
        if removal.successor
    }
    added = [
        (file.path, changed.definition)
        for file in change.files
        if file.role is Role.SOURCE and file.path in change.view.files
        for changed in file.definitions
        if changed.how is ChangeKind.ADDED and changed.definition.kind in _FUNCTIONS
        if (file.path, changed.definition.qualified) not in renamed
    ]
    if len(added) > _MOST_FUNCTIONS:
        change.unfinished.append(
            f"Copies were looked for among {_MOST_FUNCTIONS} of {len(added):,} new functions."
        )
    for path, function in added[:_MOST_FUNCTIONS]:
        tokens = _tokens(change, path, function)
        is_comparable = _LEAST_TOKENS <= len(tokens) <= _MOST_TOKENS
        if is_comparable and (original := _original(change, path, function, tokens)):
            place = Location(original.path, original.definition.line)
            message = f"The new `{function.qualified}` repeats `{original.definition.qualified}` in {place}."
            yield Finding(DUPLICATE, message, [Location(path, function.line)], certain=False)
