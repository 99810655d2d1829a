"""Runs the checks of the review, and merges their findings into one list."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from posixpath import dirname
from typing import NamedTuple

from cadre.base.errors import CadreError, DamagedError
from cadre.base.model import Role
from cadre.drift.docs.intent import MARK
from cadre.features.review.change import Change
from cadre.features.review.checks.calls import rejected_calls
from cadre.features.review.checks.changed_copies import changed_copies
from cadre.features.review.checks.changed_forms import changed_forms
from cadre.features.review.checks.decisions import changed_decisions, forbidden_lines, missing_companions
from cadre.features.review.checks.documented_parameters import documented_parameters
from cadre.features.review.checks.duplicates import duplicates
from cadre.features.review.checks.missing_tests import missing_tests
from cadre.features.review.checks.moved_files import moved_files
from cadre.features.review.checks.related_files import MOST_TO_LOOK_AT, related_files
from cadre.features.review.checks.removed_attributes import removed_attributes
from cadre.features.review.checks.removed_exports import removed_exports
from cadre.features.review.checks.removed_names import removed_names
from cadre.features.review.checks.removed_packages import removed_packages
from cadre.features.review.checks.removed_properties import removed_properties
from cadre.features.review.checks.removed_strings import removed_strings
from cadre.features.review.checks.renamed_headings import renamed_headings
from cadre.features.review.checks.routes import removed_routes, unknown_routes
from cadre.features.review.checks.same_edits import same_edits
from cadre.features.review.checks.slips import slips
from cadre.features.review.checks.translation_keys import removed_keys, unknown_keys
from cadre.features.review.checks.unbound_names import unbound_names
from cadre.features.review.checks.unknown_imports import unknown_imports
from cadre.features.review.checks.unused_code import unused_code
from cadre.features.review.checks.unused_imports import unused_imports
from cadre.features.review.checks.unused_keys import unused_keys
from cadre.features.review.checks.unused_variables import unused_variables
from cadre.features.review.checks.weakened_tests import weakened_tests
from cadre.features.review.finding import (
    ALSO_LOOK_AT,
    BROKEN_RULE,
    DEBUG_STATEMENT,
    DOES_NOT_FIT,
    HALF_APPLIED,
    LEFT_BEHIND,
    LEFT_UNUSED,
    WEAKENED,
    Finding,
    Location,
    names_listed,
    same_goes_for,
)
from cadre.features.review.historical_files import is_kept_by_a_bot, is_singled_out_as_ignored

_LEFTOVERS = (LEFT_BEHIND, DOES_NOT_FIT, HALF_APPLIED)


class Check(NamedTuple):
    name: str
    """The name by which the setting `review_skip` turns the check off."""
    steps: tuple[Callable[[Change], Iterable[Finding]], ...]
    is_hint: bool = False
    """Whether the check gives only hints, and never a certain finding."""


CHECKS = (
    Check("rules", (forbidden_lines, missing_companions)),
    Check("slips", (slips,)),
    Check(
        "left-behind",
        (
            moved_files,
            removed_names,
            removed_attributes,
            removed_exports,
            removed_properties,
            removed_packages,
            unbound_names,
            documented_parameters,
            removed_strings,
            removed_keys,
            removed_routes,
            renamed_headings,
        ),
    ),
    Check("does-not-fit", (rejected_calls, changed_forms, unknown_imports, unknown_keys, unknown_routes)),
    Check("weakened-tests", (weakened_tests,)),
    Check("half-applied", (same_edits, changed_copies)),
    Check("decisions", (changed_decisions,)),
    Check("left-unused", (unused_code, unused_keys, unused_imports, unused_variables)),
    Check("duplicates", (duplicates,), is_hint=True),
    Check("missing-tests", (missing_tests,), is_hint=True),
    Check("also-look-at", (related_files,), is_hint=True),
)
"""The checks, in the order in which their findings are shown."""


class Review(NamedTuple):
    findings: list[Finding]
    """The certain findings come first."""
    checked: list[str]
    """The names of the checks that ran."""
    unfinished: list[str]
    """A sentence for each piece of work that was not done."""

    @property
    def certain(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.certain]


def _is_silenced(change: Change, place: Location) -> bool:
    """Whether the ignore mark is on the line, in a comment of its own above the line, or at the top of the file."""
    lines = change.lines(place.path)
    above = change.line(Location(place.path, place.line - 1)).lstrip(" \t#/*<!-;{%")
    is_file_silenced = any(f"{MARK}-file" in line for line in lines[:20])
    return MARK in change.line(place) or above.startswith(MARK) or is_file_silenced


def without_silenced(change: Change, findings: Iterable[Finding]) -> list[Finding]:
    kept = (
        finding._replace(places=[place for place in finding.places if not _is_silenced(change, place)])
        for finding in findings
    )
    return [finding for finding in kept if finding.places]


def _without_generated_docs(change: Change, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Drops the places in docs that a bot keeps or git ignores, as they will be written again.

    This asks git, so it is left until there is a finding.
    """
    by_a_bot = cache(partial(is_kept_by_a_bot, change.workspace))

    @cache
    def is_generated(path: str) -> bool:
        is_an_unchanged_doc = (
            path not in change.by_path and path in change.view.files and change.role(path) is Role.DOC
        )
        return is_an_unchanged_doc and (
            by_a_bot(dirname(path))
            or ("/" in path and by_a_bot(path))
            or is_singled_out_as_ignored(change.workspace, path)
        )

    for finding in findings:
        is_a_leftover = finding.kind in _LEFTOVERS
        if places := [place for place in finding.places if not (is_a_leftover and is_generated(place.path))]:
            yield finding._replace(places=places)


