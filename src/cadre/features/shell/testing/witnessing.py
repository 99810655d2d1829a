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
from cadre.features.shell.testing.reports import Counts, Run, tests_run
from cadre.features.shell.words import RefusedError
from cadre.workspace.workspace import Workspace

_QUESTION_SECONDS = 60
_LONGEST_LINE = 1 << 20
_NO_TESTS = re.compile(
    r"(?im)^\W*(?:no tests? (?:ran|found|were|executed|is available)|ran 0 tests|0 (?:runs|examples|passing)\b)"
)


class _ReportInOutput:
    """Takes a report out of a runner's output as that arrives, and passes on what is to be shown."""

    def __init__(self, split_line: Callable[[bytes], tuple[bytes, bytes]]) -> None:
        self._split_line, self._unfinished = split_line, b""
        self.report = bytearray()

    def __call__(self, printed: bytes) -> bytes:
        """Empty input stands for the end of the output."""
        whole, line_break, self._unfinished = (self._unfinished + printed).rpartition(b"\n")
        lines = [line + b"\n" for line in whole.split(b"\n")] if line_break else []
        if not printed or len(self._unfinished) > _LONGEST_LINE:
            lines.append(self._unfinished)
            self._unfinished = b""
        parts = list(map(self._split_line, lines))
        self.report += b"".join(kept for _, kept in parts)
        return b"".join(shown for shown, _ in parts)


def _with_witness(plan: Plan, command: Command, report: Path) -> Plan:
    """The policy does not judge what is added here, because it does not come from the caller."""
    if not (witness := command.witness):
        return plan
    # Variables in front of the command are no part of the program.
    at = command.witness_at - (len(shlex.split(command.line)) - len(plan.program))
    added = [word.replace("{report}", str(report)) for word in witness.arguments]
    variables = {
        name: value.replace("{report}", str(report))
        .replace("{before}", plan.environment.get(name, ""))
        .strip(os.pathsep)
        for name, value in witness.variables.items()
    }
    program = [*plan.program[:at], *added, *plan.program[at:]]
    return replace(plan, program=program, environment=plan.environment | variables)


def _ask(workspace: Workspace, plan: Plan, arguments: Sequence[str]) -> str:
    printed, argv = bytearray(), [plan.program[0], *arguments]
    execute(
        argv, plan.cwd, plan.environment, printed.extend, _QUESTION_SECONDS, workspace.caller.cancelled.is_set
    )
    return os.fsdecode(bytes(printed))


def run_witnessed(
    workspace: Workspace, command: Command, timeout: float | None, budget: int
) -> tuple[Reply, Counts | None]:
    """The reply, and how many tests ran in each file if the runner says."""
    witness, started = command.witness, time.time()
    in_output = _ReportInOutput(witness.split_line) if witness and witness.split_line else None
    with tempfile.TemporaryDirectory(prefix="cadre-report-") as folder:
        file = Path(folder, "report")
        try:
            plan, output = run.prepare(workspace, command.line, command.folder)
            plan, limit = _with_witness(plan, command, file), run.time_limit(workspace, timeout)
            output, text = run.carry_out(
                workspace, plan, output, limit, hide=folder, translate=in_output or bytes
            )
        except RefusedError as error:
            return run.refusal(error), Counts(Counter())
        report = bytes(in_output.report) if in_output else file.read_bytes() if file.exists() else None
    finished = Run(workspace, command.folder, command.tests, started, report, partial(_ask, workspace, plan))
    counts = tests_run(witness, finished) if witness else None
    if counts is None and _NO_TESTS.search(text):
        counts = Counts(Counter())
    return run.reply_for(workspace, output, text, budget=budget), counts
