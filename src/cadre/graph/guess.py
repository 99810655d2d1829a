"""Which definitions a name can mean where it stands, judged by its qualifier and the import graph alone."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from cadre.base.model import Definition, Kind
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.graph.checkout import Checkout
from cadre.graph.symbols import Symbol, enclosing

FAR = 3
"""The distance between files that no import joins."""
CALLABLE_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
TYPE_KINDS = (Kind.CLASS, Kind.INTERFACE, Kind.STRUCT, Kind.ENUM, Kind.TYPE)

_FAMILIES = {"tsx": "typescript", "javascript": "typescript", "cpp": "c", "kotlin": "java"}
_IMPORTS_EVERY_NAME = ("python", "typescript", "rust")
_NAMES_ITS_RECEIVER = ("python", "typescript", "rust", "go", "php")
_OWN_OBJECT = ("self", "this", "cls", "Self", "static")
_BARRELS = ("__init__", "index", "mod", "lib")
_QUALIFIER = re.compile(r"(\w*)[)\]>!?]*\s*(?:\.|->|::)$")
_UNKNOWN_RECEIVER = "?"


class Guess(NamedTuple):
    candidates: Sequence[Symbol] = ()
    sure: bool = False
    """One definition fits, and more than its name speaks for it."""
    distance: int = FAR


def family(language: str) -> str:
    """Languages of one family can call each other."""
    return _FAMILIES.get(language, language)


def whole_word(name: str) -> re.Pattern[str]:
    # The name comes first, so that the search can skip ahead to it.
    return re.compile(rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])")


def _is_method_or_field(definition: Definition) -> bool:
    return definition.kind in (Kind.METHOD, Kind.FIELD)


def _owner(definition: Definition) -> str:
    return definition.parent.rpartition(".")[2]


class Guesser:
    """Holds what one call has looked up."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._view = checkout.view
        self.definitions = cache(self._view.definitions)
        self._imported = cache(self._imported_by)
        self._reach = cache(self._reach_of)
        self._named = cache(self._named_in_family)

    def family_of(self, path: str) -> str:
        return family(self._view.files[path].language)

    def parents(self, symbol: Symbol) -> list[Symbol]:
        """The definitions in its file that it belongs to; several where they share a name."""
        path, inner = symbol
        return [Symbol(path, each) for each in self.definitions(path) if each.qualified == inner.parent]

    def is_member(self, symbol: Symbol) -> bool:
        """Whether it is reached through an object or a type, as a class's constant or inner class is too."""
        in_type = any(each.kind in TYPE_KINDS for _, each in self.parents(symbol))
        return in_type or _is_method_or_field(symbol.definition)

    def _named_in_family(self, name: str, language: str) -> list[Symbol]:
        return [
            Symbol(path, each)
            for path, each in self._view.named([name])
            if each.kind is not Kind.IMPL and self.family_of(path) == language
        ]

    def _imported_by(self, path: str) -> list[str]:
        return [imported for _, imported in self._view.edges_from([path])]

    def _reach_of(self, path: str) -> dict[str, int]:
        """What the file imports, also through modules that only pass names on, and then one hop more."""
        near = set(waiting := list(self._imported(path)))
        while waiting:
            if PurePosixPath(each := waiting.pop()).stem in _BARRELS:
                waiting += set(self._imported(each)) - near
                near.update(self._imported(each))
        beyond = {further: 2 for each in self._imported(path) for further in self._imported(each)}
        return beyond | dict.fromkeys(near, 1) | {path: 0}

    def distance(self, path: str, to: str) -> int:
        shares_package = path.rpartition("/")[0] == to.rpartition("/")[0]
        if path != to and shares_package and self.family_of(path) not in _IMPORTS_EVERY_NAME:
            return 1
        return self._reach(path).get(to, FAR)

    def meanings(self, path: str, line: int, name: str) -> list[Guess]:
        """One guess for each way in which the line qualifies the name."""
        lines = self._checkout.source(path).lines
        text = lines[line - 1] if line <= len(lines) else ""
        qualifiers = {_qualifier(text, found.start()) for found in whole_word(name).finditer(text)}
        return [self._meaning(path, line, name, qualifier) for qualifier in sorted(qualifiers)]

    def _meaning(self, path: str, line: int, name: str, qualifier: str) -> Guess:
        language = self.family_of(path)
        named = self._named(name, language)
        members = [each for each in named if _is_method_or_field(each.definition)]
        free = [each for each in named if not _is_method_or_field(each.definition)]
        if qualifier in _OWN_OBJECT or not (qualifier or language in _NAMES_ITS_RECEIVER):
            inside = enclosing(self.definitions(path), line)
            scope = f"{inside.qualified}." if inside else ""
            own = [
                each
                for each in members
                if each.path == path and scope.startswith(f"{each.definition.parent}.")
            ]
            return self._nearest(path, own or (members if qualifier else named))
        if not qualifier:
            nearest = self._nearest(path, [each for each in free if _in_scope(each, path)])
            return Guess() if nearest.distance == FAR and language in _IMPORTS_EVERY_NAME else nearest
        if through_type := [each for each in named if _owner(each.definition) == qualifier]:
            return self._nearest(path, through_type)
        if through_module := [each for each in free if self._is_module(qualifier, path, each.path)]:
            return self._nearest(path, through_module)
        # The receiver can be of any type, also one from a library: only a rare name tells.
        distance = self._nearest(path, members).distance
        is_rare = len({each.qualified for _, each in members}) == 1 and _is_compound(name)
        return Guess(members, is_rare and distance < FAR, distance)

    def _is_module(self, qualifier: str, path: str, module: str) -> bool:
        return qualifier in module.rpartition(".")[0].split("/") and self.distance(path, module) < FAR

    def _nearest(self, path: str, named: Sequence[Symbol]) -> Guess:
        distances = [self.distance(path, other) for other, _ in named]
        least = min(distances, default=FAR)
        nearest = [each for each, distance in zip(named, distances, strict=True) if distance == least]
        overloads = {(other, each.qualified) for other, each in nearest}
        return Guess(nearest, len(overloads) == 1 and least < FAR, least)


def _qualifier(text: str, column: int) -> str:
    before = text[max(column - 80, 0) : column]
    if before.endswith("...") or not (found := _QUALIFIER.search(before)):
        return ""
    return _UNKNOWN_RECEIVER if ")" in found[0] or "]" in found[0] else found[1] or _UNKNOWN_RECEIVER


def _in_scope(symbol: Symbol, path: str) -> bool:
    """A function inside another is not seen from other files."""
    found = symbol.definition
    return symbol.path == path or found.kind is not Kind.FUNCTION or found.exported or not found.parent


def _is_compound(name: str) -> bool:
    return any(term.endswith(WHOLE_MARK) for term in terms(name))
