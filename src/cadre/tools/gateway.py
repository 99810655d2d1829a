"""The one way to a tool, for the CLI, the server and playbooks: arguments, budget, masking, usage and errors."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cadre.errors import CadreError, DamagedError
from cadre.govern.governor import fit, plain
from cadre.reply import LEAST_BUDGET, Reply, Selection
from cadre.store import budgets
from cadre.store.index import discard
from cadre.store.locations import DRAFTS_FILE, INDEX_FILE
from cadre.text import tokens
from cadre.text.decoding import well_formed
from cadre.text.quoting import one_line
from cadre.text.secrets import mask
from cadre.tools import usage
from cadre.tools.arguments import bind
from cadre.tools.budget import Budget, split_budget
from cadre.tools.spec import find_tool
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

Action = Callable[[Workspace], Reply]


class Outcome(NamedTuple):
    text: str
    data: dict[str, Any]
    tokens: int = 0
    budget: int = LEAST_BUDGET
    exit_code: int = 0
    error: bool = False
    """The call itself failed, and `text` says why. A failed check or command only sets `exit_code`."""
    warnings: tuple[str, ...] = ()
    """For the CLI to print on stderr. Over MCP they are also part of `text`."""
    baseline: int = 0


def call(name: str, arguments: Mapping[str, Any], caller: Caller) -> Outcome:
    """Call a tool by name, with arguments as a client sends them."""
    try:
        tool = find_tool(name)
        budget, own = split_budget(arguments)
        keywords = bind(tool, own)
    except CadreError as error:
        return failure(error)
    return perform(name, lambda workspace: tool.function(workspace, **keywords), caller, budget)


def perform(name: str, action: Action, caller: Caller, budget: Budget, retry: bool = True) -> Outcome:
    """Run a tool's function, or the action of a command that has no tool."""
    started = time.perf_counter()
    with Workspace(caller, budget.tokens) as workspace:
        try:
            outcome = _governed(workspace, action, budget.shared_id)
        except Exception as error:
            if retry and isinstance(error, DamagedError) and error.path.name in (INDEX_FILE, DRAFTS_FILE):
                # Both are caches, so the cure is to start again without them.
                workspace.close()
                discard(error.path)
                return perform(name, action, caller, budget, retry=False)
            outcome = failure(error, workspace.budget)._replace(warnings=tuple(workspace.warnings))
        seconds = time.perf_counter() - started
        usage.record(workspace, usage.Use(name, seconds, outcome.tokens, outcome.baseline, outcome.error))
        return outcome


def failure(error: Exception, budget: int = LEAST_BUDGET) -> Outcome:
    if isinstance(error, CadreError):
        message = str(error)
    elif isinstance(error, OSError):
        message = f"{error.filename or 'A file operation failed'}: {error.strerror or error}."
    else:
        message = f"cf failed unexpectedly ({type(error).__name__}: {error}). `cf diag` prints what a bug report needs."
    text = mask(well_formed(message))
    # A token is at least a byte, so a short message needs no count.
    if len(text.encode()) > budget and tokens.count(text) > budget:
        text = tokens.prefix(text, budget - 3) + "…"
    exit_code = error.exit_code if isinstance(error, CadreError) else 1
    return Outcome(text, {}, budget=budget, exit_code=exit_code, error=True)


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, Mapping):
        return {key: _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list | tuple) else value


def _shared_remainder(workspace: Workspace, shared_id: str) -> int:
    left = budgets.remaining(workspace.state, shared_id, workspace.budget)
    if left < LEAST_BUDGET:
        raise CadreError(
            f"The shared budget {one_line(shared_id, 40)!r} is spent. Use a new budgetId, or none."
        )
    workspace.budget = workspace.named_budget = min(workspace.budget, left)
    return left


def _governed(workspace: Workspace, action: Action, shared_id: str) -> Outcome:
    left = _shared_remainder(workspace, shared_id) if shared_id else None
    reply = action(workspace)
    budget = reply.budget or workspace.budget
    inline = workspace.caller.via == "mcp" and workspace.warnings
    heading = _warning_lines(workspace.warnings, budget) if inline else ""

    def render(selection: Selection) -> str:
        text = heading + (reply.render(selection) if reply.render else plain(selection, reply.more))
        if left is None:
            return text
        spent = tokens.count(f"{text}\n[shared budget: {left} tokens left]")
        return f"{text}\n[shared budget: {max(left - spent, 0)} tokens left]"

    fitted = fit(reply.blocks, budget, render, reply.frame)
    if left is not None:
        budgets.spend(workspace.state, shared_id, fitted.tokens)
    data = _masked(reply.data(fitted.selection) if callable(reply.data) else reply.data)
    warnings = tuple(map(mask, workspace.warnings))
    return Outcome(fitted.text, data, fitted.tokens, budget, reply.exit_code, False, warnings, reply.baseline)


def _warning_lines(warnings: list[str], budget: int) -> str:
    text = "\n".join(f"Warning: {warning}" for warning in warnings)
    kept = tokens.prefix(mask(text), budget // 3)
    return f"{kept}\n" if len(kept) >= len(text) else f"{kept}…\n"
