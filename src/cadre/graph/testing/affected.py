"""The tests that a change can reach, likeliest first, and what cannot be known."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from cadre.base.model import Definition, Role, Skip
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed
from cadre.base.text.terms import whole_word
from cadre.graph.checkout import Checkout
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.diffs.definitions import How, lines_by_owner, without_locals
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
    """The changed definitions that it names."""
    cases: Sequence[Definition] = ()
    """Its definitions in which it does so."""
    chance: float = 1.0
    """Its share of the likelihood; 1 for a test that is itself part of the change."""


class Affected(NamedTuple):
    likely: Sequence[AffectedTest]
    distant: Sequence[AffectedTest]
    """The change can reach these too, but little speaks for them."""
    suite: set[str]
    unknown: Sequence[str]
    """Changed files whose effect imports and names do not show."""


def _is_opaque(file: FileChange) -> bool:
    if file.only_comments or _NOT_READ_BY_TESTS.search(file.path) or file.role in _PROSE:
        return False
    unparsed = (
        not file.language
        or family(file.language) == "html"
        or file.skip in (Skip.TOO_LARGE, Skip.SUBMODULE, Skip.SYMLINK)
    )
    return bool(_SET_UP.search(file.path)) or file.role in (Role.CONFIG, Role.DATA) or unparsed


def _likelihoods(evidence: Mapping[str, Clues]) -> dict[str, float]:
    scores = {
        test: math.exp(sum(WEIGHTS[name] * value for name, value in found.signals.items()))
        for test, found in evidence.items()
        if found.speaks
    }
    total = sum(scores.values())
    return {test: scores[test] / total for test in sorted(scores, key=lambda test: (-scores[test], test))}


def listed_names(names: Sequence[str], most: int = _SHOWN_NAMES) -> str:
    return listed(list(map(shown, names)), most)


def _checked(checkout: Checkout, test: str, evidence: Clues) -> AffectedTest:
    """The index matches names loosely, so the text decides which ones a test really holds."""
    if not evidence.names:
        return AffectedTest(test, evidence.reasons)
    lines = checkout.source(test).lines
    places = {
        name: [
            number for number, line in enumerate(lines, 1) if name in line and whole_word(name).search(line)
        ]
        for name in evidence.names
    }
    uses = [name for name in places if places[name]]
    definitions = without_locals(checkout.view.definitions(test))
    if checkout.view.files[test].role is not Role.TEST:
        definitions = [each for each in definitions if {"tests", "test"} & set(each.parent.split("."))]
    owners = lines_by_owner(definitions, (line for name in uses for line in places[name]))
    reasons = ([f"names {listed_names(uses)}"] if uses else []) + evidence.reasons
    return AffectedTest(test, reasons, uses, [owner for owner, _ in owners.most_common()])


def evidence_for(view: View, suite: Collection[str], change: Diff) -> dict[str, Clues]:
    causes = [
        file for file in change.files if file.role not in _PROSE and not _NOT_READ_BY_TESTS.search(file.path)
    ]
    evidence = gather(view, suite, causes) if causes and suite else {}
    if all(file.role is Role.TEST and file.path in suite for file in causes):
        # Tests that share words or commits with a changed test do not run its code.
        return {test: found for test, found in evidence.items() if "near" in found.signals}
    return evidence


def _requesting(checkout: Checkout, change: Diff, suite: Collection[str]) -> dict[str, str]:
    """The tests that reach a changed handler by a request or by its route's name, each with that reason."""
    graph, found = checkout.graph, dict[str, str]()
    handlers = [
        symbol
        for file in change.files
        if file.role is Role.SOURCE and file.path in checkout.view.files
        for changed in file.definitions
        if changed.how is not How.REMOVED
        for symbol in (
            Symbol(file.path, each) for each in graph.file(file.path).around(changed.definition.line)
        )
    ]
    for edge in (
        edge for symbol in list(dict.fromkeys(handlers))[:_MOST_READ] for edge in graph.links_to(symbol)
    ):
        if (
            edge.kind in ("http", "route")
            and edge.source.path in suite
            and edge.source.path not in change.paths
        ):
            found.setdefault(edge.source.path, f"requests {edge.label}")
    return found


def affected_tests(checkout: Checkout, change: Diff) -> Affected:
    view = checkout.view
    suite = suite_of(view)
    unknown = [file.path for file in change.files if _is_opaque(file)]
    # A Rust source file holds its own tests, and is still source.
    own = [file for file in change.files if file.path in suite]
    likely = [
        AffectedTest(
            file.path,
            ["holds its own tests" if file.role is not Role.TEST else f"itself {file.status}"],
            cases=[each.definition for each in file.definitions if each.how is not How.REMOVED],
        )
        for file in own
    ]
    requesting = _requesting(checkout, change, suite)
    likely += [AffectedTest(test, [reason]) for test, reason in requesting.items()]
    own_count, evidence = len(likely), evidence_for(view, suite, change)
    evidence = {test: clues for test, clues in evidence.items() if test not in requesting}
    distant = []
    covered = 0.0
    for test, likelihood in _likelihoods({t: evidence[t] for t in evidence.keys() - change.paths}).items():
        if len(likely) < own_count + _LEAST_LISTED or covered < _LISTED_LIKELIHOOD:
            found = evidence[test]
            checked = (
                _checked(checkout, test, found)
                if len(likely) < _MOST_READ
                else AffectedTest(test, found.reasons)
            )
            likely += [checked._replace(chance=likelihood)] if checked.reasons else []
        elif evidence[test].reasons:
            distant.append(AffectedTest(test, evidence[test].reasons))
        covered += likelihood
    return Affected(likely, distant, suite, unknown)
