"""The replies of `smart_test`."""

import re
from collections import Counter
from collections.abc import Sequence

from cadre.base.errors import CadreError
from cadre.base.model import Role
from cadre.base.reply import LEAST_BUDGET, Block, Reply
from cadre.base.text import tokens
from cadre.base.text.calls import advice
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, one_line
from cadre.features.shell import run
from cadre.features.shell.condense import condense
from cadre.features.shell.testing.commands import Command, commands_for
from cadre.features.shell.testing.reported_run import run_with_report
from cadre.features.shell.withhold import stored_text
from cadre.graph.diffs.change import Diff, change_in, read_change
from cadre.graph.testing.affected import Affected, AffectedTest, affected_tests, listed_names
from cadre.graph.testing.suite import suite_of
from cadre.store import outputs
from cadre.weave.tests import test_data, unknown_note
from cadre.workspace.workspace import Workspace

_FILES_WITH_CASES = 3
_HEADING_PRIORITY = 100.0
_COMMAND_CHARS = 160
_MISSING_NAMED = 20
_DOC_EXAMPLE = re.compile(r"^\s*(?://[/!]|\*)\s*(?:```|~~~)|#!?\[doc = include_str!", re.MULTILINE)


def _test_blocks(tests: Sequence[AffectedTest]) -> list[Block]:
    """A line for each test file, with its reasons; the first few also name the cases to look at."""
    blocks = []
    for position, test in enumerate(tests):
        renderings = [
            f"{shown(test.path)}: {'; '.join(test.reasons)}",
            f"{shown(test.path)}: {test.reasons[0]}",
        ]
        if test.cases and position < _FILES_WITH_CASES:
            cases = listed_names([f"{one_line(case.name, 60)}:{case.line}" for case in test.cases])
            renderings.insert(0, f"{renderings[0]}. See {cases}")
        blocks.append(Block(tuple(renderings), item=test))
    return blocks


def _notes(affected: Affected, everything: bool) -> list[Block]:
    notes = []
    if affected.unknown and not everything:
        notes.append(f"{unknown_note(affected)} {advice('(run with all=true).')}")
    if affected.distant and not everything:
        notes.append(
            f"[{len(affected.distant):,} more can reach the change, but are unlikely to;"
            f" {advice('all=true')} adds them]"
        )
    return [Block((note,), _HEADING_PRIORITY - 1, True) for note in notes]


def _change(workspace: Workspace, ref: str, files: Sequence[str]) -> Diff:
    return change_in(workspace, files, ref) if files else read_change(workspace, ref)


def _why_none_affected(change: Diff, affected: Affected) -> str:
    if not change.files:
        return change.empty_message()
    if not affected.suite:
        return "No test files were found in this repository."
    return f"No test is linked to the {change.title} by an import, a name or past commits."


def list_affected(workspace: Workspace, ref: str, files: Sequence[str], everything: bool) -> Reply:
    change = _change(workspace, ref, files)
    affected = affected_tests(workspace, change)
    tests = [*affected.likely, *(affected.distant if everything else ())]
    heading = f"{len(tests):,} of {counted(len(affected.suite), 'test file')} for the {change.title}, likeliest first:"
    blocks = [
        Block((heading if tests else _why_none_affected(change, affected),), _HEADING_PRIORITY, True),
        *_test_blocks(tests),
    ]
    notes = _notes(affected._replace(distant=()) if everything else affected, False)
    data = {
        "tests": test_data(tests),
        "changed": sorted(change.paths),
        "unknown": list(affected.unknown),
        "distant": 0 if everything else len(affected.distant),
        "suite": len(affected.suite),
    }
    return Reply(blocks + notes, data)


