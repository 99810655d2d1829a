"""Choosing a decision's anchors: those given, or those that its text names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Kind, Role
from cadre.base.secrets.files import is_secret_path
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.drift.decisions.code import Code, Place
from cadre.drift.mentions import PATH, SYMBOL, mentions
from cadre.graph import symbols
from cadre.store.decisions import Anchor
from cadre.workspace.workspace import Workspace

MOST_ANCHORS = 50
_NOT_CODE = (Kind.HEADING, Kind.ADR, Kind.KEY)
_LISTED = 5


class Named(NamedTuple):
    places: list[Place]
    ambiguous: list[str]
    """Names that can mean more than one thing."""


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


def given_place(workspace: Workspace, given: str) -> Place:
    """From `path`, `path::symbol`, or a symbol that is defined once."""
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
    found = [each for each in symbols.everywhere(view, name) if each.definition.kind not in _NOT_CODE]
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
    return Named(places[:MOST_ANCHORS], [name for name, places in meanings.items() if len(places) > 1])


def given_places(workspace: Workspace, given: Sequence[str]) -> list[Place]:
    if len(given) > MOST_ANCHORS:
        raise UsageError(f"A decision takes at most {MOST_ANCHORS} anchors, not {len(given):,}.")
    return list(dict.fromkeys(given_place(workspace, each) for each in given))


def anchors_at(code: Code, places: Sequence[Place]) -> dict[Anchor, str]:
    """An anchor for each place as it is now, with its text."""
    code.load([place.path for place in places])
    workspace = code.checkout
    anchors = {}
    for place in places:
        shape, version = code.shape(place), code.version(place.path)
        if shape is None or version is None:
            raise CadreError(f"{place} could not be parsed. Anchor the whole file instead.")
        origin = (
            workspace.index.marker().commit,
            workspace.status.branch,
            not workspace.view.is_draft(place.path),
        )
        anchors[Anchor(place.path, place.symbol, shape, version, *origin)] = code.text(place)
    return anchors
