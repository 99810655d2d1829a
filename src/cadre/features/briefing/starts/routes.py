"""The route between two files or symbols: along calls where there are any, or else along imports."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Definition, Import, Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.base.text.terms import whole_word
from cadre.features.briefing.starts.leads import Leads, file_name, lines_around
from cadre.graph import imports as graph
from cadre.graph import symbols
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import language_of
from cadre.workspace.workspace import Workspace

_MAX_CALLS = 10
_BEAM_WIDTH = 150
_SHORT_DEFINITION_LINES = 25
_MAX_DOUBTFUL_STEPS = 2


class End(NamedTuple):
    path: str
    definitions: Sequence[Definition] = ()
    """The symbol's definitions: several if it is overloaded, and none if the end is a whole file."""

    def __str__(self) -> str:
        return self.definitions[0].qualified if self.definitions else shown(self.path)


class Step(NamedTuple):
    symbol: Symbol
    sure: bool = True
    called_on: int = 0
    """The line on which the previous step calls this symbol. 0 for the first step."""
    cost: float = 0.0
    link: str = ""
    """The label or kind of the edge that reaches this symbol. Empty for a plain call or use."""


def _resolve_end(workspace: Workspace, given: str) -> End:
    """Resolve one end of a route, given as a path, an unambiguous path suffix, `path::symbol` or a symbol."""
    if not (given := given.strip()):
        raise UsageError("paths needs a file or a symbol in both from and to.")
    files = workspace.view.files
    file, _, symbol = given.partition("::")
    path = workspace.resolve(file)
    matching_paths = [path]
    if path not in files:
        matching_paths = [other for other in files if other.endswith(f"/{file}") and "." in file]
    if len(matching_paths) > 1:
        choices = listed(list(map(shown, matching_paths)), 5)
        raise CadreError(f"{shown(file)} can mean {choices}. Give the whole path.")
    if matching_paths:
        return _symbol_end(workspace, given, symbol, matching_paths[0]) if symbol else End(matching_paths[0])
    if "/" in file or (language_of(file) and not symbols.everywhere(workspace.view, given)):
        workspace.source(path)  # Raises for a missing file, and suggests near matches.
        raise CadreError(f"git ignores {shown(path)}. Name a file that it does not ignore.")
    return _symbol_end(workspace, given, given, "")


def _symbol_end(workspace: Workspace, given: str, name: str, path: str) -> End:
    matches = symbols.find(workspace, name, path)
    matches = [match for match in matches if workspace.view.files[match.path].role is Role.SOURCE] or matches
    matches = [match for match in matches if match.definition.qualified == name] or matches
    if len({(match.path, match.definition.qualified) for match in matches}) > 1:
        choices = listed(list(map(str, matches)), 5)
        raise CadreError(f"{one_line(given, 80)!r} can mean {choices}. Qualify it, or write path::symbol.")
    return End(matches[0].path, [match.definition for match in matches])


def _is_within(symbol: Symbol, end: End) -> bool:
    line = symbol.definition.line
    is_inside = not end.definitions or any(outer.start <= line <= outer.end for outer in end.definitions)
    return symbol.path == end.path and is_inside


def _next_steps(graph: Graph, last: Step) -> Iterator[Step]:
    """Yield the steps that can follow `last`. A doubtful edge costs more, and so does a use that is not a call."""
    edges = graph.outgoing(last.symbol)
    if last.symbol.definition.kind is Kind.COMPONENT or not last.called_on:
        edges = [edge for part in graph.with_members(last.symbol) for edge in graph.outgoing(part)]
    for edge in edges:
        cost = last.cost + 1 + 3 * (not edge.sure) + (edge.kind == "use")
        link = "" if edge.kind in ("call", "use") else f"{edge.label or edge.kind}"
        yield Step(edge.target, edge.sure, edge.line, cost, link)