def _without_repeats(findings: Iterable[Finding], deleted_paths: set[str]) -> Iterator[Finding]:
    """Drops the places that an earlier finding has reported, so that a line is reported for its first cause only.

    A half-applied edit or a deleted file gives at most one finding in each other file.
    """
    reported: set[Location] = set()
    causes_and_files: set[tuple[str, str]] = set()
    broken_paths: set[str] = set()
    for finding in findings:
        places = finding.places
        if finding.kind == BROKEN_RULE:
            reported.update(places)
        elif finding.kind == DEBUG_STATEMENT:
            places = [place for place in places if place not in reported]
        elif finding.kind == LEFT_UNUSED:
            # In a file that is broken in another way, an unused import is most likely waiting for that repair.
            is_a_symptom = not finding.cause and all(place.path in broken_paths for place in places)
            places = [] if is_a_symptom or reported.issuperset(places) else places
        elif finding.kind in _LEFTOVERS:
            is_once_per_file = finding.kind == HALF_APPLIED or finding.cause in deleted_paths
            if is_once_per_file:
                places = [place for place in places if (finding.cause, place.path) not in causes_and_files]
            # Any other leftover keeps all of its places, as long as one of them is new.
            if is_once_per_file or finding.kind != LEFT_BEHIND or reported.issuperset(places):
                places = [place for place in places if place not in reported]
            reported.update(places)
            causes_and_files.update((finding.cause, place.path) for place in places)
        if places:
            yield finding._replace(places=places)
        if finding.certain and finding.kind in (*_LEFTOVERS, WEAKENED):
            broken_paths.update(place.path for place in places)


def _joined(findings: list[Finding]) -> Iterator[Finding]:
    """Joins the findings about the names that one file lost, or else about the lost names that one file has."""
    paths_by_cause: dict[str, set[str]] = {}
    for finding in (finding for finding in findings if finding.subject):
        paths_by_cause.setdefault(finding.cause, set()).add(finding.places[0].path)
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        is_spread = finding.cause and len(paths_by_cause.get(finding.cause, ())) > 1
        key = (finding.kind, finding.certain, (finding.cause,) if is_spread else finding.places[0].path)
        groups.setdefault(key if finding.subject else number, []).append(finding)
    for group in groups.values():
        first = group[0]
        causes = {finding.subject: finding.cause for finding in reversed(group)}
        subjects = list(dict.fromkeys(finding.subject for finding in group))[1:]
        message = first.message + same_goes_for([name for name in subjects if causes[name] == first.cause])
        if others := [name for name in subjects if causes[name] != first.cause]:
            message += f" This file also has {names_listed(others)}, which the change removed elsewhere."
        places = list(dict.fromkeys(place for finding in group for place in finding.places))
        yield first._replace(message=message, places=places)


def run_checks(change: Change, with_hints: bool = True) -> Review:
    skipped, names = change.workspace.settings.review_skip, [check.name for check in CHECKS]
    if unknown := ", ".join(sorted(set(skipped) - set(names))):
        warning = f"review_skip names no check with {unknown}. The checks are {', '.join(names)}."
        change.workspace.warn(warning)
    checks = [check for check in CHECKS if check.name not in skipped and (with_hints or not check.is_hint)]
    findings: list[Finding] = []
    for check in checks:
        for step in check.steps:
            try:
                findings += step(change)
            except DamagedError:
                raise  # The gateway rebuilds a damaged index, and calls the tool again.
            except Exception as error:
                cause = error if isinstance(error, CadreError) else f"{type(error).__name__}: {error}"
                change.unfinished.append(f"The check {check.name} stopped: {cause}")
    findings.sort(key=lambda finding: not finding.certain)
    deleted_paths = {file.path for file in change.diff.files if file.status == "deleted"}
    wanted = _without_generated_docs(change, without_silenced(change, findings))
    findings = list(_joined(list(_without_repeats(wanted, deleted_paths))))
    problems = [finding for finding in findings if finding.kind != ALSO_LOOK_AT]
    paths_to_fix = {place.path for finding in problems if finding.certain for place in finding.places}
    related = [finding for finding in findings if finding.kind == ALSO_LOOK_AT]
    to_look_at = [finding for finding in related if finding.places[0].path not in paths_to_fix]
    unfinished = list(dict.fromkeys([*change.diff.gaps, *change.unfinished]))
    return Review(problems + to_look_at[:MOST_TO_LOOK_AT], [check.name for check in checks], unfinished)
