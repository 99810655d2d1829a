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


class ChangeKind(StrEnum):
    REMOVED = "removed"
    SIGNATURE = "signature changed"
    CHANGED = "changed"
    ADDED = "added"


class ChangedDefinition(NamedTuple):
    path: str
    how: ChangeKind
    definition: Definition
    """The definition after the change, or before the change if it was removed."""
    old_signature: str = ""
    lines: int = 0
    """How many of its own lines of code were added or removed."""


def without_locals(definitions: Iterable[Definition]) -> list[Definition]:
    """Drops the definitions inside functions and methods, which count as part of those."""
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


def _compact_signature(definition: Definition) -> str:
    return _LAYOUT.sub("", definition.signature)


def _predecessors(old: Sequence[Definition], new: Sequence[Definition]) -> dict[Definition, Definition]:
    """Maps each new definition to its old one. Overloads share a name, so equal signatures are paired first."""
    pairs: dict[Definition, Definition] = {}
    keys: tuple[Callable[[Definition], object], ...] = (
        lambda item: (item.qualified, _compact_signature(item)),
        lambda item: item.qualified,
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
    """The changed definitions in file order, the removed last. An added or removed type stands for its members."""
    old, new = without_locals(old), without_locals(new)
    lost, gained = lines_by_owner(old, removed), lines_by_owner(new, added)
    pairs = _predecessors(old, new)
    changes = []
    for definition in new:
        if (before := pairs.get(definition)) is None:
            changes.append(ChangedDefinition(path, ChangeKind.ADDED, definition, lines=gained[definition]))
        elif lines := lost[before] + gained[definition]:
            same = definition.kind in VALUES or _compact_signature(before) == _compact_signature(definition)
            how = ChangeKind.CHANGED if same else ChangeKind.SIGNATURE
            changes.append(ChangedDefinition(path, how, definition, before.signature, lines))
    kept = set(pairs.values())
    for gone in old:
        if gone not in kept:
            changes.append(ChangedDefinition(path, ChangeKind.REMOVED, gone, gone.signature, lost[gone]))
    whole = {
        (change.how, change.definition.qualified)
        for change in changes
        if change.how in (ChangeKind.ADDED, ChangeKind.REMOVED) and change.definition.kind != Kind.IMPL
    }
    return [change for change in changes if (change.how, change.definition.parent) not in whole]
