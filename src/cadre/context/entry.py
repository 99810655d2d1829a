"""A file as a way in: its code, what it takes from other files, who imports it, and its tests."""

from collections import Counter
from collections.abc import Sequence

from cadre.context.diff import add_tests
from cadre.context.leads import Leads, file_name, head, whole, whole_or_head
from cadre.model import Definition, Role
from cadre.navigate import by_name
from cadre.review.affected import affected_tests
from cadre.review.change import as_a_whole
from cadre.review.definitions import VALUES, without_locals
from cadre.route.ranking import Ranking
from cadre.text.paths import shown
from cadre.text.quoting import counted, listed, one_line
from cadre.workspace.symbols import Symbol, parsed

_WHOLE_FILE_LINES = 200
_SHORT_DEFINITION = 15
_OUTLINED = 30
_DEFINITIONS = 10
_NEIGHBOURS = 5
_PASSAGES = 5


def _outline(leads: Leads, path: str, definitions: Sequence[Definition]) -> None:
    names = [f"{one_line(each.name, 60)}:{each.line}" for each in definitions]
    lines = counted(len(leads.workspace.source(path).lines), "line")
    outline = f": {listed(names, leads.most(_OUTLINED))}" if names else ""
    leads.note(f"{shown(path)} is shown in part; smart_read gives the rest of its {lines}{outline}")


def _own_code(leads: Leads, path: str, importers: Sequence[str], ranking: Ranking | None) -> None:
    length = len(leads.workspace.source(path).lines)
    definitions = without_locals(parsed(leads.workspace, path).definitions)
    if length <= leads.most(_WHOLE_FILE_LINES) // (2 if ranking else 1):
        # In parts, so that a small budget still gets the first ones.
        starts = sorted({1, *(each.start for each in definitions)})
        leads.show(path, *zip(starts, [*(start - 1 for start in starts[1:]), length], strict=True))
        return
    names = {each.qualified for each in definitions if each.kind != "module"}
    top = [each for each in definitions if each.parent not in names and each.qualified in names]
    _outline(leads, path, top)
    if matching := [each for each in ranking.passages if each.path == path] if ranking else []:
        leads.show(path, *((each.start, each.end) for each in matching[: leads.most(_PASSAGES)]))
        return
    taken = Counter(
        name for other in importers[:100] for each in leads.view.imports(other) for name in each.names
    )
    top.sort(
        key=lambda each: (-taken[each.name], not each.exported, each.kind in VALUES, each.start - each.end)
    )
    chosen = [
        whole_or_head(each, leads.most(3 * _SHORT_DEFINITION)) for each in top[: leads.most(_DEFINITIONS)]
    ]
    leads.show(path, *(chosen or [(1, _WHOLE_FILE_LINES // 2)]))


def _taken_from_others(leads: Leads, path: str, imported: Sequence[str]) -> dict[str, list[Definition]]:
    """By file, the definitions that this one calls or imports by name; the file that gives most comes first."""
    found: dict[str, list[Definition]] = {other: [] for other in imported}
    names = {name for each in leads.view.imports(path) for name in each.names}
    for other, each in leads.view.named(names):
        if other in found and not each.parent:
            found[other].append(each)
    outermost = [Symbol(path, each) for each in without_locals(leads.view.definitions(path))]
    for calls in by_name.callees_of_each(leads.workspace, outermost[:200]):
        for site in calls.sites:
            if site.sure and site.definition and site.path != path:
                found.setdefault(site.path, []).append(site.definition)
    by_use = sorted(found, key=lambda other: -len(found[other]))
    return {other: [each for each, _ in Counter(found[other]).most_common()] for other in by_use}


def add_entry(leads: Leads, given: str, ranking: Ranking | None) -> None:
    workspace, view = leads.workspace, leads.view
    path = workspace.resolve(given)
    workspace.source(path)  # Explains a missing, secret or binary file.
    if (info := view.files.get(path)) is None or info.skip:
        leads.note(
            f"{shown(path)} is not indexed ({info.skip if info else 'git ignores it'}); use smart_read."
        )
        return
    importers = [other for other, _ in view.edges_to([path]) if view.files[other].role is not Role.TEST]
    leads.add(path, "the entry file")
    _own_code(leads, path, importers, ranking)
    place = {file.path: position for position, file in enumerate(ranking.files if ranking else ())}
    for file in ranking.files[:2] if ranking else ():
        leads.add_ranked(file)
    most = leads.most(2 if ranking else _NEIGHBOURS)
    taken = _taken_from_others(leads, path, [other for _, other in view.edges_from([path])])
    for other in sorted(taken, key=lambda other: place.get(other, len(place)))[:most]:
        names = [each.qualified for each in taken[other]]
        leads.add(other, f"{file_name(path)} uses" if names else "imported by", *(names or [file_name(path)]))
        for each in taken[other][: leads.most(1)]:
            short = each.end - each.line < leads.most(_SHORT_DEFINITION)
            leads.show(other, whole(each) if short else head(each))
    importers.sort(
        key=lambda other: (place.get(other, len(place)), view.files[other].role is not Role.SOURCE)
    )
    for other in importers[:most]:
        leads.add(other, "imports", file_name(path))
    if max(len(taken), len(importers)) > most:
        leads.note(
            f"[It uses {counted(len(taken), 'file')}, and {len(importers):,} outside the tests import it; "
            "smart_read mode=map lists them]"
        )
    add_tests(leads, affected_tests(workspace, as_a_whole(workspace, path)))
