"""Finds a method that was renamed or removed on only one side: in an interface, or in its implementations."""

import re
from collections.abc import Iterator
from posixpath import dirname

from cadre.base.model import Definition, Kind
from cadre.features.review.change import Change
from cadre.features.review.finding import Location
from cadre.features.review.removals import Removal
from cadre.graph.diffs.signatures import parameter_list, result_list
from cadre.graph.symbols import Symbol


def _declarations_left(change: Change, removal: Removal) -> Iterator[Symbol]:
    """The interfaces' declarations of a method that has lost its last implementation."""
    earlier = change.earlier.hierarchy
    family = change.earlier.file(removal.file.old.path).family
    namesakes = change.graph.names.members_named(removal.name, family)
    owner_stays = bool(change.graph.modules.types_named(removal.owner, family))
    if owner_stays and all(map(change.graph.hierarchy.is_abstract, namesakes)):
        for declared in namesakes:
            has_a_default = (
                change.line(Location(declared.path, declared.definition.end)).rstrip().endswith("}")
            )
            is_optional = has_a_default or f"{removal.name}?" in declared.definition.signature
            if not is_optional and earlier.stands_in_for(removal.symbol, declared):
                yield declared


def has_the_same_types(method: Definition, declared: Definition) -> bool:
    """Whether a method of Go takes and returns what an interface's does. Without that, it only has the same name."""

    def shape(own: Definition) -> tuple[int, list[str]]:
        parameters = parameter_list(own.signature, own.name) or []
        written = " ".join([*parameters, result_list(own.signature, own.name)])
        return len(parameters), sorted(set(re.findall(r"\b[A-Z]\w+", written)))

    is_clipped = method.signature.endswith("…") or declared.signature.endswith("…")
    return shape(method)[0] == shape(declared)[0] if is_clipped else shape(method) == shape(declared)


def is_private_to_another_package(declared: Symbol, path: str) -> bool:
    """Whether a file of Go cannot see a method's interface. Each package may have a private one of the same shape."""
    return declared.definition.parent[:1].islower() and dirname(path) != dirname(declared.path)


def _implementations_left(change: Change, removal: Removal) -> Iterator[Symbol]:
    """The implementations that still have the old name of an interface's renamed method, and lack the new one."""
    namesakes = change.graph.names.members_named(removal.name, "go") if removal.file.language == "go" else ()
    # In Go, the same method may serve another interface, which still asks for it.
    if not removal.successor or any(
        change.graph.hierarchy.is_abstract(other) and has_the_same_types(other.definition, removal.definition)
        for other in namesakes
    ):
        return
    for path, old in change.earlier.hierarchy.overrides_with_fakes(removal.symbol):
        file = change.graph.file(path)
        if file.family == "go" and is_private_to_another_package(removal.symbol, path):
            continue
        if file.family == "go" and not has_the_same_types(old, removal.definition):
            continue
        owner = change.graph.hierarchy.owner(Symbol(path, old))
        if not (owner and change.graph.modules.members(owner, removal.successor.name)):
            methods = (
                kept
                for kept in file.named(removal.name)
                if kept.kind is not Kind.FIELD or file.family != "go"
            )
            yield from (Symbol(path, kept) for kept in methods if kept.parent == old.parent)


def unmatched_members(change: Change, removal: Removal) -> list[Location]:
    """The declarations or implementations that lost their counterpart when a method was removed."""
    if removal.definition.kind is not Kind.METHOD:
        return []
    if change.earlier.hierarchy.is_abstract(removal.symbol):
        symbols = _implementations_left(change, removal)
    else:
        symbols = _declarations_left(change, removal)
    return [Location(path, definition.line) for path, definition in symbols if change.is_kept_current(path)]
