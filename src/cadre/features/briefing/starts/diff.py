"""A briefing that starts from a diff: the changed definitions by impact, then their callers and tests."""

from collections.abc import Iterable, Mapping, Sequence

from cadre.base.model import Definition, Role
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.briefing.starts.leads import Leads, Lines, lines_around
from cadre.features.review.callers import UsedDefinition, use_data, used_definitions
from cadre.features.review.change import Change
from cadre.graph.diffs.change import Diff, FileChange, read_change
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.diffs.signatures import difference
from cadre.graph.testing.affected import Affected, affected_tests

_SHORT_DEFINITION_LINES = 50
_MAX_DEFINITIONS_WITH_CALLERS = 4
_MAX_CALLERS = 3
_MAX_TESTS = 3
_MAX_FILES = 20
_MAX_WARNINGS = 4
_MAX_HUNK_LINES = 30


def _changed_ranges(file: FileChange, margin: int, max_lines: int) -> list[Lines]:
    """Return the changed line ranges with a margin. Where lines were only removed, the two lines around the gap."""
    changed = [
        (added.start, added[-1]) if added else (added.start, added.start + 1) for _, added in file.hunks
    ]
    return [(max(first - margin, 1), min(last, first + max_lines) + margin) for first, last in changed]


def _show_changed(leads: Leads, file: FileChange, use: UsedDefinition) -> None:
    """Show only a definition's changed lines. Their surroundings are added after all definitions have theirs."""
    definition = use.changed.definition
    if use.changed.how is ChangeKind.ADDED:
        leads.show_definition(file.path, definition, 2 * _SHORT_DEFINITION_LINES)
    elif use.changed.how is not ChangeKind.REMOVED:
        ranges = _changed_ranges(file, 2, leads.limit(_SHORT_DEFINITION_LINES))
        leads.show(file.path, *_clip_to(definition, ranges))


def _show_surroundings(leads: Leads, file: FileChange, definition: Definition) -> None:
    max_lines = leads.limit(_SHORT_DEFINITION_LINES)
    if definition.end - definition.start < max_lines:
        leads.show(file.path, (definition.start, definition.end))
    else:
        leads.show(file.path, *_clip_to(definition, _changed_ranges(file, leads.limit(5), max_lines)))


def _clip_to(definition: Definition, ranges: Iterable[Lines]) -> list[Lines]:
    return [
        (max(first, definition.start), min(last, definition.end))
        for first, last in ranges
        if first <= definition.end and last >= definition.start
    ]


def _name_with_lines(file: FileChange, use: UsedDefinition) -> str:
    """Return a definition's name with its changed lines, as `run:3-5,9`, since excerpts do not mark changes."""
    definition = use.changed.definition
    hunks = _changed_ranges(file, 0, len(file.new.lines)) if use.changed.how is ChangeKind.CHANGED else []
    spans = [f"{first}-{last}" if last > first else str(first) for first, last in _clip_to(definition, hunks)]
    name = one_line(definition.name, 40)
    return f"{name}:{','.join(spans[:3])}{',…' if len(spans) > 3 else ''}" if spans else name


def _note_old_declarations(leads: Leads, used: Sequence[UsedDefinition]) -> None:
    """Note the removed definitions and the old signatures, which no excerpt of the current code can show."""
    notable = [use for use in used if use.changed.how in (ChangeKind.REMOVED, ChangeKind.SIGNATURE)]
    limit = leads.limit_by_budget(_MAX_WARNINGS, 400)
    for use in notable[:limit]:
        changed, sure = use.changed, sum(site.sure for site in use.untouched)
        old_signature, _ = difference(changed.old_signature, changed.definition.signature)
        what = "is removed" if changed.how is ChangeKind.REMOVED else f"was `{one_line(old_signature, 160)}`"
        untouched = f"; {counted(sure, 'use')} left untouched" if use.breaking and sure else ""
        leads.note(f"{changed.definition.qualified} {what}{untouched}.")
    if (more := len(notable) - limit) > 0:
        leads.note(advice(f"[{more:,} more removed or re-declared; smart_review lists them]"))


