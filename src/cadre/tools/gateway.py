"""The one way to a tool, for the CLI, the server and playbooks: arguments, budget, masking, usage and errors."""

import time
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from types import MappingProxyType
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, DamagedError
from cadre.base.reply import LEAST_BUDGET, Reply, Selection
from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.masking import mask, replace_known
from cadre.base.text import tokens
from cadre.base.text.calls import advice, on_command_line
from cadre.base.text.decoding import well_formed
from cadre.features.edit.writing.journal import recover_edit
from cadre.govern.governor import fit, rendered
from cadre.store.database import discard
from cadre.store.locations import DRAFTS_FILE, INDEX_FILE
from cadre.tools import usage
from cadre.tools.arguments import bind, ignored_arguments
from cadre.tools.budget import Budget, SharedBudget, split_budget
from cadre.tools.registry import find_tool, tool_names
from cadre.tools.spec import Effect
from cadre.workspace.caller import Caller
from cadre.workspace.catch_up import REBUILT
from cadre.workspace.workspace import Workspace

Action = Callable[[Workspace], Reply]
_NO_ARGUMENTS: Mapping[str, Any] = MappingProxyType({})
_REBUILDABLE_FILES = (INDEX_FILE, DRAFTS_FILE)


class Outcome(NamedTuple):
    text: str
    data: dict[str, Any]
    tokens: int = 0
    budget: int = LEAST_BUDGET
    exit_code: int = 0
    error: bool = False
    """The call itself failed, and `text` says why. A failed check or command only sets `exit_code`."""
    warnings: tuple[str, ...] = ()
    """The CLI prints these on stderr. Over MCP they are also part of `text`."""
    baseline: int = 0


def call(name: str, arguments: Mapping[str, Any], caller: Caller) -> Outcome:
    """Call a tool by name, with arguments as a client sends them."""
    try:
        tool = find_tool(name)
    except CadreError as error:
        return failure(error)
    try:
        budget, tool_arguments = split_budget(arguments)
        keywords = bind(tool, tool_arguments)
    except CadreError as error:
        with Workspace(caller) as workspace:
            return _record_usage(workspace, name, failure(error), time.perf_counter(), _NO_ARGUMENTS)

    def action(workspace: Workspace) -> Reply:
        if ignored := ignored_arguments(tool, tool_arguments):
            workspace.warn(
                f"{', '.join(ignored)}: no effect here. {advice('maxTokens')} sets the size of a reply."
            )
        return tool.function(workspace, **keywords)

    return perform(name, action, caller, budget, keywords)


def perform(
    name: str, action: Action, caller: Caller, budget: Budget, arguments: Mapping[str, Any] = _NO_ARGUMENTS
) -> Outcome:
    """Run a tool's function, or the action of a command that has no tool."""
    started = time.perf_counter()
    on_command_line.set(caller.via == "cli")
    rebuilt = False
    while True:
        with Workspace(caller, budget.tokens) as workspace:
            try:
                if rebuilt:
                    workspace.warn(REBUILT)
                outcome = _run_within_budget(workspace, name, action, budget.shared_id)
            except Exception as error:
                if not rebuilt and isinstance(error, DamagedError) and error.path.name in _REBUILDABLE_FILES:
                    workspace.close()
                    discard(error.path)
                    if rebuilt := _is_read_only(name):
                        continue
                    error = CadreError(f"{error.path} was corrupt, and has been removed. Try again.")
                secrets = workspace.secrets_if_known()
                outcome = failure(error, workspace.budget, secrets)._replace(
                    warnings=_masked_warnings(workspace, secrets)
                )
            return _record_usage(workspace, name, outcome, started, arguments)


def _is_read_only(name: str) -> bool:
    """Only a read-only call may be repeated or have its reply dropped. Any other may already have had effects."""
    return name in tool_names() and find_tool(name).effect is Effect.READS


def _record_usage(
    workspace: Workspace, name: str, outcome: Outcome, started: float, arguments: Mapping[str, Any]
) -> Outcome:
    seconds = time.perf_counter() - started
    cost = tokens.count(outcome.text) if outcome.error else outcome.tokens
    usage.record(
        workspace, usage.FinishedCall(name, seconds, cost, outcome.baseline, outcome.error, arguments)
    )
    return outcome


