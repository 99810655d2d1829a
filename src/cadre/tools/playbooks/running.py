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
from cadre.tools.playbooks.placeholders import Condition, Known
from cadre.tools.report.baselines import ANSWERING
from cadre.tools.spec import Effect
from cadre.workspace.workspace import Workspace

_FRAME_TOKENS = 60
"""For the first line, a warning and the note on a shared budget."""
_HEADING_TOKENS = 20
_DONE, _FAILED, _SKIPPED, _NOT_RUN = "done", "failed", "skipped", "not run"


class _Result(NamedTuple):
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


def _applies(step: Step, known: Known) -> bool:
    return step.when.holds(known) if isinstance(step.when, Condition) else step.when


def _may_apply(step: Step, known: Known) -> bool:
    """Before any step has run."""
    return (isinstance(step.when, Condition) and step.when.name.startswith("steps.")) or _applies(step, known)


def _known(workspace: Workspace, playbook: Playbook, given: Mapping[str, Any]) -> dict[str, Any]:
    if unused := [one_line(name, 40) for name in given if name not in playbook.takes]:
        takes = ", ".join(playbook.takes) or "none"
        workspace.warn(
            f"{playbook.name} does not use the args {one_line(', '.join(unused))}. It takes {takes}."
        )
    values = playbook.defaults | {name: value for name, value in given.items() if value is not None}
    return {f"args.{name}": value for name, value in values.items()}


def _missing(playbook: Playbook, known: Known) -> list[str]:
    needed = (placeholders.names_in(step.arguments) for step in playbook.steps if _may_apply(step, known))
    names = dict.fromkeys(name for each in needed for name in each)
    return [name for name in names if name.startswith("args.") and name not in known]


def _origin(playbook: Playbook) -> str:
    return f"Playbook {playbook.name}" + (f" ({paths.shown(playbook.path)})" if playbook.path else "")


def _plan(workspace: Workspace, playbook: Playbook, known: Known) -> Reply:
    open_names = {name: f"{{{{{name}}}}}" for step in playbook.steps for name in step.names}
    lines, planned = [f"{_origin(playbook)}, dry run. Nothing was run."], []
    for step in playbook.steps:
        arguments = placeholders.fill(step.arguments, open_names | dict(known))
        runs = _may_apply(step, known)
        note = "" if step.when is True else f" [{'' if runs else 'skipped; '}runs when {step.when}]"
        lines.append(step.shown(arguments) + note)
        status = "planned" if runs else _SKIPPED
        planned.append({"label": step.label, "tool": step.tool.name, "status": status, "args": arguments})
    if missing := _missing(playbook, known):
        lines.append(f"It needs {' and '.join(missing)}.")
    if approval.restriction(workspace, playbook):
        lines.append("It is not approved, so a step that runs a command or edits a file would fail.")
    return Reply.of("\n".join(lines), {"playbook": playbook.name, "dryRun": True, "steps": planned})


def _weight(step: Step) -> int:
    return 1 if step.tool.effect is Effect.STORES else 8 if step.tool.name in ANSWERING else 3


def _share(room: int, waiting: Sequence[Step]) -> int:
    """The first step's part of the room. What it leaves unused goes to the later ones."""
    room -= _HEADING_TOKENS * len(waiting)
    return max(room * _weight(waiting[0]) // sum(map(_weight, waiting)), LEAST_BUDGET)


def _call(workspace: Workspace, step: Step, known: Known, share: int, restriction: str) -> gateway.Outcome:
    try:
        budget, arguments = split_budget(placeholders.fill(step.arguments, known))
        if restriction and approval.is_guarded(step.tool.name, arguments):
            raise CadreError(restriction)
    except CadreError as error:
        return gateway.failure(error, share)
    limit = {"max_tokens": min(share, budget.tokens or share)}
    return nested.call(workspace, step.tool.name, arguments | limit, restriction)


def _results(
    workspace: Workspace, playbook: Playbook, known: dict[str, Any], stop_on_fail: bool | None
) -> list[_Result]:
    restriction = approval.restriction(workspace, playbook)
    results: list[_Result] = []
    room, stopped = workspace.budget - _FRAME_TOKENS, False
    for position, step in enumerate(playbook.steps):
        if stopped or workspace.caller.cancelled.is_set():
            result = _Result(step, _NOT_RUN)
        elif not _applies(step, known):
            result = _Result(step, _SKIPPED)
        else:
            waiting = [each for each in playbook.steps[position:] if _may_apply(each, known)]
            warned = sum(map(tokens.count, workspace.warnings))
            outcome = _call(workspace, step, known, _share(room - warned, waiting), restriction)
            result = _Result(step, _FAILED if outcome.exit_code else _DONE, outcome.text, outcome.exit_code)
            fields = outcome.data | {"text": outcome.text, "failed": bool(outcome.exit_code)}
            known |= {f"steps.{step.label}.{name}": value for name, value in fields.items()}
            choices = (stop_on_fail, step.stop_on_fail, playbook.stop_on_fail)
            stopped = result.status == _FAILED and next(each for each in choices if each is not None)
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
    """None leaves a choice to the playbook."""
    known = _known(workspace, playbook, given)
    if playbook.dry_run if dry_run is None else dry_run:
        return _plan(workspace, playbook, known)
    if missing := _missing(playbook, known):
        raise UsageError(f"{playbook.name} needs {' and '.join(missing)}.")
    results = _results(workspace, playbook, known, stop_on_fail)
    counts = Counter(result.status for result in results)
    heading = f"{_origin(playbook)}: {', '.join(f'{count} {status}' for status, count in counts.items())}."
    steps = [
        {
            "label": each.step.label,
            "tool": each.step.tool.name,
            "status": each.status,
            "exit_code": each.exit_code,
        }
        for each in results
    ]
    return Reply(
        [Block((heading,), 2, reserved=True), *(result.block() for result in results)],
        {"playbook": playbook.name, "dryRun": False, "steps": steps},
        exit_code=int(bool(counts[_FAILED] or counts[_NOT_RUN])),
    )
