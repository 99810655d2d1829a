"""From the changed lines of a file to its changed definitions."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from cadre.base.model import Definition, Kind

CALLABLES = (Kind.FUNCTION, Kind.METHOD, Kind.TEST, Kind.MACRO)
VALUES = (Kind.VARIABLE, Kind.FIELD, Kind.KEY)
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]>])")


class How(StrEnum):
    REMOVED = "removed"
    SIGNATURE = "signature changed"
    CHANGED = "changed"
    ADDED = "added"


class ChangedDefinition(NamedTuple):
    path: str
    how: How
    definition: Definition
    """As it is now; a removed one as it was."""
    old_signature: str = ""
    lines: int = 0
    """How many of its own lines of code were added or removed."""


def without_locals(definitions: Iterable[Definition]) -> list[Definition]:
    """What is defined inside a function or a value is only a part of it."""
    kept: list[Definition] = []
    closed_until = 0
    for definition in definitions:
        if definition.line > closed_until or definition.line == kept[-1].line:
            kept.append(definition)
            # A `describe` block holds tests, which count by themselves.
            if definition.kind in (Kind.FUNCTION, Kind.METHOD):
                closed_until = definition.end
    return kept


def lines_by_owner(definitions: Sequence[Definition], lines: Iterable[int]) -> Counter[Definition]:
    """How many of the lines each definition holds, not counting those of a definition inside it."""
    owners: dict[int, Definition] = {}
    for definition in definitions:
        owners.update(dict.fromkeys(range(definition.start, definition.end + 1), definition))
    return Counter(owners[line] for line in lines if line in owners)


def _shape(definition: Definition) -> str:
    return _LAYOUT.sub("", definition.signature)


def _predecessors(old: Sequence[Definition], new: Sequence[Definition]) -> dict[Definition, Definition]:
    """Overloads share a name, so those whose signature stayed are paired first."""
    pairs: dict[Definition, Definition] = {}
    keys: tuple[Callable[[Definition], object], ...] = (
        lambda each: (each.qualified, _shape(each)),
        lambda each: each.qualified,
    )
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[object, deque[Definition]] = defaultdict(deque)
        for definition in old:
            if definition not in taken:
                waiting[key(definition)].append(definition)
        for definition in new:
            if definition not in pairs and waiting[key(definition)]:
                pairs[definition] = waiting[key(definition)].popleft()
    return pairs


def changed_definitions(
    path: str,
    old: Sequence[Definition],
    new: Sequence[Definition],
    removed: Iterable[int],
    added: Iterable[int],
) -> list[ChangedDefinition]:
    """In file order, the removed ones last. The members of an added or removed type are not listed again."""
    old, new = without_locals(old), without_locals(new)
    lost, gained = lines_by_owner(old, removed), lines_by_owner(new, added)
    pairs = _predecessors(old, new)
    found = []
    for definition in new:
        if (before := pairs.get(definition)) is None:
            found.append(ChangedDefinition(path, How.ADDED, definition, lines=gained[definition]))
        elif lines := lost[before] + gained[definition]:
            same = definition.kind in VALUES or _shape(before) == _shape(definition)
            how = How.CHANGED if same else How.SIGNATURE
            found.append(ChangedDefinition(path, how, definition, before.signature, lines))
    kept = set(pairs.values())
    found += [
        ChangedDefinition(path, How.REMOVED, gone, gone.signature, lost[gone])
        for gone in old
        if gone not in kept
    ]
    whole = {
        (each.how, each.definition.qualified)
        for each in found
        if each.how in (How.ADDED, How.REMOVED) and each.definition.kind != Kind.IMPL
    }
    return [each for each in found if (each.how, each.definition.parent) not in whole]
