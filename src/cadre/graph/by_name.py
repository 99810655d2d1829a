"""Callers, callees and subtypes from the index. These match by name, and a reply that shows them must say so."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cadre.base.model import Definition, FileInfo, Role
from cadre.base.text.terms import terms
from cadre.graph import imports as graph
from cadre.graph.checkout import Checkout
from cadre.graph.guess import FAR, TYPE_KINDS, Guess, Guesser, whole_word
from cadre.graph.parsed import references_in
from cadre.graph.symbols import Symbol, enclosing
from cadre.store.view import View

MOST_FILES = 40
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "__construct")
_MOST_CANDIDATES = 3


class Site(NamedTuple):
    path: str
    line: int
    definition: Definition | None
    """The innermost one around the line; None at the top level."""
    sure: bool = True
    """False where nothing but the name speaks for it, as with `anything.get()`."""


class Found(NamedTuple):
    sites: list[Site]
    """Sure ones first, and source before tests."""
    unread: int = 0
    """Files that may hold more, but lay beyond the limit."""
    passed_on: Sequence[Site] = ()
    """In a search for calls: where a function is used without one, so that its callers cannot be told."""


def may_hold(view: View, name: str) -> list[FileInfo]:
    """The indexed files with the name's term; all of them for a name too short or too long to have one."""
    term = terms(name)[-1:]
    files = (info for info, _ in view.search(term)) if term else view.files.values()
    return [info for info in files if not info.skip]


def files_naming(checkout: Checkout, guesser: Guesser, path: str, name: str) -> list[str]:
    """The files in the language of `path` that may hold the name, nearest in the import graph first."""
    view = checkout.view
    language = guesser.family_of(path)
    hops = graph.importers(view, [path], FAR - 1) | {path: 0}
    folder = path.rpartition("/")[0]

    def remoteness(other: str) -> tuple[int, bool, str]:
        unlinked = FAR - (other.rpartition("/")[0] == folder)
        return hops.get(other, unlinked), view.files[other].role is not Role.SOURCE, other

    kin = [info.path for info in may_hold(view, name) if guesser.family_of(info.path) == language]
    return sorted(kin, key=remoteness)


def _holding(checkout: Checkout, paths: Sequence[str], name: str, most_files: int) -> tuple[list[str], int]:
    """The first files that really hold the name, and how many were not looked at."""
    word = whole_word(name)
    found: list[str] = []
    for position, path in enumerate(paths):
        if len(found) == most_files or position == 10 * most_files:
            return found, len(paths) - position
        if word.search(checkout.source(path).text):
            found.append(path)
    return found, 0


def files_holding(checkout: Checkout, guesser: Guesser, path: str, name: str) -> list[str]:
    """`path`, and then every other file in its language that holds the name."""
    named = files_naming(checkout, guesser, path, name)
    return list(dict.fromkeys([path, *_holding(checkout, named, name, len(named))[0]]))


def in_order(checkout: Checkout, sites: Iterable[Site]) -> list[Site]:
    files = checkout.view.files
    distinct = dict.fromkeys(sites)
    kept = [site for site in distinct if site.sure or site._replace(sure=True) not in distinct]
    return sorted(kept, key=lambda site: (not site.sure, files[site.path].role is Role.TEST))


def _site(guesser: Guesser, path: str, line: int, target: Symbol) -> Site | None:
    """The line as a use of the target, unless the name means something else there."""
    fitting = [
        guess
        for guess in guesser.meanings(path, line, target.definition.name)
        if any(
            other == target.path and each.qualified == target.definition.qualified
            for other, each in guess.candidates
        )
    ]
    sure = any(guess.sure for guess in fitting)
    return Site(path, line, enclosing(guesser.definitions(path), line), sure) if fitting else None


def _related(checkout: Checkout, targets: Sequence[Symbol], relation: str, most_files: int) -> list[Found]:
    guesser = Guesser(checkout)
    chosen = [
        _holding(checkout, files_naming(checkout, guesser, path, each.name), each.name, most_files)
        for path, each in targets
    ]
    parsed = references_in(checkout, {path for paths, _ in chosen for path in paths})
    found = []
    for target, (paths, unread) in zip(targets, chosen, strict=True):
        sites = [
            _site(guesser, path, reference.line, target)
            for path in paths
            for reference in parsed[path]
            if reference.name == target.definition.name and reference.relation == relation
        ]
        found.append(Found(in_order(checkout, filter(None, sites)), unread))
    return found


def called_as(checkout: Checkout, path: str, definition: Definition) -> Symbol:
    """A constructor is called by the name of its class."""
    if definition.name in _CONSTRUCTORS:
        for other in checkout.view.definitions(path):
            if other.qualified == definition.parent and other.kind in TYPE_KINDS:
                return Symbol(path, other)
    return Symbol(path, definition)


def callers_of_each(
    checkout: Checkout, targets: Sequence[Symbol], most_files: int = MOST_FILES
) -> list[Found]:
    """One answer for each target, from at most `most_files` files each, with a single worker."""
    return _related(checkout, [called_as(checkout, *target) for target in targets], "call", most_files)


def callers(checkout: Checkout, path: str, definition: Definition, most_files: int = MOST_FILES) -> Found:
    return callers_of_each(checkout, [Symbol(path, definition)], most_files)[0]


def subtypes(checkout: Checkout, targets: Sequence[Symbol], most_files: int = MOST_FILES) -> list[Found]:
    """For each type, where it is named as a base class, interface or trait."""
    return _related(checkout, targets, "extends", most_files)


def mentions(checkout: Checkout, path: str, definition: Definition, most_files: int = MOST_FILES) -> Found:
    """Every line on which the name may mean this definition, comments and strings included."""
    guesser = Guesser(checkout)
    name = definition.name
    paths, unread = _holding(checkout, files_naming(checkout, guesser, path, name), name, most_files)
    sites = [
        _site(guesser, other, number, Symbol(path, definition))
        for other in paths
        for number, line in enumerate(checkout.source(other).lines, 1)
        if name in line
        and not any(each.line == number and each.name == name for each in guesser.definitions(other))
    ]
    return Found(in_order(checkout, filter(None, sites)), unread)


def _plausible(guesser: Guesser, path: str, guess: Guess) -> list[Symbol]:
    near = [each for each in guess.candidates if guess.sure or guesser.distance(path, each.path) < FAR - 1]
    return near if guess.sure or len(near) <= _MOST_CANDIDATES else []


def callees_of_each(checkout: Checkout, targets: Sequence[Symbol]) -> list[Found]:
    """For each target, the repository's definitions that it calls, in the order of the calls."""
    guesser = Guesser(checkout)
    parsed = references_in(checkout, {path for path, _ in targets})
    found = []
    for path, definition in targets:
        sites = [
            Site(other, each.line, each, guess.sure)
            for reference in parsed[path]
            if reference.relation == "call" and definition.start <= reference.line <= definition.end
            for guess in guesser.meanings(path, reference.line, reference.name)
            for other, each in _plausible(guesser, path, guess)
        ]
        found.append(Found(in_order(checkout, sites)))
    return found


def callees(checkout: Checkout, path: str, definition: Definition) -> Found:
    return callees_of_each(checkout, [Symbol(path, definition)])[0]
