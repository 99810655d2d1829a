"""Finding the definitions that a caller means by a symbol and a file."""

import re

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Definition, Kind
from cadre.base.text import paths
from cadre.base.text.quoting import listed, one_line
from cadre.features.navigate.engine import Engine, Spot
from cadre.features.navigate.engines import Engines
from cadre.graph import symbols
from cadre.graph.code_file import TYPE_KINDS
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import is_code
from cadre.syntax.nesting import enclosing
from cadre.workspace.workspace import Workspace

_QUALIFIED_NAME = re.compile(r"(?:(.*)\.)?(#?[\w$]+)(?::([0-9]{1,9}))?")
_MOST_USES_TRIED = 30
_LISTED = 8


def require_indexed(workspace: Workspace, path: str) -> None:
    workspace.source(path)
    if (info := workspace.view.files.get(path)) is None or info.skip:
        why = info.skip if info else "git ignores it"
        raise CadreError(
            f"{paths.shown(path)} is not indexed ({why}), so it cannot be navigated. Read it instead."
        )


def _preferring_code(workspace: Workspace, matches: list[Symbol]) -> list[Symbol]:
    """Drops the headings, keys, `impl` blocks and test titles that only repeat a name, if any other match remains."""
    files = workspace.view.files
    matches = [symbol for symbol in matches if is_code(files[symbol.path].language)] or matches
    return [symbol for symbol in matches if symbol.definition.kind not in (Kind.IMPL, Kind.TEST)] or matches


def without_overloads(matches: list[Symbol]) -> list[Symbol]:
    first: dict[tuple[str, str], Symbol] = {}
    for symbol in matches:
        first.setdefault((symbol.path, symbol.definition.qualified), symbol)
    return list(first.values())


def _local_symbol(engine: Engine, spot: Spot) -> Symbol:
    """Makes a symbol for a local, a parameter or an attribute set on `self`, which the index does not list."""
    definitions = engine.graph.file(spot.path).definitions
    before = engine.lines(spot.path)[spot.line - 1][: spot.column]
    around = enclosing(definitions, spot.line)
    is_field = before.endswith(".") or bool(around and around.kind in TYPE_KINDS)
    types = (definition for definition in definitions if definition.kind in TYPE_KINDS)
    owner = enclosing(types, spot.line) if is_field else around
    text = one_line(engine.workspace.source(spot.path).lines[spot.line - 1])
    kind = Kind.FIELD if is_field else Kind.VARIABLE
    parent = owner.qualified if owner else ""
    definition = Definition(spot.name, kind, parent, text, spot.line, spot.line, spot.line, exported=False)
    return Symbol(spot.path, definition)


def _definitions_of_uses(engine: Engine, path: str, qualifier: str, name: str, line: int) -> list[Symbol]:
    """Resolves the file's uses of `qualifier.name`, or else of `name` inside the definition called `qualifier`."""

    def is_qualified(spot: Spot) -> bool:
        return engine.lines(path)[spot.line - 1].endswith(f"{qualifier}.", 0, spot.column)

    spots = engine.spots(path, line, name) if line else list(engine.spots_in(path, name))
    if qualifier:
        definitions = engine.graph.file(path).definitions
        scopes = [scope for scope in definitions if f".{scope.qualified}".endswith(f".{qualifier}")]
        spots = list(filter(is_qualified, spots)) or [spot for spot in spots if enclosing(scopes, spot.line)]
    origins = dict.fromkeys(
        origin for spot in spots[:_MOST_USES_TRIED] for origin in engine.definitions(spot)
    )
    indexed = [spot for spot in origins if spot.path and not engine.workspace.view.files[spot.path].skip]
    if origins and not indexed:
        raise CadreError(f"In {paths.shown(path)}, {name} comes from outside the repository's indexed files.")
    matches = [engine.symbol_at(spot) or _local_symbol(engine, spot) for spot in indexed]
    if members := [match for match in matches if f".{match.definition.parent}".endswith(f".{qualifier}")]:
        return members
    # `Cart.total` does not mean a `total` that Cart merely calls.
    return matches if not qualifier or any(map(is_qualified, spots)) else []


def _inherited(engine: Engine, types: list[Symbol], name: str) -> list[Symbol]:
    for base in engine.ancestors(types):
        if members := engine.members_named(base, name):
            return [Symbol(base.path, member) for member in members]
    return []


def _find_by_use(engines: Engines, symbol: str, path: str) -> list[Symbol]:
    """Resolves a symbol from where it is used: in the given file, or else in the file that defines its qualifier."""
    if not (match := _QUALIFIED_NAME.fullmatch(symbol.strip())):
        return []
    qualifier, name, line = match[1] or "", match[2], int(match[3] or 0)
    owners = symbols.everywhere(engines.workspace.view, qualifier) if qualifier else []
    owners = without_overloads(_preferring_code(engines.workspace, owners))
    if not (path := path or (owners[0].path if len(owners) == 1 else "")):
        return []
    types = [owner for owner in owners if owner.path == path and owner.definition.kind in TYPE_KINDS]

    def resolve(engine: Engine) -> list[Symbol]:
        return _inherited(engine, types, name) or _definitions_of_uses(engine, path, qualifier, name, line)

    return engines.ask(path, resolve)[1]


def find(engines: Engines, symbol: str, path: str) -> list[Symbol]:
    """Every definition that the symbol can mean, source files first. If there is none, the error names near ones."""
    if not symbol.strip():
        raise UsageError("Give a symbol, such as Session.send.")
    workspace, view = engines.workspace, engines.workspace.view
    in_file = []
    if not path:
        matches = symbols.everywhere(view, symbol) or _find_by_use(engines, symbol, "")
    elif (workspace.repo.root / paths.to_os(path)).is_dir():
        matches = [match for match in symbols.everywhere(view, symbol) if match.path.startswith(f"{path}/")]
    else:
        require_indexed(workspace, path)
        in_file = [Symbol(path, definition) for definition in view.definitions(path)]
        matches = symbols.matching(in_file, symbol) or _find_by_use(engines, symbol, path)
    if not matches:
        raise symbols.no_such_symbol(workspace, symbol, path, in_file)
    return _preferring_code(workspace, matches)


def ambiguous(symbol: str, matches: list[Symbol]) -> CadreError:
    named = listed(list(map(str, matches)), _LISTED)
    return CadreError(
        f"{one_line(symbol, 80)!r} is ambiguous: it can mean {len(matches)} definitions: {named}. "
        "Name the file, qualify the name, or add :LINE."
    )
