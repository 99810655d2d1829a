"""Who uses the changed definitions, and which of those uses the diff left as they were."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cadre.base.model import Kind, Role
from cadre.features.review.change import Change
from cadre.features.review.checks.removed_names import left_behind
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import CALLABLES, ChangedDefinition, How
from cadre.graph.diffs.signatures import is_compatible
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Found, Site, callers, site_at
from cadre.syntax.languages import is_code

_MOST_BREAKING = 40
_MOST_OTHERS = 12
_MOST_FILES = 40
_LONGEST_CALL = 40
_CALLED = (*CALLABLES, Kind.CLASS)


class UsedDefinition(NamedTuple):
    changed: ChangedDefinition
    breaking: bool
    """It is gone, or its old callers may no longer fit its signature."""
    untouched: Sequence[Site]
    unread: int = 0
    """Files that may hold more."""


def _is_breaking(file: FileChange, changed: ChangedDefinition) -> bool:
    if changed.how is How.SIGNATURE and changed.definition.kind in CALLABLES:
        return not is_compatible(changed.old_signature, changed.definition, file.language)
    return changed.how is How.REMOVED


def _is_touched(file: FileChange | None, site: Site) -> bool:
    """A call's arguments may go on below the line that holds its name."""
    if file is None:
        return False
    last, depth = site.line, 0
    for last, line in enumerate(file.new.code_lines[site.line - 1 : site.line + _LONGEST_CALL], site.line):  # noqa: B007
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            break
    return any(
        hunk.added.start <= last and hunk.added.stop > site.line
        if hunk.added
        else site.line <= hunk.added.start < last
        for hunk in file.hunks
    )


def _still_used(change: Change, removed: ChangedDefinition) -> Found:
    places = left_behind(change, change.by_path[removed.path], removed.definition)
    return Found(
        [
            site_at(change.graph, *place)
            for place in places
            if change.is_code_naming(place, removed.definition.name)
        ]
    )


def uses(change: Change) -> list[UsedDefinition]:
    """For each changed definition outside the tests. Those with most at stake come first: by impact."""
    files, checkout = change.by_path, change.workspace
    changed = [
        UsedDefinition(each, _is_breaking(file, each), ())
        for file in change.files
        if is_code(file.language) and file.role is not Role.TEST
        for each in file.definitions
    ]
    changed.sort(key=lambda use: (not use.breaking, -use.changed.lines))
    breaking = [use.changed for use in changed if use.breaking]
    if len(breaking) > _MOST_BREAKING:
        checkout.warn(
            f"Callers were looked up for {_MOST_BREAKING} of {len(breaking)} removed or re-declared definitions."
        )
    others = [
        use.changed
        for use in changed
        if not use.breaking and use.changed.how is not How.ADDED and use.changed.definition.kind in _CALLED
    ]
    if len(others) > _MOST_OTHERS:
        checkout.warn(
            f"Callers were looked up for the {_MOST_OTHERS} most changed of {len(others)} edited definitions."
        )
    wanted = breaking[:_MOST_BREAKING] + others[:_MOST_OTHERS]
    found = {each: _still_used(change, each) for each in wanted if each.how is How.REMOVED}
    # After a range that ends elsewhere, the checkout may no longer have the file.
    present = [each for each in wanted if each not in found and each.path in checkout.view.files]
    found |= {
        each: callers(checkout.graph, Symbol(each.path, each.definition), _MOST_FILES) for each in present
    }
    for position, use in enumerate(changed):
        sites, unread, _ = found.get(use.changed, Found([]))
        if use.changed.how is not How.REMOVED:
            sites = [site for site in sites if not _is_touched(files.get(site.path), site)]
        changed[position] = use._replace(untouched=sites, unread=unread)
    return sorted(changed, key=_impact, reverse=True)


def _impact(use: UsedDefinition) -> tuple[bool, int, bool, int]:
    sure = sum(site.sure for site in use.untouched)
    return use.breaking and bool(use.untouched), sure, use.changed.definition.exported, use.changed.lines


def use_data(use: UsedDefinition) -> dict[str, Any]:
    changed = use.changed
    return {
        "path": changed.path,
        "line": changed.definition.line,
        "name": changed.definition.qualified,
        "change": str(changed.how),
        "signature": "" if changed.how is How.REMOVED else changed.definition.signature,
        "old_signature": changed.old_signature,
        "breaking": use.breaking,
        "untouched_callers": [
            {"path": site.path, "line": site.line, "sure": site.sure} for site in use.untouched
        ],
    }
