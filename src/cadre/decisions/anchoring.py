"""Choosing a decision's anchors: the places that the user gives, or else those that the decision's text names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Kind, Role
from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.text import globs, paths
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import keywords, terms
from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Place
from cadre.drift.mentions import PATH, SYMBOL, mentions
from cadre.graph import symbols, uses
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.edges import Graph
from cadre.syntax.roles import locale_of
from cadre.workspace.workspace import Workspace

MOST_ANCHORS = 50
_NOT_CODE = (Kind.HEADING, Kind.ADR, Kind.KEY)
_LISTED = 5
_MOST_FILES = 20
_FEW_WATCHED = 3
_SHORT_LINES = 20


class NamedPlaces(NamedTuple):
    places: list[Place]
    ambiguous: list[str]
    """Names that can mean more than one thing."""
    unknown: list[str]
    """Names that mean nothing in the checkout."""


def _places(matches: Iterable[symbols.Symbol]) -> list[Place]:
    return list(dict.fromkeys(Place(symbol.path, symbol.definition.qualified) for symbol in matches))


def _files_named(workspace: Workspace, name: str) -> list[Place]:
    files = workspace.view.files
    return [Place(name)] if name in files else [Place(path) for path in files if path.endswith(f"/{name}")]


def _unambiguous(given: str, places: list[Place]) -> Place:
    if len(places) > 1:
        listed = ", ".join(map(str, places[:_LISTED])) + (", …" if len(places) > _LISTED else "")
        raise CadreError(f"The anchor {one_line(given, 80)!r} is ambiguous. Give one of: {listed}.")
    return places[0]


def _tracked_file(workspace: Workspace, given: str) -> str:
    path = workspace.resolve(given)
    if path not in workspace.view.files and (namesakes := _files_named(workspace, given)):
        path = _unambiguous(given, namesakes).path
    workspace.source(path)
    if path not in workspace.view.files:
        raise CadreError(
            f"{paths.shown(path)} is ignored by git, so it cannot be followed. Anchor a tracked file."
        )
    return path


def _glob_place(workspace: Workspace, given: str) -> Place | None:
    """The glob for an anchor that names a folder or is a glob. None for any other anchor."""
    files = workspace.view.files
    if "::" in given or not given.strip() or (path := workspace.resolve(given)) in files:
        return None
    if "*" in path:
        if not globs.select(path, files):
            raise CadreError(f"No file matches {one_line(given, 80)!r}.")
        return Place(path)
    folders = {""}
    if path:
        folders = {file[: at + len(path)] for file in files if (at := f"/{file}".find(f"/{path}/")) >= 0}
    # A bare word is more likely a symbol than the end of some folder's path.
    if path in folders or (given.endswith("/") and len(folders) == 1):
        return Place(f"{path if path in folders else folders.pop()}/**".lstrip("/"))
    return None


def _given_place(workspace: Workspace, given: str) -> Place:
    """Resolve an anchor as typed: `path`, `path::symbol`, a symbol that is defined once, a folder or a glob."""
    if glob := _glob_place(workspace, given):
        return glob
    name, separator, symbol = given.partition("::")
    if not name.strip() or (separator and not symbol.strip()):
        raise UsageError(f"The anchor {one_line(given, 80)!r} is incomplete. Give a path, or path::symbol.")
    is_file = workspace.resolve(name) in workspace.view.files or _files_named(workspace, name)
    if not is_file and (matches := symbols.everywhere(workspace.view, given)):
        return _unambiguous(given, _places(matches))
    if not is_file and given.isidentifier() and not (workspace.repo.root / given).exists():
        raise symbols.no_such_symbol(workspace, given, "", [])
    path = _tracked_file(workspace, name)
    if not symbol:
        return Place(path)
    places = _places(symbols.find(workspace, symbol, path))
    return Place(path, symbol) if Place(path, symbol) in places else _unambiguous(given, places)


def _definitions_named(workspace: Workspace, name: str, named_files: set[str]) -> list[Place]:
    """Where a name is defined. Definitions in `named_files` are preferred, and then those in source files."""
    view = workspace.view
    matches = symbols.everywhere(view, name)
    in_code = [symbol for symbol in matches if symbol.definition.kind not in _NOT_CODE or name.isupper()]
    in_named_files = [symbol for symbol in in_code if symbol.path in named_files]
    in_source = [symbol for symbol in in_code if view.files[symbol.path].role == Role.SOURCE]
    # Saved data, such as a test's fixture, has all sorts of words as its keys.
    outside_data = [symbol for symbol in in_code if view.files[symbol.path].role != Role.DATA]
    return _places(in_named_files or in_source or outside_data)


def named_places(workspace: Workspace, text: str) -> NamedPlaces:
    mentioned = list(mentions(text))
    names = dict.fromkeys(mention.name for mention in mentioned if mention.kind == PATH)
    meanings = {name: _files_named(workspace, name.removeprefix("./")) for name in names}
    files = {places[0].path for places in meanings.values() if len(places) == 1}
    for name in dict.fromkeys(mention.name for mention in mentioned if mention.kind == SYMBOL):
        meanings[name] = meanings.get(name) or _definitions_named(workspace, name, files)
    unambiguous = dict.fromkeys(places[0] for places in meanings.values() if len(places) == 1)
    # "`sign` in auth.py" is about the function, not about all of the file.
    narrowed = {Place(place.path) for place in unambiguous if place.symbol}
    places = [
        place
        for place in unambiguous
        if place not in narrowed
        and not is_secret_path(place.path)
        and not workspace.view.files[place.path].skip
    ]
    ambiguous = [name for name, places in meanings.items() if len(places) > 1]
    return NamedPlaces(
        places[:MOST_ANCHORS], ambiguous, [name for name, places in meanings.items() if not places]
    )


def given_places(workspace: Workspace, given: Sequence[str]) -> list[Place]:
    if len(given) > MOST_ANCHORS:
        raise UsageError(f"A decision takes at most {MOST_ANCHORS} anchors, not {len(given):,}.")
    return list(dict.fromkeys(_given_place(workspace, anchor) for anchor in given))


def _depended_on(graph: Graph, place: Place) -> Iterator[Place]:
    """The constants and settings that a function reads, and the helpers that nothing else calls."""
    definitions = graph.file(place.path).definitions
    anchored = [symbols.Symbol(place.path, item) for item in definitions if item.qualified == place.symbol]
    functions = [symbol for symbol in anchored if symbol.definition.kind in CALLABLE_KINDS]
    for edge in (edge for function in functions for edge in graph.outgoing(function) if edge.sure):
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
            outside_tests = (site for site in sites if graph.modules.role(site.path) is not Role.TEST)
            enclosing = (graph.enclosing_symbol(site.path, site.line) for site in outside_tests)
            if not unread and all(symbol in anchored for symbol in enclosing):
                yield Place(path, target.qualified)


def _worth_watching(code: Code, place: Place, subject: str) -> list[Place]:
    """The constants and helpers of a function whose changes should make the decision stale.

    A short function is little more than its few helpers and constants, so all of them count. A long one does many
    things, so only the helpers that share a word with the decision count.
    """
    dependencies = list(dict.fromkeys(_depended_on(code.workspace.graph, place)))
    is_short = code.text(place).count("\n") < _SHORT_LINES
    words = set(keywords(subject)) - {*terms(place.symbol), *terms(place.path)}

    def is_relevant(dependency: Place) -> bool:
        text = code.text(dependency)
        is_one_value = "\n" not in text
        if len(dependencies) <= _FEW_WATCHED and (is_short or is_one_value):
            return True
        return not words.isdisjoint(terms(text if is_one_value else dependency.symbol.rpartition(".")[2]))

    return list(filter(is_relevant, dependencies))


def anchors_at(code: Code, places: Sequence[Place], subject: str) -> dict[Anchor, str]:
    """An anchor for each place as it is now and for what it depends on, each with its text.

    `subject` is the decision's title and rationale.
    """
    workspace = code.workspace
    anchors = {Anchor(place.path): "" for place in places if place.path not in workspace.view.files}
    places = [place for place in places if place.path in workspace.view.files]
    dependencies = dict.fromkeys(used for place in places for used in _worth_watching(code, place, subject))
    watched = [place for place in dependencies if place not in places and Place(place.path) not in places]
    code.load([place.path for place in places + watched])
    for place in places + list(filter(code.shape, watched))[:MOST_ANCHORS]:
        is_watched = place not in places
        shape = code.body_shape(place) if is_watched else code.shape(place)
        version = code.version(place.path)
        if shape is None or version is None:
            raise CadreError(f"{place} could not be parsed. Anchor the whole file instead.")
        commit, branch = workspace.index.marker().commit, workspace.status.branch
        is_committed = not workspace.view.is_draft(place.path)
        anchors[Anchor(*place, shape, version, commit, branch, is_committed, is_watched)] = code.text(place)
    return anchors
