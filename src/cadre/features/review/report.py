"""The reply of `smart_review`: first the findings, then what changed."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cadre.base.model import Role, Skip
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import vocabulary
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, one_line
from cadre.features.review.callers import UsedDefinition, use_data, used_definitions
from cadre.features.review.change import Change
from cadre.features.review.checks.missing_tests import untested
from cadre.features.review.checks.related_files import companions
from cadre.features.review.finding import ALSO_LOOK_AT, BROKEN_RULE, DECISION_CHANGED, Finding
from cadre.features.review.pipeline import Review, run_checks
from cadre.git import authorship
from cadre.graph.diffs.change import Diff, FileChange, read_change
from cadre.graph.diffs.definitions import ChangedDefinition, ChangeKind
from cadre.graph.diffs.signatures import difference
from cadre.graph.testing.affected import Affected, affected_tests, listed_names
from cadre.graph.uses import Site
from cadre.weave.tests import test_data, unknown_note
from cadre.workspace.workspace import Workspace

_NAMED_PLACES = 15
_NAMED_CALLS = 4
_NAMED_DEFINITIONS = 12
_LISTED_TESTS = 5
_BLAMED_FILES = 20
_UNREAD_TEXT = (
    Skip.EXCLUDED,
    Skip.GENERATED,
    Skip.TOO_LARGE,
    Skip.UNCOMMITTED,
    Skip.MISSING_BLOB,
    Skip.UNREADABLE,
)


class _Section(NamedTuple):
    title: str
    priority: int

    def block(self, *renderings: str) -> Block:
        return Block(renderings, self.priority, item=self.title)


_TO_FIX = _Section("", 9)
_STATUS = _Section("", 10)
_TO_LOOK_AT = _Section("Also look at", 6)
_HINTS = _Section("Hints, not counted", 5)
_CHANGED = _Section("Changed", 4)
_CALLERS = _Section("Callers that did not change", 2)
_TESTS = _Section("Affected tests", 3)
_AUTHORS = _Section("Last changed by", 1)


def _callers_block(use: UsedDefinition, sites: Sequence[Site]) -> Block:
    places = [f"{shown(site.path)}:{site.line}{'' if site.sure else '?'}" for site in sites]
    unread = f" ({counted(use.unread, 'file')} not read)" if use.unread else ""
    return _CALLERS.block(f"{use.changed.definition.qualified}: {listed_names(places, _NAMED_CALLS)}{unread}")


def _finding_block(finding: Finding) -> Block:
    section = _TO_FIX if finding.certain else _TO_LOOK_AT if finding.kind == ALSO_LOOK_AT else _HINTS
    shortest = f"{finding.places[0]}  {finding.kind.capitalize()}…"
    block = section.block(finding.text(_NAMED_PLACES), finding.text(1), shortest)
    # Every certain finding gets a short line before any gets its details.
    return block._replace(reserved=finding.certain)


def _signature_change(changed: ChangedDefinition) -> str:
    was, now = difference(changed.old_signature, changed.definition.signature)
    return f"  signature of {changed.definition.qualified}:{changed.definition.line}\n    was {was}\n    now {now}"


def _definition_label(file: FileChange, changed: ChangedDefinition) -> str:
    definition = changed.definition
    # The qualified name of a test includes the titles of its groups, which are long sentences.
    name = one_line(definition.name if file.role is Role.TEST else definition.qualified, 60)
    return name if changed.how is ChangeKind.REMOVED else f"{name}:{definition.line}"


def _file_block(file: FileChange) -> Block:
    statuses = {"changed": "", "renamed": f" renamed from {shown(file.old.path)}"}
    remark = ", only comments or blank lines" if file.only_comments else ""
    head = f"{shown(file.path)}{statuses.get(file.status, f' {file.status}')} {file.size}{remark}"
    rows: list[str] = []
    for how in ChangeKind:
        group = [changed for changed in file.definitions if changed.how is how]
        if how is ChangeKind.SIGNATURE:
            rows += map(_signature_change, group)
        elif labels := [_definition_label(file, changed) for changed in group]:
            most = _NAMED_DEFINITIONS if file.role is Role.SOURCE else 4
            rows.append(f"  {how} {listed_names(labels, most)}")
    if not rows:
        return _CHANGED.block(head)
    return _CHANGED.block("\n".join([head, *rows]), f"{head}, {counted(len(file.definitions), 'definition')}")


def _test_blocks(affected: Affected, diff: Diff) -> list[Block]:
    lines = [f"{shown(test.path)}: {test.reasons[0]}" for test in affected.likely[:_LISTED_TESTS]]
    if more := len(affected.likely) - len(lines):
        lines.append(advice(f"[{more:,} more; smart_test lists and runs them]"))
    if affected.unknown:
        lines.append(f"{unknown_note(affected)}.")
    if not lines and any(file.role is Role.SOURCE for file in diff.files):
        lines.append("None found.")
    return list(map(_TESTS.block, lines))


def _status_block(change: Change, result: Review) -> Block:
    """Says what was and was not checked, so that a review without findings does not read as approval."""
    checked = ", ".join(name.replace("-", " ") for name in result.checked if name != "also-look-at")
    summary = f"Checked: {checked or 'nothing'}."
    # The skills that `cf init` has just written are no part of the project yet.
    files = (
        info
        for path, info in change.view.files.items()
        if "/skills/cadre-" not in path or path in change.workspace.index.files
    )
    if unread := sum(info.skip in _UNREAD_TEXT for info in files):
        summary += (
            f" {counted(unread, 'hidden, generated or large file')} went unread (`cf doctor` lists them)."
        )
    lines = [f"Not finished: {sentence}" for sentence in result.unfinished]
    full = "\n".join([*lines, f"{summary} Nothing was built or run."])
    short = f"{'Not all checks finished. ' if lines else ''}Nothing was built or run."
    return _STATUS.block(full, short)._replace(reserved=True)


def _stale_entries(change: Change, findings: Sequence[Finding]) -> Iterator[dict[str, str]]:
    """The entries of the reply's field `stale`: the findings about decisions, and the certain ones about docs."""
    for finding in findings:
        existing = [place for place in finding.places if place.path in change.view.files]
        docs = [str(place) for place in existing if change.role(place.path) is Role.DOC]
        if finding.kind in (DECISION_CHANGED, BROKEN_RULE) or (docs and finding.certain):
            yield {"what": ", ".join(docs) or str(finding.places[0]), "why": finding.message}