def _add_callers(leads: Leads, used: Iterable[UsedDefinition]) -> None:
    files = leads.view.files
    for use in used:
        name, sure = use.changed.definition.name, [site for site in use.untouched if site.sure]
        # Tests are left to `add_tests`, unless the change breaks them.
        sites = [site for site in sure if use.breaking or files[site.path].role is not Role.TEST]
        first_in_file = {site.path: site for site in reversed(sites)}
        sites.sort(key=lambda site: first_in_file[site.path] != site)  # Each file's first use comes first.
        for site in sites[: leads.limit(_MAX_CALLERS)]:
            leads.add(site.path, "still uses" if use.breaking else "calls", name)
            leads.show(site.path, lines_around(site.line, site.definition))
        if (more := len(sites) - leads.limit(_MAX_CALLERS)) > 0:
            tool = advice("smart_review" if use.changed.how is ChangeKind.REMOVED else "smart_code callers")
            leads.note(f"[{name} has {counted(more, 'more use')}; {tool} lists them]")
        if sites:
            leads.note("Callers are matched by name.")


def add_tests(leads: Leads, affected: Affected) -> None:
    best = max((test.chance for test in affected.likely if test.chance < 1), default=0.0)
    likely = [
        test for test in affected.likely if test.path not in leads and leads.limit(5) * test.chance >= best
    ]
    for test in likely[: leads.limit_by_budget(_MAX_TESTS, 300)]:
        if leads.view.files[test.path].role is not Role.TEST:
            leads.add(test.path, "holds tests")
        for reason in test.reasons[:2]:
            leads.add(test.path, reason)
        for case in test.cases[: 2 * leads.deep]:
            leads.show_definition(test.path, case, _SHORT_DEFINITION_LINES // 3)


def _files_to_name(leads: Leads, change: Diff, used: Sequence[UsedDefinition]) -> dict[str, FileChange]:
    present = {
        file.path: file for file in change.files if file.status != "deleted" and file.path in leads.view.files
    }
    if deleted := [shown(file.path) for file in change.files if file.path not in present]:
        leads.note(f"Deleted: {listed(deleted, 8)}")
    impacted = [use.changed.path for use in used if use.changed.path in present]
    by_impact = list(dict.fromkeys([*impacted, *present]))
    files = {path: present[path] for path in by_impact[: leads.limit_by_budget(_MAX_FILES, 200)]}
    if left_out := len(present) - len(files):
        leads.note(advice(f"[{counted(left_out, 'more changed file')}; smart_review lists them]"))
    return files


def _files_matching_disk(leads: Leads, files: Mapping[str, FileChange]) -> dict[str, FileChange]:
    """Keep the files whose new side matches the checkout. The line numbers of the others would mean nothing."""
    current = {
        path: file
        for path, file in files.items()
        if not (file.skip or leads.view.files[path].skip)
        and file.new.lines == leads.workspace.source(path).lines
    }
    changed_again = [shown(path) for path, file in files.items() if not file.skip and path not in current]
    if changed_again:
        leads.note(f"Changed again since, so not shown: {listed(changed_again, 5)}")
    return current


def add_diff(leads: Leads, ref: str) -> None:
    change = read_change(leads.workspace, ref)
    used = used_definitions(Change(leads.workspace, change))
    leads.data["definitions"] = list(map(use_data, used))
    if not change.files:
        leads.note(change.empty_message())
        return
    leads.note(f"The {change.title}, by impact: {change.size}.")
    _note_old_declarations(leads, used)
    files = _files_to_name(leads, change, used)
    current = _files_matching_disk(leads, files)
    for position, use in enumerate(used):
        if file := current.get(use.changed.path):
            leads.add(file.path, use.changed.how, _name_with_lines(file, use))
            _show_changed(leads, file, use)
        if use.breaking and position < leads.limit(_MAX_DEFINITIONS_WITH_CALLERS):
            _add_callers(leads, [use])
    described = {use.changed.path for use in used} & current.keys()
    for path, file in files.items():
        if path not in described or file.status != "changed":
            status = f"renamed from {shown(file.old.path)}" if file.status == "renamed" else file.status
            leads.add(file.path, f"{status} {file.size}")
        if path in current:
            leads.show(path, *_changed_ranges(file, 1, leads.limit(_MAX_HUNK_LINES)))
    for changed in (
        use.changed for use in used if use.changed.how in (ChangeKind.CHANGED, ChangeKind.SIGNATURE)
    ):
        if changed.path in current:
            _show_surroundings(leads, current[changed.path], changed.definition)
    _add_callers(leads, [use for use in used if use.untouched][: leads.limit(_MAX_DEFINITIONS_WITH_CALLERS)])
    add_tests(leads, affected_tests(leads.workspace, change))
