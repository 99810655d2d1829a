"""Running a playbook's steps in order, under one budget."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import LEAST_BUDGET, Block, Reply
from cadre.base.text import paths, tokens
from cadre.base.text.quoting import one_line
from cadre.tools import gateway, nested
from cadre.tools.budget import split_budget
from cadre.tools.playbooks import approval, placeholders
from cadre.tools.playbooks.definition import Playbook, Step
from cadre.tools.playbooks.placeholders import Condition, Variables
from cadre.tools.report.baselines import ANSWERING
from cadre.tools.spec import Effect
from cadre.workspace.workspace import Workspace

_FRAME_TOKENS = 60
"""Tokens kept free for the reply's first line, a warning and the note on a shared budget."""
_HEADING_TOKENS = 20
_DONE, _FAILED, _SKIPPED, _NOT_RUN = "done", "failed", "skipped", "not run"


class _StepResult(NamedTuple):
    step: Step
    status: str
    text: str = ""
    exit_code: int | None = None

    def block(self) -> Block:
        if self.status == _SKIPPED:
            return Block((f"\n# {self.step.title}: skipped; it runs when {self.step.when}",), -1)
        heading = f"\n# {self.step.title}" + (f": {self.status}" if self.status != _DONE else "")
        if not self.text:
            return Block((heading,), -1)
        renderings = (f"{heading}\n{self.text.rstrip()}", f"{heading} [left out; raise maxTokens]")
        return Block(renderings, self.status == _FAILED, reserved=True)


def _applies(step: Step, variables: Variables) -> bool:
    return step.when.holds(variables) if isinstance(step.when, Condition) else step.when


def _may_apply(step: Step, variables: Variables) -> bool:
    """Whether a step might run. A condition on another step's result cannot be decided in advance."""
    depends_on_a_step = isinstance(step.when, Condition) and step.when.name.startswith("steps.")
    return depends_on_a_step or _applies(step, variables)


def _argument_variables(workspace: Workspace, playbook: Playbook, given: Mapping[str, Any]) -> dict[str, Any]:
    if unused := [one_line(name, 40) for name in given if name not in playbook.argument_names]:
        takes = ", ".join(playbook.argument_names) or "none"
        names = one_line(", ".join(unused))
        workspace.warn(f"{playbook.name} does not use the args {names}. It takes {takes}.")
    values = playbook.defaults | {name: value for name, value in given.items() if value is not None}
    return {f"args.{name}": value for name, value in values.items()}


def _missing_arguments(playbook: Playbook, variables: Variables) -> list[str]:
    arguments = [step.arguments for step in playbook.steps if _may_apply(step, variables)]
    names = dict.fromkeys(placeholders.names_in(arguments))
    return [name for name in names if name.startswith("args.") and name not in variables]


def _playbook_title(playbook: Playbook) -> str:
    return f"Playbook {playbook.name}" + (f" ({paths.shown(playbook.path)})" if playbook.path else "")


def _dry_run(workspace: Workspace, playbook: Playbook, variables: Variables) -> Reply:
    unfilled = {name: "{{" + name + "}}" for step in playbook.steps for name in step.variables}
    lines, planned = [f"{_playbook_title(playbook)}, dry run. Nothing was run."], []
    for step in playbook.steps:
        arguments = placeholders.fill(step.arguments, unfilled | dict(variables))
        runs = _may_apply(step, variables)
        note = "" if step.when is True else f" [{'' if runs else 'skipped; '}runs when {step.when}]"
        lines.append(step.as_line(arguments) + note)
        status = "planned" if runs else _SKIPPED
        planned.append({"label": step.label, "tool": step.tool.name, "status": status, "args": arguments})
    if missing := _missing_arguments(playbook, variables):
        lines.append(f"It needs {' and '.join(missing)}.")
    if approval.restriction(workspace, playbook):
        lines.append("It is not approved, so a step that runs a command or edits a file would fail.")
    return Reply.of("\n".join(lines), {"playbook": playbook.name, "dryRun": True, "steps": planned})