def _author_blocks(workspace: Workspace, files: Sequence[FileChange]) -> Iterator[Block]:
    committed = [file for file in files if file.definitions and file.path in workspace.index.files]
    present = [file for file in committed if file.path in workspace.view.files]
    for file in present[:_BLAMED_FILES]:
        lines = authorship.blame(workspace.repo, file.path)
        kept = [changed.definition for changed in file.definitions if changed.how is not ChangeKind.REMOVED]
        for definition in kept:
            if commits := [line for line in lines[definition.start - 1 : definition.end] if line.id]:
                last = max(commits, key=lambda line: line.time)
                author = f"{one_line(last.author, 60)}, {last.id[:8]}"
                yield _AUTHORS.block(f"{shown(file.path)}::{definition.qualified}: {author}")
    if unblamed := present[_BLAMED_FILES:]:
        yield _AUTHORS.block(f"[{counted(len(unblamed), 'more file')}; git_blame has them]")


def review(workspace: Workspace, ref: str, include_blame: bool = False) -> Reply:
    vocabulary.load_ahead()
    diff = read_change(workspace, ref)
    change = Change(workspace, diff)
    result, affected, used = run_checks(change), affected_tests(workspace, diff), used_definitions(change)
    data = {
        "concerns": len(result.certain),
        "findings": [finding.data() for finding in result.findings],
        "checked": result.checked,
        "unfinished": result.unfinished,
        "files": [{"path": file.path, "status": file.status} for file in diff.files],
        "definitions": list(map(use_data, used)),
        "tests": test_data(affected.likely),
        "missing_tests": [{"path": gap.path, "names": gap.names} for gap in change.once(untested)],
        "companions": [companion._asdict() for companion in companions(change)],
        "stale": list(_stale_entries(change, result.findings)),
    }
    if not diff.files:
        return Reply.of(diff.empty_message(), data)
    verdict = f"{counted(len(result.certain), 'thing')} to fix" if result.certain else "Found nothing to fix"
    heading = f"{verdict} in the {diff.title} ({diff.size}){':' if result.certain else '.'}"
    reported = {tuple(place) for finding in result.certain for place in finding.places}
    callers = []
    for use in used:
        relevant = [site for site in use.untouched if site.sure or use.breaking]
        if sites := [site for site in relevant if (site.path, site.line) not in reported]:
            callers.append(_callers_block(use, sites))

    def render(selection: Selection) -> str:
        parts = [heading]
        for title, group in groupby(selection.shown, key=lambda chosen: chosen.block.item):
            parts += [f"## {title}"] if title else []
            parts += (chosen.text for chosen in group)
        if selection.left_out:
            parts.append(advice(f"[{len(selection.left_out):,} more entries left out; raise maxTokens]"))
        return "\n".join(parts)

    blocks = [
        *map(_finding_block, result.certain),
        _status_block(change, result),
        *(_finding_block(finding) for finding in result.findings if not finding.certain),
        *map(_file_block, diff.files),
        *callers,
        *_test_blocks(affected, diff),
        *(_author_blocks(workspace, diff.files) if include_blame else ()),
    ]
    return Reply(blocks, data, render=render, frame=60)
