"""What a diff may have forgotten: tests, and the files that usually change with its own."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.diffs.definitions import ChangedDefinition, How
from cadre.graph.testing.reach import unreached
from cadre.graph.testing.suite import subject
from cadre.store.view import View
from cadre.workspace.workspace import Workspace

_TESTABLE = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.STRUCT)
_MOST_NAMES = 200
_LEAST_SHARE = 0.7
# Counted as if it had been left out this many times more, so that a short history proves little.
_DOUBT = 2


class Untested(NamedTuple):
    path: str
    names: list[str]
    reached: bool
    """Tests do import the file, but none names these new definitions."""


class Companion(NamedTuple):
    path: str
    changed: str
    together: int
    commits: int
    """All that the changed file had."""


def _holders(view: View, changed: ChangedDefinition) -> set[str]:
    return {info.path for info, _ in view.search(terms(changed.definition.name)[-1:])}


def _is_renamed(file: FileChange, changed: ChangedDefinition) -> bool:
    """Its body is old, so it needs no test that it did not need before."""
    body = file.new.lines[changed.definition.line : changed.definition.end]
    gone = (each.definition for each in file.definitions if each.how is How.REMOVED)
    return changed.how is How.ADDED and any(
        body and file.old.lines[old.line : old.end] == body for old in gone
    )


def untested(workspace: Workspace, change: Diff, suite: Collection[str]) -> list[Untested]:
    view = workspace.view
    testable = (
        each
        for file in change.files
        if file.role is Role.SOURCE and file.path in view.files
        for each in file.definitions
        if each.how is not How.REMOVED and each.definition.kind in _TESTABLE and not _is_renamed(file, each)
    )
    changed = list(islice(testable, _MOST_NAMES))
    if next(testable, None):
        workspace.warn(f"Missing tests were looked for among the first {_MOST_NAMES} changed definitions.")
    subjects = set(map(subject, suite))
    apart = unreached(view, {each.path for each in changed if subject(each.path) not in subjects}, suite)
    brings_tests = not change.paths.isdisjoint(suite)
    found: dict[str, Untested] = {}
    for each in changed:
        name = each.definition.name
        is_new = each.how is How.ADDED and each.definition.exported and not name.startswith("_")
        if not (is_new or each.path in apart) or not (holders := _holders(view, each)).isdisjoint(suite):
            continue
        # The diff's own tests may well exercise it through the code that uses it.
        is_used = any(view.files[path].role is Role.SOURCE for path in holders - {each.path})
        if each.path in apart or not (brings_tests and is_used):
            found.setdefault(each.path, Untested(each.path, [], each.path not in apart))
            found[each.path].names.append(each.definition.qualified)
    return list(found.values())


def companions(view: View, change: Diff) -> list[Companion]:
    """Files that were part of nearly every commit to a changed file, and are not part of this diff."""
    # A test follows its source, and not the other way round.
    edited = [
        file.path
        for file in change.files
        if file.status == "changed" and file.role is not Role.TEST and not file.only_comments
    ]
    changed = change.paths
    best: dict[str, Companion] = {}
    for path, churn in view.history.churn(edited).items():
        for other, together in view.history.changed_with(path).items():
            usual = together >= _LEAST_SHARE * (churn.commits + _DOUBT)
            if usual and other in view.files and other not in changed:
                found = Companion(other, path, together, churn.commits)
                best[other] = max(best.get(other, found), found, key=lambda each: each.together)
    return sorted(best.values(), key=lambda each: (-each.together, each.path))
