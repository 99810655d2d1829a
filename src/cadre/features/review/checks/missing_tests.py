"""A hint: changed code that no test seems to reach."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.quoting import listed
from cadre.base.text.terms import terms
from cadre.features.review.change import Change
from cadre.features.review.finding import MISSING_TEST, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangedDefinition, How
from cadre.graph.testing.reach import unreached
from cadre.graph.testing.suite import subject, suite_of
from cadre.store.view import View
from cadre.syntax.roles import is_migration

_TESTABLE = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.STRUCT)
_MOST_NAMES = 200


class Untested(NamedTuple):
    path: str
    line: int
    names: list[str]
    reached: bool
    """Tests do import the file, but none names these new definitions."""


def _holders(view: View, changed: ChangedDefinition) -> set[str]:
    return {info.path for info, _ in view.search(terms(changed.definition.name)[-1:])}


def _is_renamed(file: FileChange, changed: ChangedDefinition) -> bool:
    """Its body is old, so it needs no test that it did not need before."""
    body = file.new.lines[changed.definition.line : changed.definition.end]
    gone = (each.definition for each in file.definitions if each.how is How.REMOVED)
    return changed.how is How.ADDED and any(
        body and file.old.lines[old.line : old.end] == body for old in gone
    )


def untested(change: Change) -> list[Untested]:
    view, suite = change.view, suite_of(change.view)
    testable = (
        each
        for file in change.files
        if file.role is Role.SOURCE and file.path in view.files and not is_migration(file.path)
        for each in file.definitions
        if each.how is not How.REMOVED and each.definition.kind in _TESTABLE and not _is_renamed(file, each)
    )
    changed = list(islice(testable, _MOST_NAMES))
    if next(testable, None):
        change.unfinished.append(
            f"Missing tests were looked for among the first {_MOST_NAMES} changed definitions."
        )
    subjects = set(map(subject, suite))
    apart = unreached(view, {each.path for each in changed if subject(each.path) not in subjects}, suite)
    brings_tests = not change.diff.paths.isdisjoint(suite)
    found: dict[str, Untested] = {}
    for each in changed:
        name = each.definition.name
        is_new = each.how is How.ADDED and each.definition.exported and not name.startswith("_")
        if not (is_new or each.path in apart) or not (holders := _holders(view, each)).isdisjoint(suite):
            continue
        # The diff's own tests may well exercise it through the code that uses it.
        is_used = any(view.files[path].role is Role.SOURCE for path in holders - {each.path})
        if each.path in apart or not (brings_tests and is_used):
            found.setdefault(each.path, Untested(each.path, each.definition.line, [], each.path not in apart))
            found[each.path].names.append(each.definition.qualified)
    return list(found.values())


def missing_tests(change: Change) -> Iterator[Finding]:
    for gap in change.once(untested):
        why = "No test names the new" if gap.reached else "No test imports this file or names"
        yield Finding(
            MISSING_TEST, f"{why} {listed(gap.names, 6)}.", [Location(gap.path, gap.line)], certain=False
        )
