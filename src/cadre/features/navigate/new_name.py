"""Checking the new name in a rename: whether it is allowed, and what it would collide with."""

import builtins
import keyword
import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from cadre.base.errors import UsageError
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.features.navigate.engine import Engine, Spot
from cadre.graph.code_file import TYPE_KINDS
from cadre.graph.symbols import Symbol
from cadre.graph.uses import files_holding
from cadre.syntax.languages import family
from cadre.syntax.nesting import enclosing

_TYPE_WORDS = ("any", "bigint", "boolean", "never", "number", "object", "string", "symbol", "unknown")
_LONGEST_NAME = 200
_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?:^\s*\*|/\*|(?:^|\s)(?:#\s|//)).*"""
)


def _reserved_words(language: str) -> list[str]:
    if language == "python":
        return [*keyword.kwlist, "__debug__"]
    table = tomllib.loads(Path(__file__).with_name("reserved.toml").read_text("utf-8"))
    return str(table.get(language, "")).split()


def check_name(language: str, target: Symbol, new_name: str) -> None:
    language = "typescript" if family(language) == "typescript" else language
    old, shown = target.definition.name, repr(one_line(new_name, 60))
    spelled = new_name
    if language == "typescript":
        spelled = (new_name.removeprefix("#") if old.startswith("#") else new_name).replace("$", "_")
    changes_privacy = old.startswith("#") != new_name.startswith("#")
    if not spelled.isidentifier() or len(new_name) > _LONGEST_NAME or changes_privacy:
        raise UsageError(f"{shown} is not a valid name for {old}.")
    reserved = _reserved_words(language)
    if language == "typescript" and target.definition.kind in TYPE_KINDS:
        reserved += _TYPE_WORDS
    if new_name in reserved:
        raise UsageError(f"{shown} is a reserved word. Choose another name.")
    if new_name == old:
        raise UsageError(f"{target} has that name already.")
    is_dunder = language == "python" and re.fullmatch(r"__\w+__", old)
    if is_dunder or (language, old) == ("typescript", "constructor"):
        raise UsageError(f"The language itself looks for {old}, so it has to keep its name.")


def _type_hierarchy(engine: Engine, types: list[Symbol]) -> list[Symbol]:
    """These types, their subtypes, and the base types of all of them."""
    sites = [site for owner in types for site in engine.implementations(owner).sites]
    subtypes = [Symbol(site.path, site.definition) for site in sites if site.definition]
    hierarchy = list(dict.fromkeys(types + subtypes))
    return hierarchy + engine.ancestors(hierarchy)


def _member_collisions(
    engine: Engine, target: Symbol, spots: Collection[Spot], new_name: str
) -> Iterator[str]:
    renamed = {target, *filter(None, map(engine.symbol_at, spots))}
    owners = [owner for member in sorted(renamed) for owner in engine.graph.parents(member)]
    for path, owner in _type_hierarchy(engine, owners):
        lines = [member.line for member in engine.members_named(Symbol(path, owner), new_name)]
        lines += [
            spot.line
            for spot in engine.spots_in(path, new_name)
            if owner.line <= spot.line <= owner.end
            and engine.lines(path)[spot.line - 1].endswith(("self.", "this.", "cls."), 0, spot.column)
        ]
        if lines:
            yield f"{owner.qualified} already has {new_name} ({paths.shown(path)}:{lines[0]})"


def _is_bare(line: str, column: int) -> bool:
    """Whether a name stands in code by itself: not after a dot, in a comment or in quotes."""
    quoted = any(match.start() <= column < match.end() for match in _STRING_OR_COMMENT.finditer(line))
    return not quoted and (not line.endswith(".", 0, column) or line.endswith("...", 0, column))


def _scope_collisions(
    engine: Engine, target: Symbol, spots: Collection[Spot], new_name: str
) -> Iterator[str]:
    """Reports each file in which both the old name and the new one stand unqualified, and would become one name."""
    scopes = [owner.definition for owner in engine.graph.parents(target)]
    files = [spot.path for spot in spots if _is_bare(engine.lines(spot.path)[spot.line - 1], spot.column)]
    for path in dict.fromkeys([target.path, *files]):
        for spot in engine.spots_in(path, new_name):
            in_scope = path != target.path or not scopes or enclosing(scopes, spot.line)
            is_member = (symbol := engine.symbol_at(spot)) is not None and engine.is_member(symbol)
            if in_scope and not is_member and _is_bare(engine.lines(path)[spot.line - 1], spot.column):
                yield f"{new_name} is already in use at {paths.shown(path)}:{spot.line}"
                break


def find_collisions(engine: Engine, target: Symbol, spots: Collection[Spot], new_name: str) -> list[str]:
    if engine.is_member(target):
        # Finding all subtypes is slow, and most new names are new to the whole repository.
        files = files_holding(engine.graph, target.path, new_name)
        is_known = any(any(engine.spots_in(path, new_name)) for path in files)
        return list(_member_collisions(engine, target, spots, new_name)) if is_known else []
    messages = list(_scope_collisions(engine, target, spots, new_name))
    if engine.graph.file(target.path).family == "python" and hasattr(builtins, new_name):
        messages.append(f"{new_name} would hide a builtin")
    return messages
