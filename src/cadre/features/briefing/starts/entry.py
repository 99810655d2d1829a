"""A briefing that starts from a file: its code, what it uses from other files, the files that use it, and its tests."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from cadre.base.model import Definition, Kind, Role
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.briefing.starts.diff import add_tests
from cadre.features.briefing.starts.leads import Leads, file_name, good_matches, outermost
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.diffs.change import whole_file_change
from cadre.graph.diffs.definitions import VALUES, without_locals
from cadre.graph.symbols import Symbol
from cadre.graph.testing.affected import affected_tests
from cadre.graph.testing.reach import shares_scope
from cadre.graph.uses import callees
from cadre.route.ranking import Ranking
from cadre.syntax.languages import family

_SHORT_DEFINITION_LINES = 15
_MAX_OUTLINE_NAMES = 60
_MAX_NEIGHBOURS = 5
_MAX_PASSAGES = 5
_MAX_EXAMINED = 200
_HEADING_TOKENS = 25
_IDENTIFIER = re.compile(r"[\w$]+")


def _show_entry_code(
    leads: Leads, path: str, users: Mapping[str, Sequence[str]], ranking: Ranking | None
) -> None:
    length = len(leads.workspace.source(path).lines)
    definitions = without_locals(leads.view.definitions(path))
    room = leads.budget * (3 if leads.deep else 2) // (10 if ranking else 5)
    if leads.cost(path, (1, length)) <= room or not (definitions or ranking):
        # The file is offered in parts, so that the first ones can stay if the whole is over budget.
        starts = sorted({*range(1, length + 1, 60), *(definition.start for definition in definitions)})
        leads.show(path, *((start, stop - 1) for start, stop in pairwise([*starts, length + 1])))
        return
    outlined = [definition for definition in definitions if definition.kind not in (*VALUES, Kind.IMPL)]
    names = [f"{one_line(definition.name, 60)}:{definition.line}" for definition in outlined]
    max_names = leads.limit_by_budget(_MAX_OUTLINE_NAMES // (4 if ranking else 1), 60)
    outline = f" It defines {listed(names, max_names)}" if names else ""
    leads.note(
        f"{shown(path)} is shown in part; {advice('smart_read')} gives all {counted(length, 'line')}.{outline}"
    )
    if ranking and (passages := [passage for passage in ranking.passages if passage.path == path]):
        best = [passage for passage in passages if passage.chance * _MAX_PASSAGES >= passages[0].chance]
        leads.show(path, *((passage.start, passage.end) for passage in best[: leads.limit(_MAX_PASSAGES)]))
        return
    use_counts = Counter(name for names in users.values() for name in names)

    def importance(definition: Definition) -> tuple[bool, int, bool, int]:
        is_type_or_function = definition.kind in (*TYPE_KINDS, *CALLABLE_KINDS)
        size = definition.end - definition.start
        return is_type_or_function, use_counts[definition.name], definition.exported, size

    for definition in sorted(definitions, key=importance, reverse=True):
        max_lines = 10 * _SHORT_DEFINITION_LINES if definition.kind in CALLABLE_KINDS else 10
        lines = leads.lines_of(path, definition, max_lines)
        if (cost := leads.cost(path, lines) + _HEADING_TOKENS) <= room:
            room -= cost
            leads.show(path, lines)


def _dependents(leads: Leads, path: str) -> dict[str, list[str]]:
    """Map each non-test file that depends on `path` to the names from `path` that occur in it."""
    view, language = leads.view, leads.view.files[path].language
    importers = {other for other, _ in view.edges_to([path])}
    same_scope = {
        other
        for other, info in view.files.items()
        if other != path
        and not info.skip
        and shares_scope(other, path)
        and family(info.language) == family(language)
    }
    defined = [
        definition for definition in outermost(view.definitions(path)) if definition.kind is not Kind.METHOD
    ]
    roles = {other: view.files[other].role for other in importers | same_scope}
    users: dict[str, list[str]] = {}
    for other in sorted(roles, key=lambda other: (roles[other] is not Role.SOURCE, other)):
        if roles[other] is Role.TEST:
            continue
        text = leads.workspace.source(other).text if len(users) < _MAX_EXAMINED else ""
        words = set(_IDENTIFIER.findall(text))
        visible = (definition.name for definition in defined if definition.exported or other in same_scope)
        names = [name for name in visible if name in words]
        # A Go import names a whole package, and so says nothing about one of its files.
        if names or (other in importers and language != "go"):
            users[other] = names
    return dict(sorted(users.items(), key=lambda pair: (roles[pair[0]] is not Role.SOURCE, -len(pair[1]))))


def _dependencies(leads: Leads, path: str, imported: Sequence[str]) -> dict[str, list[Definition]]:
    """Map other files to their definitions that `path` calls or imports by name, the most used file first."""
    used: dict[str, list[Definition]] = {other: [] for other in imported}
    names = {name for statement in leads.view.imports(path) for name in statement.names}
    for other, definition in leads.view.named(names):
        if other in used and not definition.parent:
            used[other].append(definition)
    for definition in without_locals(leads.view.definitions(path))[:_MAX_EXAMINED]:
        for site in callees(leads.workspace.graph, Symbol(path, definition)).sites:
            if site.sure and site.definition and site.path != path:
                used.setdefault(site.path, []).append(site.definition)
    files = [other for other in used if used[other] or not other.endswith(".go")]
    files.sort(key=lambda other: -len(used[other]))
    return {other: [definition for definition, _ in Counter(used[other]).most_common()] for other in files}


def add_entry(leads: Leads, given: str, ranking: Ranking | None) -> None:
    workspace, view = leads.workspace, leads.view
    path = workspace.resolve(given)
    workspace.source(path)  # Raises for a missing, secret or binary file.
    if (info := view.files.get(path)) is None or info.skip:
        reason = info.skip if info else "git ignores it"
        leads.note(f"{shown(path)} is not indexed ({reason}); use {advice('smart_read')}.")
        return
    users = _dependents(leads, path)
    leads.add(path, "the entry file")
    _show_entry_code(leads, path, users, ranking)
    ranks = {file.path: position for position, file in enumerate(good_matches(ranking))}
    for file in good_matches(ranking)[:2]:
        leads.add_ranked(file)
    limit, name = leads.limit_by_budget(2 if ranking else _MAX_NEIGHBOURS, 400), file_name(path)
    dependencies = _dependencies(leads, path, [other for _, other in view.edges_from([path])])
    for other in sorted(dependencies, key=lambda other: ranks.get(other, len(ranks)))[:limit]:
        reason = f"{name} uses" if dependencies[other] else f"imported by {name}"
        leads.add(other, reason, *(definition.name for definition in dependencies[other]))
        for definition in dependencies[other][: leads.limit(1)]:
            leads.show_definition(other, definition, _SHORT_DEFINITION_LINES)
    for other in sorted(users, key=lambda other: ranks.get(other, len(ranks)))[:limit]:
        leads.add(other, "uses" if users[other] else f"imports {name}", *users[other])
    if users or dependencies:
        leads.note("Uses are matched by name.")
    if max(len(dependencies), len(users)) > limit:
        leads.note(
            f"[It uses {counted(len(dependencies), 'file')} and is used by {len(users):,} outside the tests; "
            f"{advice('smart_read mode=map')} lists its imports and importers]"
        )
    add_tests(leads, affected_tests(workspace, whole_file_change(workspace, path)))
