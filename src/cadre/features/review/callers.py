"""Finds the callers of the changed definitions that the diff did not update."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cadre.base.model import Kind, Role
from cadre.features.review.change import Change
from cadre.features.review.checks.removed_names import left_behind
from cadre.features.review.removals import Removal
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import CALLABLES, ChangedDefinition, ChangeKind
from cadre.graph.diffs.signatures import is_compatible
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Site, callers, site_at
from cadre.syntax.languages import is_code

_MOST_BREAKING = 40
_MOST_EDITED = 12
_MOST_FILES = 40
_LONGEST_CALL = 40
_CALLED = (*CALLABLES, Kind.CLASS)


class UsedDefinition(NamedTuple):
    changed: ChangedDefinition
    breaking: bool
    """Whether the definition is gone, or its old callers may no longer fit its signature."""
    untouched: Sequence[Site] = ()
    unread: int = 0
    """How many files may hold more callers, but were not searched."""


def _is_breaking(file: FileChange, changed: ChangedDefinition) -> bool:
    if changed.how is ChangeKind.SIGNATURE and changed.definition.kind in CALLABLES:
        return not is_compatible(changed.old_signature, changed.definition, file.language)
    return changed.how is ChangeKind.REMOVED


def _is_touched(file: FileChange | None, site: Site) -> bool:
    """Whether the diff edits a call, including the arguments below the line that holds the callee's name."""
    if file is None:
        return False
    last, depth = site.line, 0
    for last, line in enumerate(file.new.code_lines[site.line - 1 : site.line + _LONGEST_CALL], site.line):  # noqa: B007
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            break
    has_added_line = any(site.line <= number <= last for number in file.added)
    return has_added_line or any(
        site.line <= hunk.added.start < last for hunk in file.hunks if not hunk.added
    )


def _with_untouched_callers(change: Change, use: UsedDefinition) -> UsedDefinition:
    path, definition = use.changed.path, use.changed.definition
    if use.changed.how is ChangeKind.REMOVED:
        places = left_behind(change, Removal(change.by_path[path], definition))
        in_code = [place for place in places if change.is_named_in_code(place, definition.name)]
        return use._replace(untouched=[site_at(change.graph, *place) for place in in_code])
    if path not in change.view.files:  # If the range does not end at HEAD, the checkout may lack the file.
        return use
    sites, unread, _ = callers(change.graph, Symbol(path, definition), _MOST_FILES)
    untouched = [site for site in sites if not _is_touched(change.by_path.get(site.path), site)]
    return use._replace(untouched=untouched, unread=unread)


def used_definitions(change: Change) -> list[UsedDefinition]:
    """The changed definitions outside the tests, with their untouched callers. The greatest impact comes first."""
    uses = [
        UsedDefinition(changed, _is_breaking(file, changed))
        for file in change.files
        if is_code(file.language) and file.role is not Role.TEST
        for changed in file.definitions
    ]
    uses.sort(key=lambda use: (not use.breaking, -use.changed.lines))
    breaking = [use for use in uses if use.breaking]
    if len(breaking) > _MOST_BREAKING:
        change.workspace.warn(
            f"Callers were looked up for {_MOST_BREAKING} of {len(breaking)} removed or re-declared definitions."
        )
    compatible = [use for use in uses if not use.breaking and use.changed.how is not ChangeKind.ADDED]
    edited = [use for use in compatible if use.changed.definition.kind in _CALLED]
    if len(edited) > _MOST_EDITED:
        change.workspace.warn(
            f"Callers were looked up for the {_MOST_EDITED} most changed of {len(edited)} edited definitions."
        )
    searched = {*breaking[:_MOST_BREAKING], *edited[:_MOST_EDITED]}
    uses = [_with_untouched_callers(change, use) if use in searched else use for use in uses]
    return sorted(uses, key=_impact, reverse=True)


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
        "signature": "" if changed.how is ChangeKind.REMOVED else changed.definition.signature,
        "old_signature": changed.old_signature,
        "breaking": use.breaking,
        "untouched_callers": [
            {"path": site.path, "line": site.line, "sure": site.sure} for site in use.untouched
        ],
    }
