"""A diff as a way in: its definitions by impact, then their callers and tests."""

from collections.abc import Iterable, Mapping, Sequence

from cadre.base.model import Definition, Role
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.briefing.starts.leads import Leads, Lines, around
from cadre.features.review.callers import UsedDefinition, use_data, uses
from cadre.features.review.change import Change
from cadre.graph.diffs.change import Diff, FileChange, read_change
from cadre.graph.diffs.definitions import How
from cadre.graph.diffs.signatures import difference
from cadre.graph.testing.affected import Affected, affected_tests

_WHOLE_LINES = 50
_WITH_CALLERS = 4
_CALLERS = 3
_TESTS = 3
_FILES = 20
_WARNINGS = 4
_LONGEST_HUNK = 30


def _hunks(file: FileChange, margin: int, most_lines: int) -> list[Lines]:
    """Where lines were only removed, the two around the gap."""
    cores = [(added.start, added[-1]) if added else (added.start, added.start + 1) for _, added in file.hunks]
    return [(max(first - margin, 1), min(last, first + most_lines) + margin) for first, last in cores]


def _show_changed(leads: Leads, file: FileChange, use: UsedDefinition) -> None:
    """Only the lines that changed. What is around them waits until every definition has had its turn."""
    definition = use.changed.definition
    if use.changed.how is How.ADDED:
        leads.show_definition(file.path, definition, 2 * _WHOLE_LINES)
    elif use.changed.how is not How.REMOVED:
        leads.show(file.path, *_inside(definition, _hunks(file, 2, leads.most(_WHOLE_LINES))))


def _show_surroundings(leads: Leads, file: FileChange, definition: Definition) -> None:
    most = leads.most(_WHOLE_LINES)
    if definition.end - definition.start < most:
        leads.show(file.path, (definition.start, definition.end))
    else:
        leads.show(file.path, *_inside(definition, _hunks(file, leads.most(5), most)))


def _inside(definition: Definition, ranges: Iterable[Lines]) -> list[Lines]:
    return [
        (max(first, definition.start), min(last, definition.end))
        for first, last in ranges
        if first <= definition.end and last >= definition.start
    ]


def _located(file: FileChange, use: UsedDefinition) -> str:
    """With the lines that changed, since the code shown has no marks."""
    definition = use.changed.definition
    ranges = (
        _inside(definition, _hunks(file, 0, len(file.new.lines))) if use.changed.how is How.CHANGED else []
    )
    spans = [f"{first}-{last}" if last > first else str(first) for first, last in ranges]
    return one_line(definition.name, 40) + (
        f":{','.join(spans[:3])}{',…' * (len(spans) > 3)}" if spans else ""
    )


def _warn_of(leads: Leads, used: Sequence[UsedDefinition]) -> None:
    """The old side of a diff is on no line that a briefing can show."""
    notable = [use for use in used if use.changed.how in (How.REMOVED, How.SIGNATURE)]
    most = leads.affordable(_WARNINGS, 400)
    for use in notable[:most]:
        changed, sure = use.changed, sum(site.sure for site in use.untouched)
        was, _ = difference(changed.old_signature, changed.definition.signature)
        what = "is removed" if changed.how is How.REMOVED else f"was `{one_line(was, 160)}`"
        left = f"; {counted(sure, 'use')} left untouched" if use.breaking and sure else ""
        leads.note(f"{changed.definition.qualified} {what}{left}.")
    if (more := len(notable) - most) > 0:
        leads.note(advice(f"[{more:,} more removed or re-declared; smart_review lists them]"))


