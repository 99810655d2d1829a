"""Choosing a decision's anchors: those given, or those that its text names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Kind, Role
from cadre.base.secrets.files import is_secret_path
from cadre.base.text import globs, paths
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import keywords, terms
from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Place
from cadre.drift.mentions import PATH, SYMBOL, mentions
from cadre.graph import symbols, uses
from cadre.graph.edges import Graph
from cadre.graph.files import CALLABLE_KINDS
from cadre.syntax.roles import locale_of
from cadre.workspace.workspace import Workspace

MOST_ANCHORS = 50
_NOT_CODE = (Kind.HEADING, Kind.ADR, Kind.KEY)
_LISTED = 5
_MOST_FILES = 20
_FEW_WATCHED = 3
_SHORT_LINES = 20


class Named(NamedTuple):
    places: list[Place]
    ambiguous: list[str]
    """Names that can mean more than one thing."""
    unknown: list[str]
    """Names that mean nothing in the checkout."""


def _places(found: Iterable[symbols.Symbol]) -> list[Place]:
    return list(dict.fromkeys(Place(each.path, each.definition.qualified) for each in found))


def _files_called(workspace: Workspace, name: str) -> list[Place]:
    files = workspace.view.files
    return [Place(name)] if name in files else [Place(path) for path in files if path.endswith(f"/{name}")]


def _only(given: str, places: list[Place]) -> Place:
    if len(places) > 1:
        listed = ", ".join(map(str, places[:_LISTED])) + (", …" if len(places) > _LISTED else "")
        raise CadreError(f"The anchor {one_line(given, 80)!r} is ambiguous. Give one of: {listed}.")
    return places[0]


def _file(workspace: Workspace, given: str) -> str:
    path = workspace.resolve(given)
    if path not in workspace.view.files and (alike := _files_called(workspace, given)):
        path = _only(given, alike).path
    workspace.source(path)
    if path not in workspace.view.files:
        raise CadreError(
            f"{paths.shown(path)} is ignored by git, so it cannot be followed. Anchor a tracked file."
        )
    return path


def _rule(workspace: Workspace, given: str) -> Place | None:
    files = workspace.view.files
    if "::" in given or not given.strip() or (path := workspace.resolve(given)) in files:
        return None
    if "*" in path:
        if not globs.select(path, files):
            raise CadreError(f"No file matches {one_line(given, 80)!r}.")
        return Place(path)
    folders = (
        {each[: at + len(path)] for each in files if (at := f"/{each}".find(f"/{path}/")) >= 0}
        if path
        else {""}
    )
    # A bare word is more likely a symbol than the end of some folder's path.
    if path in folders or (given.endswith("/") and len(folders) == 1):
        return Place(f"{path if path in folders else folders.pop()}/**".lstrip("/"))
    return None


def given_place(workspace: Workspace, given: str) -> Place:
    """From `path`, `path::symbol`, a symbol that is defined once, a folder or a glob."""
    if rule := _rule(workspace, given):
        return rule
    name, separator, symbol = given.partition("::")
    if not name.strip() or (separator and not symbol.strip()):
        raise UsageError(f"The anchor {one_line(given, 80)!r} is incomplete. Give a path, or path::symbol.")
    is_file = workspace.resolve(name) in workspace.view.files or _files_called(workspace, name)
    if not is_file and (found := symbols.everywhere(workspace.view, given)):
        return _only(given, _places(found))
    if not is_file and given.isidentifier() and not (workspace.repo.root / given).exists():
        raise symbols.no_such_symbol(workspace, given, "", [])
    path = _file(workspace, name)
    if not symbol:
        return Place(path)
    places = _places(symbols.find(workspace, symbol, path))
    return Place(path, symbol) if Place(path, symbol) in places else _only(given, places)


def _defined(workspace: Workspace, name: str, files: set[str]) -> list[Place]:
    """A file that the text also names settles a tie, and so does being the only one outside tests."""
    view = workspace.view
    found = [
        each
        for each in symbols.everywhere(view, name)
        if each.definition.kind not in _NOT_CODE or name.isupper()
    ]
    in_files = [each for each in found if each.path in files]
    return _places(in_files or [each for each in found if view.files[each.path].role == Role.SOURCE] or found)


def named_places(workspace: Workspace, text: str) -> Named:
    found = list(mentions(text))
    names = dict.fromkeys(each.name for each in found if each.kind == PATH)
    meanings = {name: _files_called(workspace, name.removeprefix("./")) for name in names}
    files = {places[0].path for places in meanings.values() if len(places) == 1}
    for name in dict.fromkeys(each.name for each in found if each.kind == SYMBOL):
        meanings[name] = meanings.get(name) or _defined(workspace, name, files)
    sure = dict.fromkeys(places[0] for places in meanings.values() if len(places) == 1)
    # "`sign` in auth.py" is about the function, not about all of the file.
    narrowed = {Place(place.path) for place in sure if place.symbol}
    places = [
        place
        for place in sure
        if place not in narrowed
        and not is_secret_path(place.path)
        and not workspace.view.files[place.path].skip
    ]
    ambiguous = [name for name, places in meanings.items() if len(places) > 1]
    return Named(places[:MOST_ANCHORS], ambiguous, [name for name, places in meanings.items() if not places])


def given_places(workspace: Workspace, given: Sequence[str]) -> list[Place]:
    if len(given) > MOST_ANCHORS:
        raise UsageError(f"A decision takes at most {MOST_ANCHORS} anchors, not {len(given):,}.")
    return list(dict.fromkeys(given_place(workspace, each) for each in given))


def _depended_on(graph: Graph, place: Place) -> Iterator[Place]:
    """The constants and settings that a function reads, and the helpers that nothing else calls."""
    own = [
        symbols.Symbol(place.path, each)
        for each in graph.file(place.path).definitions
        if each.qualified == place.symbol
    ]
    for edge in (
        edge
        for each in own
        if each.definition.kind in CALLABLE_KINDS
        for edge in graph.outgoing(each)
        if edge.sure
    ):
        path, target = edge.target
        if target.qualified.startswith(f"{place.symbol}.") and path == place.path:
            continue
        is_value = target.kind is Kind.KEY or (
            target.kind in (Kind.VARIABLE, Kind.FIELD)
            and (target.name.isupper() or "const" in target.signature.split())
        )
        if is_value and not locale_of(path):
            yield Place(path, target.qualified)
        elif target.kind in CALLABLE_KINDS and edge.kind == "call":
            sites, unread, _ = uses.callers(graph, edge.target, _MOST_FILES)
            others = (site for site in sites if graph.modules.role(site.path) is not Role.TEST)
            if not unread and all(graph.step_at(site.path, site.line) in own for site in others):
                yield Place(path, target.qualified)


def _worth_watching(code: Code, place: Place, subject: str) -> list[Place]:
    """A short function is little more than its helpers and constants.

    A long one does many things, so of its helpers only those count that the decision speaks of.
    """
    found = list(dict.fromkeys(_depended_on(code.workspace.graph, place)))
    is_short = code.text(place).count("\n") < _SHORT_LINES
    words = set(keywords(subject)) - {*terms(place.symbol), *terms(place.path)}

    def counts(each: Place) -> bool:
        text = code.text(each)
        is_one_value = "\n" not in text
        if len(found) <= _FEW_WATCHED and (is_short or is_one_value):
            return True
        return not words.isdisjoint(terms(text if is_one_value else each.symbol.rpartition(".")[2]))

    return list(filter(counts, found))


def anchors_at(code: Code, places: Sequence[Place], subject: str) -> dict[Anchor, str]:
    """An anchor for each place as it is now and for what it depends on, each with its text.

    `subject` is the decision's title and rationale.
    """
    workspace = code.workspace
    anchors = {Anchor(place.path): "" for place in places if place.path not in workspace.view.files}
    places = [place for place in places if place.path in workspace.view.files]
    watched = [
        each
        for each in dict.fromkeys(each for place in places for each in _worth_watching(code, place, subject))
        if each not in places and Place(each.path) not in places
    ]
    code.load([place.path for place in places + watched])
    for place in places + [each for each in watched if code.shape(each)][:MOST_ANCHORS]:
        shape = code.shape(place) if place in places else code.behaviour(place)
        version = code.version(place.path)
        if shape is None or version is None:
            raise CadreError(f"{place} could not be parsed. Anchor the whole file instead.")
        origin = (
            workspace.index.marker().commit,
            workspace.status.branch,
            not workspace.view.is_draft(place.path),
        )
        anchors[Anchor(place.path, place.symbol, shape, version, *origin, place not in places)] = code.text(
            place
        )
    return anchors
