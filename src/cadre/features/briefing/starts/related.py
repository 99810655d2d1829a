"""Extending a task's briefing with the callers and callees of its best matches, and with similar tasks' files."""

from cadre.base.model import Role
from cadre.base.text.quoting import one_line
from cadre.features.briefing.starts.leads import Leads, good_matches, lines_around
from cadre.features.memory.checkpoints.matching import files_of_similar_tasks
from cadre.graph import uses
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.diffs.definitions import without_locals
from cadre.graph.symbols import Symbol
from cadre.route.ranking import Ranking

_MAX_FOLLOWED = 2
_MAX_PASSAGES = 20
_MAX_CHANCE_RATIO = 4
_MAX_CALLS_PER_DEFINITION = 3
_SHORT_DEFINITION_LINES = 20
_MAX_PREFETCHED = 4


def _best_definitions(leads: Leads, ranking: Ranking) -> list[Symbol]:
    """Return the innermost definitions around the best passages: functions if there are any, else types."""
    matched = {file.path for file in ranking.files}
    symbols: dict[Symbol, None] = {}
    passages = [passage for passage in ranking.passages if passage.path in matched][:_MAX_PASSAGES]
    for passage in passages:
        if symbols and passage.chance * leads.limit(_MAX_CHANCE_RATIO) < passages[0].chance:
            break
        middle = (passage.start + passage.end) // 2
        for definition in reversed(without_locals(leads.view.definitions(passage.path))):
            is_type_or_function = definition.kind in (*CALLABLE_KINDS, *TYPE_KINDS)
            if is_type_or_function and definition.start <= middle <= definition.end:
                symbols[Symbol(passage.path, definition)] = None
                break
    functions = [symbol for symbol in symbols if symbol.definition.kind in CALLABLE_KINDS]
    return (functions or list(symbols))[: leads.limit(_MAX_FOLLOWED)]


def add_references(leads: Leads, ranking: Ranking) -> None:
    best = _best_definitions(leads, ranking)
    for file in ranking.files:
        if definitions := [definition for path, definition in best if path == file.path]:
            leads.add_ranked(file)
            for definition in definitions:
                leads.show_definition(file.path, definition, 3 * _SHORT_DEFINITION_LINES)
    workspace, files = leads.workspace, leads.view.files
    for symbol in best:
        definition = symbol.definition
        callees, callers = uses.callees(workspace.graph, symbol), uses.callers(workspace.graph, symbol, 40)
        called = [(site.path, site.definition) for site in callees.sites if site.sure and site.definition]
        called = [(path, callee) for path, callee in called if callee != definition]
        for path, callee in called[: leads.limit(_MAX_CALLS_PER_DEFINITION)]:
            leads.add(path, f"{definition.name} calls", callee.qualified)
            leads.show_definition(path, callee, _SHORT_DEFINITION_LINES)
        calling = [site for site in callers.sites if site.sure and files[site.path].role is not Role.TEST]
        for site in calling[: leads.limit(_MAX_CALLS_PER_DEFINITION)]:
            leads.add(site.path, "calls", definition.qualified)
            leads.show(site.path, lines_around(site.line, site.definition))


def add_prefetched(leads: Leads, task: str, ranking: Ranking) -> None:
    earlier = files_of_similar_tasks(leads.workspace, task, 30)
    files_with_goals = [(path, goal) for path, goal in earlier if path in leads.view.files]
    if not files_with_goals:
        leads.note("Nothing to prefetch: no similar earlier task is on record.")
        return
    for file in good_matches(ranking)[:2]:
        leads.add_ranked(file)
    best_lines = {file.path: file.best_lines for file in ranking.files}
    for path, goal in files_with_goals[: leads.limit(_MAX_PREFETCHED)]:
        leads.add(path, f'used by the earlier task "{one_line(goal, 60)}"')
        leads.show(path, best_lines.get(path, (0, 0)))