def _add_callers(leads: Leads, used: Iterable[UsedDefinition]) -> None:
    files = leads.view.files
    for use in used:
        name, sure = use.changed.definition.name, [site for site in use.untouched if site.sure]
        # Tests are named further down, unless the change breaks them.
        sites = [site for site in sure if use.breaking or files[site.path].role is not Role.TEST]
        first_in_file = {site.path: site for site in reversed(sites)}
        sites.sort(key=lambda site: first_in_file[site.path] != site)
        for site in sites[: leads.most(_CALLERS)]:
            leads.add(site.path, "still uses" if use.breaking else "calls", name)
            leads.show(site.path, around(site.line, site.definition))
        if (more := len(sites) - leads.most(_CALLERS)) > 0:
            tool = advice("smart_review" if use.changed.how is How.REMOVED else "smart_code callers")
            leads.note(f"[{name} has {counted(more, 'more use')}; {tool} lists them]")
        if sites:
            leads.note("Callers are matched by name.")


def add_tests(leads: Leads, affected: Affected) -> None:
    best = max((test.chance for test in affected.likely if test.chance < 1), default=0.0)
    likely = [
        test for test in affected.likely if test.path not in leads and leads.most(5) * test.chance >= best
    ]
    for test in likely[: leads.affordable(_TESTS, 300)]:
        if leads.view.files[test.path].role is not Role.TEST:
            leads.add(test.path, "holds tests")
        for reason in test.reasons[:2]:
            leads.add(test.path, reason)
        for case in test.cases[: 2 * leads.deep]:
            leads.show_definition(test.path, case, _WHOLE_LINES // 3)


def _name_file(leads: Leads, file: FileChange) -> None:
    status = f"renamed from {shown(file.old.path)}" if file.status == "renamed" else file.status
    leads.add(file.path, f"{status} {file.size}")


def _files_to_name(leads: Leads, change: Diff, used: Sequence[UsedDefinition]) -> dict[str, FileChange]:
    present = {
        file.path: file for file in change.files if file.status != "deleted" and file.path in leads.view.files
    }
    if gone := [shown(file.path) for file in change.files if file.path not in present]:
        leads.note(f"Deleted: {listed(gone, 8)}")
    by_impact = list(
        dict.fromkeys([*(use.changed.path for use in used if use.changed.path in present), *present])
    )
    files = {path: present[path] for path in by_impact[: leads.affordable(_FILES, 200)]}
    if len(present) > len(files):
        leads.note(
            advice(f"[{counted(len(present) - len(files), 'more changed file')}; smart_review lists them]")
        )
    return files


def _as_on_disk(leads: Leads, files: Mapping[str, FileChange]) -> dict[str, FileChange]:
    """A range that ends elsewhere has line numbers that mean nothing in this checkout."""
    current = {
        path: file
        for path, file in files.items()
        if not (file.skip or leads.view.files[path].skip)
        and file.new.lines == leads.workspace.source(path).lines
    }
    if moved_on := [shown(path) for path, file in files.items() if not file.skip and path not in current]:
        leads.note(f"Changed again since, so not shown: {listed(moved_on, 5)}")
    return current


def add_diff(leads: Leads, ref: str) -> None:
    change = read_change(leads.workspace, ref)
    used = uses(Change(leads.workspace, change))
    leads.data["definitions"] = list(map(use_data, used))
    if not change.files:
        leads.note(change.nothing())
        return
    leads.note(f"The {change.title}, by impact: {change.size}.")
    _warn_of(leads, used)
    files = _files_to_name(leads, change, used)
    current = _as_on_disk(leads, files)
    for position, use in enumerate(used):
        if file := current.get(use.changed.path):
            leads.add(file.path, use.changed.how, _located(file, use))
            _show_changed(leads, file, use)
        if use.breaking and position < leads.most(_WITH_CALLERS):
            _add_callers(leads, [use])
    described = {use.changed.path for use in used} & current.keys()
    for path, file in files.items():
        if path not in described or file.status != "changed":
            _name_file(leads, file)
        if path in current:
            leads.show(path, *_hunks(file, 1, leads.most(_LONGEST_HUNK)))
    for changed in (use.changed for use in used if use.changed.how in (How.CHANGED, How.SIGNATURE)):
        if changed.path in current:
            _show_surroundings(leads, current[changed.path], changed.definition)
    _add_callers(leads, [use for use in used if use.untouched][: leads.most(_WITH_CALLERS)])
    add_tests(leads, affected_tests(leads.workspace, change))
