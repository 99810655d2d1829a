"""Runs the checks of the review, and turns what they find into one list."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from cadre.base.errors import CadreError, DamagedError
from cadre.drift.docs.intent import MARK
from cadre.features.review.change import Change
from cadre.features.review.checks.calls import rejected_calls
from cadre.features.review.checks.changed_copies import changed_copies
from cadre.features.review.checks.decisions import changed_decisions, forbidden_lines, missing_companions
from cadre.features.review.checks.duplicates import duplicates
from cadre.features.review.checks.missing_tests import missing_tests
from cadre.features.review.checks.moved_files import moved_files
from cadre.features.review.checks.related_files import related_files
from cadre.features.review.checks.removed_exports import removed_exports
from cadre.features.review.checks.removed_names import removed_names
from cadre.features.review.checks.removed_strings import removed_strings
from cadre.features.review.checks.routes import removed_routes, unknown_routes
from cadre.features.review.checks.same_edits import same_edits
from cadre.features.review.checks.slips import slips
from cadre.features.review.checks.translation_keys import removed_keys, unknown_keys
from cadre.features.review.checks.unknown_imports import unknown_imports
from cadre.features.review.checks.weakened_tests import weakened_tests
from cadre.features.review.finding import (
    ALSO_LOOK_AT,
    BROKEN_RULE,
    DOES_NOT_FIT,
    HALF_APPLIED,
    LEFT_BEHIND,
    Finding,
    Location,
)

_MOST_TO_LOOK_AT = 3
_ABOUT_OTHER_PLACES = (LEFT_BEHIND, DOES_NOT_FIT, HALF_APPLIED)


class Check(NamedTuple):
    name: str
    """As the setting `review_skip` takes it."""
    steps: tuple[Callable[[Change], Iterable[Finding]], ...]
    is_hint: bool = False
    """None of its findings is certain."""


CHECKS = (
    Check("rules", (forbidden_lines, missing_companions)),
    Check("slips", (slips,)),
    Check(
        "left-behind",
        (moved_files, removed_names, removed_exports, removed_strings, removed_keys, removed_routes),
    ),
    Check("does-not-fit", (rejected_calls, unknown_imports, unknown_keys, unknown_routes)),
    Check("weakened-tests", (weakened_tests,)),
    Check("half-applied", (same_edits, changed_copies)),
    Check("decisions", (changed_decisions,)),
    Check("duplicates", (duplicates,), is_hint=True),
    Check("missing-tests", (missing_tests,), is_hint=True),
    Check("also-look-at", (related_files,), is_hint=True),
)
"""In the order in which their findings are shown."""


class Review(NamedTuple):
    findings: list[Finding]
    """The certain ones come first."""
    checked: list[str]
    """The names of the checks that ran."""
    unfinished: list[str]
    """A sentence for each piece of work that was not done."""

    @property
    def certain(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.certain]


def _is_silenced(change: Change, place: Location) -> bool:
    """The mark stands on the line, or in a comment of its own on the line above."""
    lines = change.lines(place.path)
    above = "".join(lines[max(place.line - 2, 0) : place.line - 1]).lstrip(" \t#/*<!-;{%")
    return (
        MARK in change.line(place)
        or above.startswith(MARK)
        or any(f"{MARK}-file" in line for line in lines[:20])
    )


def without_silenced(change: Change, findings: Iterable[Finding]) -> list[Finding]:
    kept = (
        finding._replace(places=[place for place in finding.places if not _is_silenced(change, place)])
        for finding in findings
    )
    return [finding for finding in kept if finding.places]


def _each_cause_once(change: Change, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A line is named for its first cause only. So is a file that one change of another file left behind."""
    named: set[Location] = set()
    causes: set[tuple[str, str]] = set()
    for finding in without_silenced(change, findings):
        places = finding.places
        if finding.kind == BROKEN_RULE:
            named.update(places)
        elif finding.kind == "debug statement":
            places = [place for place in places if place not in named]
        elif finding.kind in _ABOUT_OTHER_PLACES:
            is_gone = finding.cause in change.by_path and change.by_path[finding.cause].status == "deleted"
            is_echo = finding.kind == HALF_APPLIED or is_gone
            places = [
                place
                for place in places
                if not (is_echo and (finding.cause, place.path) in causes)
                if place not in named
                or (finding.kind == LEFT_BEHIND and not is_echo and not named.issuperset(places))
            ]
            named.update(places)
            causes.update((finding.cause, place.path) for place in places)
        if places:
            yield finding._replace(places=places)


def run_checks(change: Change, with_hints: bool = True) -> Review:
    skipped = change.workspace.settings.review_skip
    if unknown := sorted(set(skipped) - {check.name for check in CHECKS}):
        names = ", ".join(check.name for check in CHECKS)
        change.workspace.warn(
            f"review_skip names no check with {', '.join(unknown)}. The checks are {names}."
        )
    checks = [check for check in CHECKS if check.name not in skipped and (with_hints or not check.is_hint)]
    found: list[Finding] = []
    for check in checks:
        for step in check.steps:
            try:
                found += step(change)
            except DamagedError:
                raise  # The gateway rebuilds a damaged index, and calls again.
            except Exception as error:
                cause = error if isinstance(error, CadreError) else f"{type(error).__name__}: {error}"
                change.unfinished.append(f"The check {check.name} stopped: {cause}")
    findings = list(_each_cause_once(change, sorted(found, key=lambda finding: not finding.certain)))
    others = [finding for finding in findings if finding.kind != ALSO_LOOK_AT]
    named = {place.path for finding in others if finding.certain for place in finding.places}
    to_look_at = (
        finding
        for finding in findings
        if finding.kind == ALSO_LOOK_AT and finding.places[0].path not in named
    )
    return Review(
        [*others, *islice(to_look_at, _MOST_TO_LOOK_AT)],
        [check.name for check in checks],
        list(dict.fromkeys([*change.diff.gaps, *change.unfinished])),
    )
