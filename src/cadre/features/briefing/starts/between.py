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
from cadre.features.briefing.starts.leads import Leads, around, file_name
from cadre.graph import imports as graph
from cadre.graph import symbols
from cadre.graph.edges import Graph
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import language_of
from cadre.workspace.workspace import Workspace

_MOST_CALLS = 10
_WIDEST = 150
_WHOLE_LINES = 25
_MOST_DOUBTS = 2


class End(NamedTuple):
    path: str
    definitions: Sequence[Definition] = ()
    """Several for overloads; none for a file."""

    def __str__(self) -> str:
        return self.definitions[0].qualified if self.definitions else shown(self.path)


class Step(NamedTuple):
    symbol: Symbol
    sure: bool = True
    called_on: int = 0
    """The line of the step before that calls it."""
    cost: float = 0.0
    how: str = ""
    """The link that reaches it, unless that is a plain call."""


def _end(workspace: Workspace, given: str) -> End:
    """A path, the end of just one path, `path::symbol`, or a symbol."""
    if not (given := given.strip()):
        raise UsageError("paths needs a file or a symbol in both from and to.")
    files = workspace.view.files
    file, _, symbol = given.partition("::")
    path = workspace.resolve(file)
    ending = (
        [path] if path in files else [each for each in files if each.endswith(f"/{file}") and "." in file]
    )
    if len(ending) > 1:
        raise CadreError(
            f"{shown(file)} can mean {listed(list(map(shown, ending)), 5)}. Give the whole path."
        )
    if not ending and ("/" in file or (language_of(file) and not symbols.everywhere(workspace.view, given))):
        workspace.source(path)  # Explains a missing file, with near matches.
        raise CadreError(f"git ignores {shown(path)}. Name a file that it does not ignore.")
    if ending and not symbol:
        return End(ending[0])
    where, name = (ending[0], symbol) if ending else ("", given)
    found = symbols.find(workspace, name, where)
    found = [each for each in found if files[each.path].role is Role.SOURCE] or found
    found = [each for each in found if each.definition.qualified == name] or found
    if len({(each.path, each.definition.qualified) for each in found}) > 1:
        raise CadreError(
            f"{one_line(given, 80)!r} can mean {listed(list(map(str, found)), 5)}. Qualify it, or write path::symbol."
        )
    return End(found[0].path, [each.definition for each in found])


def _is_within(symbol: Symbol, end: End) -> bool:
    line = symbol.definition.line
    is_inside = not end.definitions or any(each.start <= line <= each.end for each in end.definitions)
    return symbol.path == end.path and is_inside


def _steps(graph: Graph, last: Step) -> Iterator[Step]:
    """A doubtful edge costs more, and so does one that only names its target."""
    edges = graph.outgoing(last.symbol)
    if last.symbol.definition.kind is Kind.COMPONENT or not last.called_on:
        edges = [edge for part in graph.with_members(last.symbol) for edge in graph.outgoing(part)]
    for edge in edges:
        cost = last.cost + 1 + 3 * (not edge.sure) + (edge.kind == "use")
        how = "" if edge.kind in ("call", "use") else f"{edge.label or edge.kind}"
        yield Step(edge.target, edge.sure, edge.line, cost, how)


def _calls(workspace: Workspace, start: End, goal: End) -> list[Step]:
    """The cheapest chain of calls; empty if there is none."""
    files = workspace.view.files
    firsts = [
        Symbol(start.path, each) for each in start.definitions or workspace.view.definitions(start.path)
    ]
    chains = {each: [Step(each)] for each in firsts or [workspace.graph.whole_file(start.path)]}
    frontier, best = list(chains.values()), list[Step]()
    for _ in range(_MOST_CALLS):
        reached: dict[Symbol, list[Step]] = {}
        for chain in frontier:
            may_doubt = sum(not step.sure for step in chain) < _MOST_DOUBTS
            for step in _steps(workspace.graph, chain[-1]):
                rivals = (chains.get(step.symbol), best)
                if not (step.sure or may_doubt) or any(
                    each and each[-1].cost <= step.cost for each in rivals
                ):
                    continue
                if _is_within(step.symbol, goal):
                    best = [*chain, step]
                elif step.sure or files[step.symbol.path].role is Role.SOURCE:
                    chains[step.symbol] = reached[step.symbol] = [*chain, step]
        frontier = sorted(reached.values(), key=lambda chain: chain[-1].cost)[:_WIDEST]
    return best


def _add_calls(leads: Leads, chain: Sequence[Step]) -> None:
    names = [
        (f"[{step.how}] " if step.how else "") + step.symbol.definition.qualified + ("" if step.sure else "?")
        for step in chain
    ]
    doubt = " (? marks a doubtful step)" if not all(step.sure for step in chain) else ""
    leads.note(f"Route by calls{doubt}: {' → '.join(names)}")
    leads.data["route"] = [
        {"path": path, "symbol": each.qualified, "line": each.line} for (path, each), *_ in chain
    ]
    for step, following in zip_longest(chain, chain[1:]):
        path, definition = step.symbol
        leads.add(path, "on the route:", definition.qualified)
        if following and definition.end - definition.line >= leads.most(_WHOLE_LINES):
            leads.show(path, around(following.called_on, definition))
        else:
            leads.show_definition(path, definition, 2 * _WHOLE_LINES)


def _statement(leads: Leads, importer: str, imported: str) -> Import | None:
    """The import that names most of the end of the path."""
    parts = re.split(r"[/.]", imported)[:-1]

    def fit(each: Import) -> list[bool]:
        return [
            bool(whole_word(part).search(" ".join((each.module, *each.names)))) for part in reversed(parts)
        ]

    best = max(leads.view.imports(importer), key=fit, default=None)
    return best if best and any(fit(best)[:2]) else None


def _add_imports(leads: Leads, start: End, goal: End) -> None:
    edges = graph.route(leads.view, start.path, goal.path)
    text, files = shown(start.path), [start.path]
    for importer, imported in edges or ():
        along = importer == files[-1]
        files.append(imported if along else importer)
        text += f" {'→' if along else '←'} {shown(files[-1])}"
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
        if statement := _statement(leads, importer, imported):
            leads.show(importer, (statement.line, statement.end))
    for end in (start, goal):
        for each in end.definitions:
            leads.show_definition(end.path, each, 2 * _WHOLE_LINES)


def add_route(leads: Leads, origin: str, target: str) -> None:
    start, goal = _end(leads.workspace, origin), _end(leads.workspace, target)
    if (
        start != goal
        and not (start.definitions or goal.definitions)
        and graph.route(leads.view, start.path, goal.path, one_way=True)
    ):
        _add_imports(leads, start, goal)
        return
    if start != goal:
        chain = _calls(leads.workspace, start, goal)
        if not (chain and all(step.sure for step in chain)):
            back = _calls(leads.workspace, goal, start)
            if back and (not chain or all(step.sure for step in back)):
                leads.note(f"The calls go the other way, from {goal} to {start}.")
                chain = back
        if chain:
            _add_calls(leads, chain)
            return
        if start.definitions and goal.definitions:
            leads.note(f"No chain of up to {_MOST_CALLS} calls was found between {start} and {goal}.")
    _add_imports(leads, start, goal)
