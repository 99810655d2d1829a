"""The tests that a change can reach, likeliest first, and what cannot be known."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cadre.base.model import Definition, Role, Skip
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed
from cadre.base.text.terms import STOP_TERMS, terms, whole_word
from cadre.graph.checkout import Checkout
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.diffs.definitions import ChangeKind, lines_by_owner, without_locals
from cadre.graph.symbols import Symbol
from cadre.graph.testing.evidence import Clues, gather
from cadre.graph.testing.suite import suite_of
from cadre.store.view import View
from cadre.syntax.languages import family

# From `benchmarks/affected_tests.py --fit`.
WEIGHTS = {
    "changes with it": 1.87,
    "named": 0.81,
    "names it": 1.11,
    "names its user": 0.83,
    "near": 1.51,
    "path": 1.27,
    "size": 0.85,
    "words": 1.93,
}
_LEAST_LISTED = 5
_LISTED_LIKELIHOOD = 0.96
_MOST_READ = 60
_SHOWN_NAMES = 3
_PROSE = (Role.DOC, Role.ADR, Role.CHANGELOG)
_SET_UP = re.compile(
    r"(^|/)(conftest\.py|setup\.py|noxfile\.py|build\.rs|(spec|test|rails)_helper\.rb|setup[-_.]?[tT]ests?\.\w+"
    r"|[\w.-]+\.(config|setup)\.[cm]?[jt]s|[\w.]+\.gradle\.kts)$"
)
_NOT_READ_BY_TESTS = re.compile(
    r"(^|/)(\.git(hub|lab|ignore|attributes)|\.mailmap|\.editorconfig|\.pre-commit|\.readthedocs|\.vscode/|\.cadre\."
    r"|\.(mcp\.json|claude/|codex/|cursor/|gemini/|qwen/|agents/)"
    r"|LICEN[CS]E|AUTHORS|CODEOWNERS|NOTICE)|^docs?/"
)


class AffectedTest(NamedTuple):
    path: str
    reasons: Sequence[str]
    uses: Sequence[str] = ()
    """The changed definitions that the test file names."""
    cases: Sequence[Definition] = ()
    """The test cases that name them."""
    chance: float = 1.0
    """The file's share of the total likelihood; 1 for a test that is itself part of the change."""


class Affected(NamedTuple):
    likely: Sequence[AffectedTest]
    distant: Sequence[AffectedTest]
    """The tests that the change can reach too, but with little evidence."""
    suite: set[str]
    unknown: Sequence[str]
    """Changed files whose effect imports and names do not show."""


def _has_unknown_effect(file: FileChange) -> bool:
    if file.only_comments or not _may_affect_tests(file):
        return False
    is_unread = file.skip in (Skip.TOO_LARGE, Skip.SUBMODULE, Skip.SYMLINK)
    is_data = file.role in (Role.CONFIG, Role.DATA) or family(file.language) in ("", "html")
    return is_unread or is_data or bool(_SET_UP.search(file.path))


def _may_affect_tests(file: FileChange) -> bool:
    return file.role not in _PROSE and not _NOT_READ_BY_TESTS.search(file.path)


def _likelihoods(evidence: Mapping[str, Clues]) -> dict[str, float]:
    scores = {
        test: math.exp(sum(WEIGHTS[name] * value for name, value in clues.signals.items()))
        for test, clues in evidence.items()
        if clues.is_affected
    }
    total = sum(scores.values())
    return {test: scores[test] / total for test in sorted(scores, key=lambda test: (-scores[test], test))}


def listed_names(names: Sequence[str], most: int = _SHOWN_NAMES) -> str:
    return listed(list(map(shown, names)), most)


def _as_code(name: str) -> re.Pattern[str]:
    """A pattern for a name. One that any sentence has, such as `of`, counts only as a member or in a call."""
    is_a_small_word = name.isalpha() and STOP_TERMS.issuperset(terms(name))
    return (
        re.compile(rf"(?<=[.:>#]){name}\b|\b{name}\(")
        if is_a_small_word and name.islower()
        else whole_word(name)
    )


def _verified(checkout: Checkout, test: str, clues: Clues) -> AffectedTest:
    """Checks which changed names a test file really holds. The index matches names only loosely."""
    if not clues.names:
        return AffectedTest(test, clues.reasons)
    lines = list(enumerate(checkout.source(test).lines, 1))
    places = {
        name: [number for number, line in lines if name in line and _as_code(name).search(line)]
        for name in clues.names
    }
    uses = [name for name in places if places[name]]
    cases = without_locals(checkout.view.definitions(test))
    if checkout.view.files[test].role is not Role.TEST:
        cases = [case for case in cases if {"tests", "test"} & set(case.parent.split("."))]
    owners = lines_by_owner(cases, (line for name in uses for line in places[name]))
    reasons = ([f"names {listed_names(uses)}"] if uses else []) + clues.reasons
    return AffectedTest(test, reasons, uses, [owner for owner, _ in owners.most_common()])


def evidence_for(view: View, suite: Collection[str], change: Diff) -> dict[str, Clues]:
    """The clues that a change affects each test file of the suite."""
    causes = list(filter(_may_affect_tests, change.files))
    evidence = gather(view, suite, causes) if causes and suite else {}
    if all(file.role is Role.TEST and file.path in suite for file in causes):
        # Tests that share words or commits with a changed test do not run its code.
        return {test: clues for test, clues in evidence.items() if "near" in clues.signals}
    return evidence


def _requesting(checkout: Checkout, change: Diff, suite: Collection[str]) -> dict[str, str]:
    """The tests that reach a changed handler by a request or by its route's name, each with that reason."""
    graph, reasons = checkout.graph, dict[str, str]()
    handlers = dict.fromkeys(
        Symbol(file.path, definition)
        for file in change.files
        if file.role is Role.SOURCE and file.path in checkout.view.files
        for changed in file.definitions
        if changed.how is not ChangeKind.REMOVED
        for definition in graph.file(file.path).around(changed.definition.line)
    )
    for handler in list(handlers)[:_MOST_READ]:
        for edge in graph.links_to(handler):
            test = edge.source.path
            if edge.kind in ("http", "route") and test in suite and test not in change.paths:
                reasons.setdefault(test, f"requests {edge.label}")
    return reasons


def affected_tests(checkout: Checkout, change: Diff) -> Affected:
    suite = suite_of(checkout.view)
    likely, distant = [], []
    for file in change.files:
        if file.path in suite:
            # A Rust source file holds its own tests, and is still source.
            reason = f"itself {file.status}" if file.role is Role.TEST else "holds its own tests"
            cases = [
                changed.definition for changed in file.definitions if changed.how is not ChangeKind.REMOVED
            ]
            likely.append(AffectedTest(file.path, [reason], cases=cases))
    requesting = _requesting(checkout, change, suite)
    likely += [AffectedTest(test, [reason]) for test, reason in requesting.items()]
    least_listed, covered = len(likely) + _LEAST_LISTED, 0.0
    evidence = evidence_for(checkout.view, suite, change)
    others = {test: evidence[test] for test in evidence.keys() - requesting.keys() - change.paths}
    for test, likelihood in _likelihoods(others).items():
        affected = AffectedTest(test, others[test].reasons)
        if len(likely) < least_listed or covered < _LISTED_LIKELIHOOD:
            if len(likely) < _MOST_READ:
                affected = _verified(checkout, test, others[test])
            likely += [affected._replace(chance=likelihood)] if affected.reasons else []
        elif affected.reasons:
            distant.append(affected)
        covered += likelihood
    return Affected(likely, distant, suite, [file.path for file in change.files if _has_unknown_effect(file)])