def failure(error: Exception, budget: int = LEAST_BUDGET, secrets: Collection[str] = ()) -> Outcome:
    if isinstance(error, CadreError):
        message = str(error)
    elif isinstance(error, OSError):
        message = f"{error.filename or 'A file operation failed'}: {error.strerror or error}."
    else:
        message = f"cf failed unexpectedly ({type(error).__name__}: {error}). `cf diag` prints what a bug report needs."
    text = mask(replace_known(well_formed(message), secrets), TextKind.REPLY)
    # A token is at least a byte, so a short message needs no count.
    if len(text.encode()) > budget and tokens.count(text) > budget:
        text = tokens.prefix(text, budget - 3) + "…"
    exit_code = error.exit_code if isinstance(error, CadreError) else 1
    return Outcome(text, {}, budget=budget, exit_code=exit_code, error=True)


def _mask_data(data: Mapping[str, Any], secrets: set[str]) -> Any:
    # The cache pays because results repeat their paths and kinds.
    mask_once = cache(partial(mask, context=TextKind.REPLY, known=secrets))

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return mask_once(value)
        if isinstance(value, Mapping):
            return {key: walk(item) for key, item in value.items()}
        return [walk(item) for item in value] if isinstance(value, list | tuple) else value

    return walk(data)


def _run_within_budget(workspace: Workspace, name: str, action: Action, shared_id: str) -> Outcome:
    recover_edit(workspace)
    if not shared_id:
        return _fit_reply(workspace, action(workspace))
    ledger = SharedBudget(workspace, shared_id)
    workspace.budget = workspace.named_budget = min(workspace.budget, ledger.require_room())
    reply = action(workspace)
    # Calls may run concurrently, so the remaining budget is read again, and spent, under one lock.
    with ledger.locked():
        left = ledger.require_room() if _is_read_only(name) else ledger.left()
        outcome = _fit_reply(workspace, reply, left)
        ledger.spend(outcome.tokens)
    return outcome


def _append_budget_left(text: str, left: int) -> str:
    """Appends a line with the remaining shared budget. The number allows for the tokens of that line itself."""
    remaining = left
    for _ in range(2):
        remaining = max(left - tokens.count(f"{text}\n[shared budget: {remaining} tokens left]"), 0)
    return f"{text}\n[shared budget: {remaining} tokens left]"


def _fit_reply(workspace: Workspace, reply: Reply, left: int | None = None) -> Outcome:
    budget = reply.budget or workspace.budget
    if left is not None:
        budget = max(min(budget, left), LEAST_BUDGET)
    caller, secrets = workspace.caller, workspace.secrets_if_known()
    warnings = _masked_warnings(workspace, secrets)
    warns_in_text = caller.via == "mcp" and not caller.nested and workspace.warnings
    heading = preamble = _warning_lines(warnings, budget) if warns_in_text else ""

    def render(selection: Selection) -> str:
        text = heading + rendered(reply, selection)
        return text if left is None else _append_budget_left(text, left)

    fitted = fit(reply._replace(render=render), budget, secrets)
    while len(fitted.text) > (limit := caller.limits.characters or len(fitted.text)):
        budget = fitted.tokens * limit // len(fitted.text) - 50
        heading = f"{preamble}[Fitted to the {limit:,} characters that this client shows; ask for the rest in parts.]\n"
        fitted = fit(reply._replace(render=render), budget, secrets)
    data = _mask_data(fitted.data, secrets)
    return Outcome(fitted.text, data, fitted.tokens, budget, reply.exit_code, False, warnings, reply.baseline)


def _masked_warnings(workspace: Workspace, secrets: Collection[str]) -> tuple[str, ...]:
    return tuple(mask(replace_known(warning, secrets), TextKind.REPLY) for warning in workspace.warnings)


def _warning_lines(warnings: tuple[str, ...], budget: int) -> str:
    text = "\n".join(f"Warning: {warning}" for warning in warnings)
    kept = tokens.prefix(text, budget // 3)
    return f"{kept}\n" if len(kept) >= len(text) else f"{kept}…\n"
