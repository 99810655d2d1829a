"""A hint that no test seems to reach some changed code."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.quoting import listed
from cadre.base.text.terms import terms
from cadre.features.review.change import Change
from cadre.features.review.finding import MISSING_TEST, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangedDefinition, ChangeKind
from cadre.graph.testing.reach import unreached
from cadre.graph.testing.suite import subject, suite_of
from cadre.syntax.roles import is_migration

_TESTABLE = (Kind.FUNCTION, Kind.METHOD, Kind.CLASS, Kind.STRUCT)
_MOST_NAMES = 200


class Untested(NamedTuple):
    path: str
    line: int
    names: list[str]
    reached: bool
    """Whether tests import the file, although none of them names these new definitions."""


def _is_renamed(file: FileChange, changed: ChangedDefinition) -> bool:
    """Whether an added definition has the body of a removed one, and so needs no test that it did not need before."""
    body = file.new.lines[changed.definition.line : changed.definition.end]
    removed = (other.definition for other in file.definitions if other.how is ChangeKind.REMOVED)
    old_bodies = (file.old.lines[old.line : old.end] for old in removed)
    return changed.how is ChangeKind.ADDED and bool(body) and body in old_bodies


def untested(change: Change) -> list[Untested]:
    view, suite = change.view, suite_of(change.view)
    all_testable = (
        changed
        for file in change.files
        if file.role is Role.SOURCE and file.path in view.files and not is_migration(file.path)
        for changed in file.definitions
        if changed.how is not ChangeKind.REMOVED and changed.definition.kind in _TESTABLE
        if not _is_renamed(file, changed)
    )
    testable = list(islice(all_testable, _MOST_NAMES))
    if next(all_testable, None):
        change.unfinished.append(
            f"Missing tests were looked for among the first {_MOST_NAMES} changed definitions."
        )
    subjects = set(map(subject, suite))
    without_test_file = {changed.path for changed in testable if subject(changed.path) not in subjects}
    unreached_paths = unreached(view, without_test_file, suite)
    brings_tests = not change.diff.paths.isdisjoint(suite)
    gaps: dict[str, Untested] = {}
    for path, how, definition, *_ in testable:
        is_reached = path not in unreached_paths
        is_new = how is ChangeKind.ADDED and definition.exported and not definition.name.startswith("_")
        if is_reached and not is_new:
            continue
        holders = {info.path for info, _ in view.search(terms(definition.name)[-1:])}
        # The diff's own tests may well exercise the definition through the code that uses it.
        is_used = any(change.role(holder) is Role.SOURCE for holder in holders - {path})
        if holders.isdisjoint(suite) and not (is_reached and brings_tests and is_used):
            gap = gaps.setdefault(path, Untested(path, definition.line, [], is_reached))
            gap.names.append(definition.qualified)
    return list(gaps.values())


def missing_tests(change: Change) -> Iterator[Finding]:
    for gap in change.once(untested):
        why = "No test names the new" if gap.reached else "No test imports this file or names"
        message = f"{why} {listed(gap.names, 6)}."
        yield Finding(MISSING_TEST, message, [Location(gap.path, gap.line)], certain=False)