def _cheapest_call_chain(workspace: Workspace, start: End, goal: End) -> list[Step]:
    """Search for the cheapest chain of calls from `start` to `goal`. Empty if there is none."""
    files = workspace.view.files
    definitions = start.definitions or workspace.view.definitions(start.path)
    origins = [Symbol(start.path, definition) for definition in definitions]
    chains = {origin: [Step(origin)] for origin in origins or [workspace.graph.whole_file(start.path)]}
    frontier, best = list(chains.values()), list[Step]()
    for _ in range(_MAX_CALLS):
        reached: dict[Symbol, list[Step]] = {}
        for chain in frontier:
            may_doubt = sum(not step.sure for step in chain) < _MAX_DOUBTFUL_STEPS
            for step in _next_steps(workspace.graph, chain[-1]):
                rivals = (chains.get(step.symbol), best)
                is_beaten = any(rival and rival[-1].cost <= step.cost for rival in rivals)
                if is_beaten or not (step.sure or may_doubt):
                    continue
                if _is_within(step.symbol, goal):
                    best = [*chain, step]
                elif step.sure or files[step.symbol.path].role is Role.SOURCE:
                    chains[step.symbol] = reached[step.symbol] = [*chain, step]
        frontier = sorted(reached.values(), key=lambda chain: chain[-1].cost)[:_BEAM_WIDTH]
    return best


def _add_call_route(leads: Leads, chain: Sequence[Step]) -> None:
    names = []
    for step in chain:
        link = f"[{step.link}] " if step.link else ""
        names.append(link + step.symbol.definition.qualified + ("" if step.sure else "?"))
    doubt = " (? marks a doubtful step)" if not all(step.sure for step in chain) else ""
    leads.note(f"Route by calls{doubt}: {' → '.join(names)}")
    leads.data["route"] = [
        {"path": path, "symbol": definition.qualified, "line": definition.line}
        for (path, definition), *_ in chain
    ]
    for step, next_step in zip_longest(chain, chain[1:]):
        path, definition = step.symbol
        leads.add(path, "on the route:", definition.qualified)
        if next_step and definition.end - definition.line >= leads.limit(_SHORT_DEFINITION_LINES):
            leads.show(path, lines_around(next_step.called_on, definition))
        else:
            leads.show_definition(path, definition, 2 * _SHORT_DEFINITION_LINES)


def _import_statement(leads: Leads, importer: str, imported: str) -> Import | None:
    """Find the import statement for `imported`: the one that best matches the last parts of that path."""
    parts = re.split(r"[/.]", imported)[:-1]

    def parts_named(statement: Import) -> list[bool]:
        text = " ".join((statement.module, *statement.names))
        return [bool(whole_word(part).search(text)) for part in reversed(parts)]

    best = max(leads.view.imports(importer), key=parts_named, default=None)
    return best if best and any(parts_named(best)[:2]) else None


def _add_import_route(leads: Leads, start: End, goal: End) -> None:
    edges = graph.route(leads.view, start.path, goal.path)
    text, files = shown(start.path), [start.path]
    for importer, imported in edges or ():
        is_forward = importer == files[-1]
        files.append(imported if is_forward else importer)
        text += f" {'→' if is_forward else '←'} {shown(files[-1])}"
    leads.data["route"] = [] if edges is None else [{"path": path} for path in files]
    if edges:
        leads.note(f"Route by imports (an arrow points to what is imported): {text}")
    else:
        leads.note(f"No imports join {start} and {goal}." if edges is None else f"Both are in {text}.")
    leads.add(start.path, "the start of the route")
    for path in files[1:-1]:
        leads.add(path, "on the route")
    leads.add(goal.path, "the end of the route")
    for importer, imported in edges or ():
        leads.add(importer, "imports", file_name(imported))
        if statement := _import_statement(leads, importer, imported):
            leads.show(importer, (statement.line, statement.end))
    for end in (start, goal):
        for definition in end.definitions:
            leads.show_definition(end.path, definition, 2 * _SHORT_DEFINITION_LINES)


def add_route(leads: Leads, origin: str, target: str) -> None:
    start, goal = _resolve_end(leads.workspace, origin), _resolve_end(leads.workspace, target)
    both_are_files = not (start.definitions or goal.definitions)
    imports_suffice = both_are_files and graph.route(leads.view, start.path, goal.path, one_way=True)
    if start != goal and not imports_suffice:
        chain = _cheapest_call_chain(leads.workspace, start, goal)
        if not (chain and all(step.sure for step in chain)):
            reverse_chain = _cheapest_call_chain(leads.workspace, goal, start)
            if reverse_chain and (not chain or all(step.sure for step in reverse_chain)):
                leads.note(f"The calls go the other way, from {goal} to {start}.")
                chain = reverse_chain
        if chain:
            _add_call_route(leads, chain)
            return
        if start.definitions and goal.definitions:
            leads.note(f"No chain of up to {_MAX_CALLS} calls was found between {start} and {goal}.")
    _add_import_route(leads, start, goal)
