"""More than a task's words find: what its best matches call and are called by, and what similar tasks used."""

from cadre.base.model import Role
from cadre.base.text.quoting import one_line
from cadre.features.briefing.starts.leads import Leads, around, good_matches
from cadre.features.memory.checkpoints.matching import files_of_similar_tasks
from cadre.graph import uses
from cadre.graph.diffs.definitions import without_locals
from cadre.graph.files import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.symbols import Symbol
from cadre.route.ranking import Ranking

_FOLLOWED = 2
_PASSAGES = 20
_NEARLY_AS_LIKELY = 4
_PER_DEFINITION = 3
_WHOLE_LINES = 20
_PREFETCHED = 4


def _best_definitions(leads: Leads, ranking: Ranking) -> list[Symbol]:
    matched = {file.path for file in ranking.files}
    found: dict[Symbol, None] = {}
    passages = [passage for passage in ranking.passages if passage.path in matched][:_PASSAGES]
    for passage in passages:
        if found and passage.chance * leads.most(_NEARLY_AS_LIKELY) < passages[0].chance:
            break
        middle = (passage.start + passage.end) // 2
        holders = [
            each
            for each in without_locals(leads.view.definitions(passage.path))
            if each.start <= middle <= each.end and each.kind in (*CALLABLE_KINDS, *TYPE_KINDS)
        ]
        found.update(dict.fromkeys(Symbol(passage.path, each) for each in holders[-1:]))
    functions = [each for each in found if each.definition.kind in CALLABLE_KINDS]
    return (functions or list(found))[: leads.most(_FOLLOWED)]


def add_references(leads: Leads, ranking: Ranking) -> None:
    best = _best_definitions(leads, ranking)
    for file in ranking.files:
        if own := [each for path, each in best if path == file.path]:
            leads.add_ranked(file)
            for each in own:
                leads.show_definition(file.path, each, 3 * _WHOLE_LINES)
    workspace, files = leads.workspace, leads.view.files
    for symbol in best:
        each, callees, callers = (
            symbol.definition,
            uses.callees(workspace.graph, symbol),
            uses.callers(workspace.graph, symbol, 40),
        )
        called = [(site.path, site.definition) for site in callees.sites if site.sure and site.definition]
        for path, callee in [pair for pair in called if pair[1] != each][: leads.most(_PER_DEFINITION)]:
            leads.add(path, f"{each.name} calls", callee.qualified)
            leads.show_definition(path, callee, _WHOLE_LINES)
        calling = [site for site in callers.sites if site.sure and files[site.path].role is not Role.TEST]
        for site in calling[: leads.most(_PER_DEFINITION)]:
            leads.add(site.path, "calls", each.qualified)
            leads.show(site.path, around(site.line, site.definition))


def add_prefetched(leads: Leads, task: str, ranking: Ranking) -> None:
    used = [pair for pair in files_of_similar_tasks(leads.workspace, task, 30) if pair[0] in leads.view.files]
    if not used:
        leads.note("Nothing to prefetch: no similar earlier task is on record.")
        return
    for file in good_matches(ranking)[:2]:
        leads.add_ranked(file)
    best_lines = {file.path: file.best_lines for file in ranking.files}
    for path, goal in used[: leads.most(_PREFETCHED)]:
        leads.add(path, f'used by the earlier task "{one_line(goal, 60)}"')
        leads.show(path, best_lines.get(path, (0, 0)))
