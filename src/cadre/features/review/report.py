"""The reply of `smart_review`: first what needs a look, then what changed."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, one_line
from cadre.features.review.findings import Slip, findings
from cadre.features.review.omissions import Companion, Untested, companions, untested
from cadre.features.review.stale import Stale, stale
from cadre.git import authorship
from cadre.graph.diffs.callers import UsedDefinition, use_data, uses
from cadre.graph.diffs.change import Diff, FileChange, read_change
from cadre.graph.diffs.definitions import ChangedDefinition, How
from cadre.graph.diffs.signatures import difference
from cadre.graph.testing.affected import Affected, affected_tests, listed_names
from cadre.graph.uses import Site
from cadre.weave.tests import test_data, unknown_note
from cadre.workspace.workspace import Workspace

_QUOTED_CALLS = 8
_NAMED_CALLS = 4
_NAMED_DEFINITIONS = 12
_LISTED_TESTS = 5
_BLAMED_FILES = 20


class _Section(NamedTuple):
    title: str
    priority: int

    def of(self, *renderings: str) -> Block:
        return Block(renderings, self.priority, item=self.title)


_FINDINGS = _Section("Findings", 9)
_BROKEN = _Section("Callers left untouched (matched by name)", 8)
_STALE = _Section("May now be stale", 7)
_COMPANIONS = _Section("Usually changes too, but did not", 6)
_UNTESTED = _Section("Missing tests", 5)
_CHANGED = _Section("Changed", 4)
_CALLERS = _Section("Other untouched callers (matched by name)", 2)
_TESTS = _Section("Affected tests", 3)
_AUTHORS = _Section("Last changed by", 1)


def _place(site: Site) -> str:
    return f"{shown(site.path)}:{site.line}{'' if site.sure else '?'}"


def _places(use: UsedDefinition, sites: Sequence[Site]) -> str:
    unread = f" ({counted(use.unread, 'file')} not read)" if use.unread else ""
    return listed_names([_place(site) for site in sites], _NAMED_CALLS) + unread


def _broken(workspace: Workspace, use: UsedDefinition) -> Block:
    name, sites = use.changed.definition.qualified, use.untouched
    head = f"{name} ({use.changed.how}), {counted(len(sites), 'use')}"
    rows = [
        f"  {_place(site)} {one_line(workspace.source(site.path).lines[site.line - 1], 100)}"
        for site in sites[:_QUOTED_CALLS]
    ]
    if len(sites) > _QUOTED_CALLS:
        rows.append(f"  and {_places(use, sites[_QUOTED_CALLS:])}")
    doubt = " (? marks a doubtful match)" if not all(site.sure for site in sites) else ""
    return _BROKEN.of("\n".join([f"{head}{doubt}:", *rows]), f"{head}: {_places(use, sites)}")


def _finding(found: Slip) -> Block:
    short = f"{shown(found.path)}:{found.line} {found.kind}"
    return _FINDINGS.of(f"{short}: {found.quote}" if found.quote else short, short)


def _untested(gap: Untested) -> Block:
    why = "new, and no test names" if gap.reached else "no test imports it or names"
    return _UNTESTED.of(f"{shown(gap.path)}: {why} {listed_names(gap.names, 6)}")


def _companion(each: Companion) -> Block:
    return _COMPANIONS.of(
        f"{shown(each.path)}: in {each.together} of {each.commits} commits to {shown(each.changed)}"
    )


def _redeclared(changed: ChangedDefinition) -> str:
    was, now = difference(changed.old_signature, changed.definition.signature)
    return f"  signature of {changed.definition.qualified}:{changed.definition.line}\n    was {was}\n    now {now}"


def _file(file: FileChange) -> Block:
    status = {"changed": "", "renamed": f" renamed from {shown(file.old.path)}"}.get(
        file.status, f" {file.status}"
    )
    head = f"{shown(file.path)}{status} {file.size}" + (
        ", only comments or blank lines" if file.only_comments else ""
    )
    rows: list[str] = []
    for how in How:
        group = [each for each in file.definitions if each.how is how]
        if how is How.SIGNATURE:
            rows += map(_redeclared, group)
        elif group:
            # A test's parents are long sentences.
            names = [
                one_line(each.definition.name if file.role is Role.TEST else each.definition.qualified, 60)
                + (f":{each.definition.line}" if how is not How.REMOVED else "")
                for each in group
            ]
            rows.append(
                f"  {how} {listed_names(names, _NAMED_DEFINITIONS if file.role is Role.SOURCE else 4)}"
            )
    if not rows:
        return _CHANGED.of(head)
    return _CHANGED.of("\n".join([head, *rows]), f"{head}, {counted(len(file.definitions), 'definition')}")


def _tests(affected: Affected, change: Diff) -> list[Block]:
    blocks = [_TESTS.of(f"{shown(test.path)}: {test.reasons[0]}") for test in affected.likely[:_LISTED_TESTS]]
    if more := len(affected.likely) - len(blocks):
        blocks.append(_TESTS.of(advice(f"[{more:,} more; smart_test lists and runs them]")))
    if affected.unknown:
        blocks.append(_TESTS.of(f"{unknown_note(affected)}."))
    if not blocks and any(file.role is Role.SOURCE for file in change.files):
        blocks.append(_TESTS.of("None found."))
    return blocks


def _stale(each: Stale) -> Block:
    return _STALE.of(f"{each.what}: {each.why}")


def _authors(workspace: Workspace, files: Sequence[FileChange]) -> Iterator[Block]:
    committed = [file for file in files if file.definitions and file.path in workspace.index.files]
    present = [file for file in committed if file.path in workspace.view.files]
    for file in present[:_BLAMED_FILES]:
        lines = authorship.blame(workspace.repo, file.path)
        for each in (changed.definition for changed in file.definitions if changed.how is not How.REMOVED):
            if commits := [line for line in lines[each.start - 1 : each.end] if line.id]:
                last = max(commits, key=lambda line: line.time)
                yield _AUTHORS.of(
                    f"{shown(file.path)}::{each.qualified}: {one_line(last.author, 60)}, {last.id[:8]}"
                )
    if left := present[_BLAMED_FILES:]:
        yield _AUTHORS.of(f"[{counted(len(left), 'more file')}; git_blame has them]")


def review(workspace: Workspace, ref: str, include_blame: bool = False) -> Reply:
    change = read_change(workspace, ref)
    affected = affected_tests(workspace, change)
    slips, used = findings(change.files, workspace.secret_file_values), uses(workspace, change)
    outdated = stale(workspace, change, used)
    forgotten, gaps = companions(workspace.view, change), untested(workspace, change, affected.suite)
    broken = [use for use in used if use.breaking and any(site.sure for site in use.untouched)]
    concerns = [
        *map(_finding, slips),
        *(_broken(workspace, use) for use in broken),
        *map(_stale, outdated),
        *map(_companion, forgotten),
        *map(_untested, gaps),
    ]
    callers = [
        _CALLERS.of(f"{use.changed.definition.qualified}: {_places(use, sites)}")
        for use in used
        if use not in broken and (sites := [site for site in use.untouched if site.sure or use.breaking])
    ]
    data = {
        "concerns": len(concerns),
        "findings": [found._asdict() for found in slips],
        "files": [{"path": file.path, "status": file.status} for file in change.files],
        "definitions": list(map(use_data, used)),
        "tests": test_data(affected.likely),
        "missing_tests": [{"path": gap.path, "names": gap.names} for gap in gaps],
        "companions": [each._asdict() for each in forgotten],
        "stale": [each._asdict() for each in outdated],
    }
    if not change.files:
        return Reply.of(change.nothing(), data)
    verdict = f"{counted(len(concerns), 'thing')} to check" if concerns else "No findings"
    heading = f"Review of {change.title}: {change.size}. {verdict}."

    def render(selection: Selection) -> str:
        parts = [heading]
        for title, group in groupby(selection.shown, key=lambda chosen: chosen.block.item):
            parts += [f"## {title}", *(chosen.text for chosen in group)]
        if selection.left_out:
            parts.append(advice(f"[{len(selection.left_out):,} more entries left out; raise maxTokens]"))
        return "\n".join(parts)

    # Every concern gets its one line before any gets its details.
    blocks = [block._replace(reserved=True) for block in concerns]
    authors = _authors(workspace, change.files) if include_blame else ()
    return Reply(
        [*blocks, *map(_file, change.files), *callers, *_tests(affected, change), *authors],
        data,
        render=render,
        frame=60,
    )
