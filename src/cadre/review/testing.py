"""The replies of `smart_test`."""

from collections.abc import Sequence
from typing import Any

from cadre.errors import CadreError
from cadre.model import Role
from cadre.reply import LEAST_BUDGET, Block, Reply
from cadre.review.affected import Affected, AffectedTest, affected_tests, listed_names
from cadre.review.change import Change, change_in, read_change
from cadre.review.commands import Command, commands_for
from cadre.review.suite import suite_of
from cadre.shell import run
from cadre.text.paths import shown
from cadre.text.quoting import counted, one_line
from cadre.workspace.workspace import Workspace

_WITH_CASES = 3
_HEADING = 100.0
_COMMAND_CHARS = 160


def test_blocks(tests: Sequence[AffectedTest], priority: float = 0.0) -> list[Block]:
    """A line for each test file, with its reasons; the first few also name the cases to look at."""
    blocks = []
    for position, test in enumerate(tests):
        renderings = [
            f"{shown(test.path)}: {'; '.join(test.reasons)}",
            f"{shown(test.path)}: {test.reasons[0]}",
        ]
        if test.cases and position < _WITH_CASES:
            cases = listed_names([f"{one_line(case.name, 60)}:{case.line}" for case in test.cases])
            renderings.insert(0, f"{renderings[0]}. See {cases}")
        blocks.append(Block(tuple(renderings), priority, item=test))
    return blocks


def unknown_note(affected: Affected) -> str:
    return (
        f"Cannot know which tests {listed_names(affected.unknown)} "
        f"{'affects' if len(affected.unknown) == 1 else 'affect'}: any may. Run the whole suite to be sure"
    )


def test_data(tests: Sequence[AffectedTest]) -> list[dict[str, Any]]:
    return [{"path": test.path, "reasons": list(test.reasons)} for test in tests]


def _notes(affected: Affected, everything: bool) -> list[Block]:
    notes = []
    if affected.unknown and not everything:
        notes.append(f"{unknown_note(affected)} (run with all).")
    if affected.distant and not everything:
        notes.append(
            f"[{len(affected.distant):,} more can reach the change, but are unlikely to; all adds them]"
        )
    return [Block((note,), _HEADING - 1, True) for note in notes]


def _change(workspace: Workspace, ref: str, files: Sequence[str]) -> Change:
    return change_in(workspace, files, ref) if files else read_change(workspace, ref)


def _none_affected(change: Change, affected: Affected) -> str:
    if not change.files:
        return change.nothing()
    if not affected.suite:
        return "No test files were found in this repository."
    return f"No test imports, names or usually changes with the {change.title}."


def list_affected(workspace: Workspace, ref: str, files: Sequence[str], everything: bool) -> Reply:
    change = _change(workspace, ref, files)
    affected = affected_tests(workspace, change)
    tests = [*affected.likely, *(affected.distant if everything else ())]
    heading = f"{len(tests):,} of {counted(len(affected.suite), 'test file')} for the {change.title}, likeliest first:"
    blocks = [
        Block((heading if tests else _none_affected(change, affected),), _HEADING, True),
        *test_blocks(tests),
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
    workspace: Workspace, commands: Sequence[Command], notes: list[Block], timeout: float | None
) -> Reply:
    """Each command gets an equal share of the budget, so that one's failures cannot hide another's."""
    whole, blocks, runs, baseline = workspace.budget, list(notes), [], 0
    for command in commands:
        if workspace.caller.cancelled.is_set():
            raise CadreError("The run was cancelled.")
        workspace.budget = max(whole * 4 // (5 * len(commands)), LEAST_BUDGET // 2)
        reply = run.run_command(workspace, command.line, command.folder, timeout)
        workspace.budget = whole
        blocks += [Block((command.shown(_COMMAND_CHARS), command.shown(0)), -1), *reply.blocks]
        assert not callable(reply.data)
        runs.append({"command": command.line, "folder": command.folder, **reply.data})
        baseline += reply.baseline
    decisive = next((each for each in runs if each["exit_code"] != 0), runs[0])
    exit_code = 1 if decisive["exit_code"] is None else decisive["exit_code"]
    return Reply(blocks, decisive | {"runs": runs}, exit_code=exit_code, baseline=baseline)


def run_affected(
    workspace: Workspace, ref: str, files: Sequence[str], everything: bool, timeout: float | None
) -> Reply:
    """Files that are all tests are run as they are, and nothing else."""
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
    if not tests:
        return Reply.of(f"Nothing was run. {_none_affected(change, affected)}", {"runs": []})
    commands, strays = commands_for(workspace, tests, suite)
    if not commands:
        raise CadreError(
            f"No test runner is known for {listed_names(strays)}. Run it with smart_shell or `cf run`."
        )
    covered = {test for command in commands for test in command.tests}
    affected = affected._replace(distant=[test for test in affected.distant if test.path not in covered])
    heading = f"Ran {len(covered):,} of {counted(len(suite), 'test file')}."
    if strays:
        heading += f" Not run, as no runner is known: {listed_names(strays)}."
    notes = [
        Block((heading,), 0, True),
        *(note._replace(priority=0) for note in _notes(affected, everything)),
    ]
    return _run_each(workspace, commands, notes, timeout)


def last_failure(workspace: Workspace) -> Reply:
    return run.last_failure(workspace) or Reply.of("No failed test run is on record for this worktree.")