def _run_each(
    workspace: Workspace,
    commands: Sequence[Command],
    no_runner: Sequence[str],
    affected: Affected,
    everything: bool,
    timeout: float | None,
) -> Reply:
    """Run the commands. Each gets an equal share of the budget, so that one's failures cannot hide another's."""
    share = max(workspace.budget * 4 // (5 * len(commands)), LEAST_BUDGET // 2)
    blocks, runs, baseline, ignored_failures = [], [], 0, 0
    counts: Counter[str] = Counter()
    missing, unconfirmed = set[str](), set[str]()
    for command in commands:
        if workspace.caller.cancelled.is_set():
            raise CadreError("The run was cancelled.")
        reply, reported = run_with_report(workspace, command, timeout, share)
        blocks += [Block((command.shown(_COMMAND_CHARS), command.shown(0)), -1), *reply.blocks]
        runs.append({"command": command.line, "folder": command.folder, **reply.data})
        baseline += reply.baseline
        if reported is None:
            unconfirmed |= command.asked
        else:
            counts += reported.ran
            missing |= command.asked - reported.ran.keys() - set(reported.without_tests)
            ignored_failures += 0 if reply.exit_code else reported.failures
    heading = []
    if counts or not unconfirmed:
        heading.append(f"Ran {len(counts):,} of {counted(len(affected.suite), 'test file')}.")
    if unconfirmed:
        heading.append(
            f"Started a runner that does not say which files it ran, for {listed_names(sorted(unconfirmed))}."
        )
    if missing:
        heading.append(f"No pass: no test ran in {listed_names(sorted(missing), _MISSING_NAMED)}.")
    if ignored_failures:
        heading.append(
            f"No pass: the runner exited with 0, but reports {counted(ignored_failures, 'failure')}."
        )
    if no_runner:
        heading.append(f"No pass: not run, as no runner is known: {listed_names(no_runner, _MISSING_NAMED)}.")
    affected = affected._replace(distant=[test for test in affected.distant if test.path not in counts])
    notes = [
        Block((" ".join(heading),), 10, True),
        *(note._replace(priority=0) for note in _notes(affected, everything)),
    ]
    decisive = next((result for result in runs if result["exit_code"] != 0), runs[0])
    has_passed = decisive["exit_code"] == 0 and not (missing or no_runner or ignored_failures)
    exit_code = 0 if has_passed else decisive["exit_code"] or 1
    totals = {
        "runs": runs,
        "ran": dict(counts),
        "not_run": sorted({*missing, *no_runner}),
        "exit_code": exit_code,
    }
    return Reply(notes + blocks, decisive | totals, exit_code=exit_code, baseline=baseline)


def _files_with_doc_tests(workspace: Workspace, change: Diff) -> list[str]:
    """The changed Rust files whose docs hold examples, which cargo runs as tests."""
    files = workspace.view.files
    rust = (file.path for file in change.files if file.language == "rust" and file.role is Role.SOURCE)
    return [
        path
        for path in rust
        if path in files and not files[path].skip and _DOC_EXAMPLE.search(workspace.source(path).text)
    ]


def run_affected(
    workspace: Workspace, ref: str, files: Sequence[str], everything: bool, timeout: float | None
) -> Reply:
    """Run the tests that a change affects. If `files` names only tests, exactly those are run."""
    workspace.require_unrestricted()
    change = _change(workspace, ref, files)
    suite = suite_of(workspace.view)
    if files and change.paths & suite and all(file.role is Role.TEST for file in change.files) and not ref:
        affected = Affected([AffectedTest(path, ()) for path in sorted(change.paths & suite)], (), suite, ())
    else:
        affected = affected_tests(workspace, change)
    everything |= bool(affected.unknown and not affected.likely)
    tests = [test.path for test in (*affected.likely, *(affected.distant if everything else ()))]
    if everything and (affected.unknown or not change.files):
        tests = sorted(suite)
    tests += [path for path in _files_with_doc_tests(workspace, change) if path not in tests]
    if not tests:
        return Reply.of(f"Nothing was run. {_why_none_affected(change, affected)}", {"runs": []})
    has_source_changed = any(file.role is Role.SOURCE for file in change.files)
    commands, no_runner = commands_for(workspace, tests, suite, has_source_changed)
    if not commands:
        raise CadreError(
            f"No test runner is known for {listed_names(no_runner)}. Run it with {advice('smart_shell')}."
        )
    return _run_each(workspace, commands, no_runner, affected, everything, timeout)


def last_failure(workspace: Workspace) -> Reply:
    """This worktree's latest failed test run, and those that failed with it, each under its command and age."""
    runs = outputs.last_failures(workspace.state, workspace.worktree_key)
    if not runs:
        return Reply.of("No failed test run is on record for this worktree.")
    blocks, failures = [], []
    for output, has_passed in runs:
        title = f"`{one_line(output.command)}` failed {run.age(output)} ago"
        title += ", and has passed since" if has_passed else ""
        share = workspace.budget // len(runs) - tokens.count(title) - 2
        condensed = condense(output, stored_text(workspace, output), share)
        blocks += [Block((title,), 10, True), *condensed]
        failures += [block.renderings[0] for block in condensed if not block.reserved]
    latest, has_passed = runs[0]
    data = run.reply_data(latest) | {"command": latest.command, "passed_since": has_passed}
    # A briefing can take this text as its task. The command line is left out, as it names passing tests too.
    data["failures"] = tokens.prefix("\n".join(failures), workspace.budget)
    return Reply(blocks, data)