def _budget_weight(step: Step) -> int:
    return 1 if step.tool.effect is Effect.STORES else 8 if step.tool.name in ANSWERING else 3


def _token_share(room: int, waiting: Sequence[Step]) -> int:
    """Return the first waiting step's share of the tokens left. What it does not use goes to the later steps."""
    room -= _HEADING_TOKENS * len(waiting)
    return max(room * _budget_weight(waiting[0]) // sum(map(_budget_weight, waiting)), LEAST_BUDGET)


def _call_step(
    workspace: Workspace, step: Step, variables: Variables, share: int, restriction: str
) -> gateway.Outcome:
    try:
        budget, arguments = split_budget(placeholders.fill(step.arguments, variables))
        if restriction and approval.needs_approval(step.tool.name, arguments):
            raise CadreError(restriction)
    except CadreError as error:
        return gateway.failure(error, share)
    limit = {"max_tokens": min(share, budget.tokens or share)}
    return nested.call(workspace, step.tool.name, arguments | limit, restriction)


def _run_steps(
    workspace: Workspace, playbook: Playbook, variables: dict[str, Any], stop_on_fail: bool | None
) -> list[_StepResult]:
    restriction = approval.restriction(workspace, playbook)
    results: list[_StepResult] = []
    room, stopped = workspace.budget - _FRAME_TOKENS, False
    for position, step in enumerate(playbook.steps):
        if stopped or workspace.caller.cancelled.is_set():
            result = _StepResult(step, _NOT_RUN)
        elif not _applies(step, variables):
            result = _StepResult(step, _SKIPPED)
        else:
            waiting = [later for later in playbook.steps[position:] if _may_apply(later, variables)]
            warning_tokens = sum(map(tokens.count, workspace.warnings))
            share = _token_share(room - warning_tokens, waiting)
            outcome = _call_step(workspace, step, variables, share, restriction)
            status = _FAILED if outcome.exit_code else _DONE
            result = _StepResult(step, status, outcome.text, outcome.exit_code)
            fields = outcome.data | {"text": outcome.text, "failed": bool(outcome.exit_code)}
            variables |= {f"steps.{step.label}.{name}": value for name, value in fields.items()}
            choices = (stop_on_fail, step.stop_on_fail, playbook.stop_on_fail)
            stopped = result.status == _FAILED and next(choice for choice in choices if choice is not None)
        room -= tokens.count(result.block().renderings[0]) + 1
        results.append(result)
    return results


def run(
    workspace: Workspace,
    playbook: Playbook,
    given: Mapping[str, Any],
    dry_run: bool | None,
    stop_on_fail: bool | None,
) -> Reply:
    """Run a playbook, or only show its steps. Where `dry_run` or `stop_on_fail` is None, the playbook decides."""
    variables = _argument_variables(workspace, playbook, given)
    if playbook.dry_run if dry_run is None else dry_run:
        return _dry_run(workspace, playbook, variables)
    if missing := _missing_arguments(playbook, variables):
        raise UsageError(f"{playbook.name} needs {' and '.join(missing)}.")
    results = _run_steps(workspace, playbook, variables, stop_on_fail)
    counts = Counter(result.status for result in results)
    tally = ", ".join(f"{count} {status}" for status, count in counts.items())
    heading = f"{_playbook_title(playbook)}: {tally}."
    steps = [
        {"label": step.label, "tool": step.tool.name, "status": status, "exit_code": exit_code}
        for step, status, _text, exit_code in results
    ]
    return Reply(
        [Block((heading,), 2, reserved=True), *(result.block() for result in results)],
        {"playbook": playbook.name, "dryRun": False, "steps": steps},
        exit_code=int(bool(counts[_FAILED] or counts[_NOT_RUN])),
    )
