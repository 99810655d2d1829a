"""The route between two files or symbols: along calls where there are any, or else along imports."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cadre.context.leads import Leads, around, file_name, whole_or_head
from cadre.errors import CadreError, UsageError
from cadre.model import Definition, Import, Role
from cadre.navigate import by_name, graph
from cadre.navigate.guess import whole_word
from cadre.navigate.parsed import references_in
from cadre.syntax.languages import language_of
from cadre.text.paths import shown
from cadre.text.quoting import one_line
from cadre.workspace import symbols
from cadre.workspace.symbols import Symbol
from cadre.workspace.workspace import Workspace

_MOST_CALLS = 8
_MOST_VISITED = 1_500
_WHOLE_LINES = 25


class End(NamedTuple):
    path: str
    definitions: Sequence[Definition] = ()
    """Several for overloads; none for a file."""

    def __str__(self) -> str:
        return self.definitions[0].qualified if self.definitions else shown(self.path)


class Step(NamedTuple):
    symbol: Symbol
    sure: bool = True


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
        raise CadreError(f"{shown(file)} can mean {', '.join(map(shown, ending[:5]))}. Give the whole path.")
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
            f"{one_line(given, 80)!r} can mean {', '.join(map(str, found[:5]))}. Qualify it, or write path::symbol."
        )
    return End(found[0].path, [each.definition for each in found])


def _is_within(symbol: Symbol, end: End) -> bool:
    line = symbol.definition.line
    return symbol.path == end.path and any(each.start <= line <= each.end for each in end.definitions)


def _calls(workspace: Workspace, start: End, goal: End, only_sure: bool) -> list[Step]:
    """The shortest chain of calls; empty if there is none."""
    frontier = [Symbol(start.path, each) for each in start.definitions]
    chains = {symbol: [Step(symbol)] for symbol in frontier}
    for _ in range(_MOST_CALLS):
        callers, frontier = frontier, []
        for caller, found in zip(callers, by_name.callees_of_each(workspace, callers), strict=True):
            for site in found.sites:
                if site.definition and (site.sure or not only_sure):
                    callee = Symbol(site.path, site.definition)
                    if _is_within(callee, goal):
                        return [*chains[caller], Step(callee, site.sure)]
                    if callee not in chains:
                        chains[callee] = [*chains[caller], Step(callee, site.sure)]
                        frontier.append(callee)
        if not frontier or len(chains) > _MOST_VISITED:
            break
    return []


def _add_calls(leads: Leads, chain: Sequence[Step]) -> None:
    names = [step.symbol.definition.qualified + "?" * (not step.sure) for step in chain]
    doubt = "; ? marks a doubtful match" * (not all(step.sure for step in chain))
    leads.note(f"Route by calls (matched by name{doubt}): {' → '.join(names)}")
    leads.data["route"] = [
        {"path": path, "symbol": each.qualified, "line": each.line} for (path, each), _ in chain
    ]
    for ((path, caller), _), ((_, callee), _) in pairwise(chain):
        leads.add(path, "on the route:", caller.qualified)
        if caller.end - caller.line < leads.most(_WHOLE_LINES):
            leads.show(path, (caller.start, caller.end))
            continue
        lines = [
            call.line
            for call in references_in(leads.workspace, [path])[path]
            if call.name == callee.name and caller.start <= call.line <= caller.end
        ]
        leads.show(path, *(around(line, caller) for line in lines[:2]))
    path, last = chain[-1].symbol
    leads.add(path, "on the route:", last.qualified)
    leads.show(path, whole_or_head(last, leads.most(2 * _WHOLE_LINES)))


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
        leads.show(end.path, *(whole_or_head(each, leads.most(2 * _WHOLE_LINES)) for each in end.definitions))


def add_route(leads: Leads, origin: str, target: str) -> None:
    start, goal = _end(leads.workspace, origin), _end(leads.workspace, target)
    if start.definitions and goal.definitions and start != goal:
        for first, last in ((start, goal), (goal, start)):
            for only_sure in (True, False):
                if chain := _calls(leads.workspace, first, last, only_sure):
                    if first is goal:
                        leads.note(f"No calls were found from {start} to {goal}, but the other way round.")
                    _add_calls(leads, chain)
                    return
        leads.note(f"No chain of up to {_MOST_CALLS} calls was found between {start} and {goal}.")
    _add_imports(leads, start, goal)
