"""Running one test command so that its runner reports which tests it ran."""

import os
import re
import shlex
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cadre.base.reply import Reply
from cadre.features.shell import run
from cadre.features.shell.policy import Plan
from cadre.features.shell.process import execute
from cadre.features.shell.testing.commands import Command
from cadre.features.shell.testing.reports import Counts, FinishedRun, count_tests
from cadre.features.shell.words import RefusedError
from cadre.workspace.workspace import Workspace

_QUERY_SECONDS = 60
_LONGEST_LINE = 1 << 20
_NO_TESTS = re.compile(
    r"(?im)^\W*(?:no tests? (?:ran|found|were|executed|is available)|ran 0 tests|0 (?:runs|examples|passing)\b)"
)


class _ReportInOutput:
    """Separates a report from a runner's output as the output arrives."""

    def __init__(self, split_line: Callable[[bytes], tuple[bytes, bytes]]) -> None:
        self._split_line, self._unfinished = split_line, b""
        self.report = bytearray()

    def __call__(self, printed: bytes) -> bytes:
        """Return the part of a chunk that is to be shown. An empty chunk marks the end of the output."""
        whole, line_break, self._unfinished = (self._unfinished + printed).rpartition(b"\n")
        lines = [line + b"\n" for line in whole.split(b"\n")] if line_break else []
        if not printed or len(self._unfinished) > _LONGEST_LINE:
            lines.append(self._unfinished)
            self._unfinished = b""
        parts = list(map(self._split_line, lines))
        self.report += b"".join(kept for _, kept in parts)
        return b"".join(shown for shown, _ in parts)


def _with_reporter(plan: Plan, command: Command, report: Path) -> Plan:
    """Add the reporter's arguments and variables. The policy does not check them, as they are not the caller's."""
    if not (reporter := command.reporter):
        return plan
    # Variables in front of the command are no part of the program.
    variable_count = len(shlex.split(command.line)) - len(plan.program)
    position = command.reporter_position - variable_count
    added = [word.replace("{report}", str(report)) for word in reporter.arguments]
    environment = dict(plan.environment)
    for name, template in reporter.variables.items():
        value = template.replace("{report}", str(report)).replace("{before}", environment.get(name, ""))
        environment[name] = value.strip(os.pathsep)
    program = [*plan.program[:position], *added, *plan.program[position:]]
    return replace(plan, program=program, environment=environment)


def _program_output(workspace: Workspace, plan: Plan, arguments: Sequence[str]) -> str:
    printed, argv = bytearray(), [plan.program[0], *arguments]
    execute(
        argv, plan.cwd, plan.environment, printed.extend, _QUERY_SECONDS, workspace.caller.cancelled.is_set
    )
    return os.fsdecode(bytes(printed))


def run_with_report(
    workspace: Workspace, command: Command, timeout: float | None, budget: int
) -> tuple[Reply, Counts | None]:
    """FinishedRun a test command. Returns the reply and, if the runner reports it, how many tests ran in each file."""
    reporter, started = command.reporter, time.time()
    in_output = _ReportInOutput(reporter.split_line) if reporter and reporter.split_line else None
    with tempfile.TemporaryDirectory(prefix="cadre-report-") as folder:
        file = Path(folder, "report")
        try:
            plan, output = run.prepare(workspace, command.line, command.folder)
            plan, limit = _with_reporter(plan, command, file), run.time_limit(workspace, timeout)
            output, text = run.execute_and_store(
                workspace, plan, output, limit, report_folder=folder, translate=in_output or bytes
            )
        except RefusedError as error:
            return run.refusal(error), Counts(Counter())
        report = file.read_bytes() if file.exists() else None
    if in_output:
        report = bytes(in_output.report)
    program_output = partial(_program_output, workspace, plan)
    finished = FinishedRun(workspace, command.folder, command.tests, started, report, program_output)
    counts = count_tests(reporter, finished) if reporter else None
    if counts is None and _NO_TESTS.search(text):
        counts = Counts(Counter())
    return run.reply_for(workspace, output, text, budget=budget), counts
