"""What all commands share: their common options, the call to the gateway, and printing its outcome."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from cadre.base.errors import CadreError
from cadre.workspace.caller import Caller, Limits

if TYPE_CHECKING:
    from cadre.tools.gateway import Action, Outcome

Command = TypeVar("Command", bound=Callable[..., Any])
_LONGEST_INPUT = 64 << 20
_CLAUDE_SHELL_CHARACTERS = 29_500


def _store_in_context(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
    if value is not None and value is not False:
        ctx.meta[str(parameter.name)] = value


def reply_options(command: Command) -> Command:
    """Adds --json, --max-tokens and --budget-id. The command's function does not receive them."""
    option = partial(click.option, expose_value=False, callback=_store_in_context)
    for add_option in (
        option("--budget-id", metavar="ID", help="Share one budget among the calls with this id."),
        option("--max-tokens", type=int, metavar="N", help="Cap the whole reply (default 8000)."),
        option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    ):
        command = add_option(command)
    return command


def typed_text(argument: str) -> str:
    """Decodes a text argument, where `-` reads stdin. UTF-8 bytes are understood under any locale."""
    from cadre.base.text.decoding import decode

    if argument != "-" and not any("\udc80" <= character <= "\udcff" for character in argument):
        return argument
    data = sys.stdin.buffer.read(_LONGEST_INPUT + 1) if argument == "-" else os.fsencode(argument)
    if len(data) > _LONGEST_INPUT or (decoded := decode(data)) is None:
        raise click.UsageError(f"The input must be text of at most {_LONGEST_INPUT >> 20} MiB.")
    return decoded.text


def _budget_arguments() -> dict[str, Any]:
    meta = click.get_current_context().meta
    return {name: meta.get(name) for name in ("max_tokens", "budget_id")}


def _run_as_cli_caller(work: Callable[[Caller], "Outcome"]) -> "Outcome":
    from cadre.cli.progress import progress_display

    meta = click.get_current_context().meta
    # Claude Code's shell would cut the middle out of a longer reply.
    needs_limit = "CLAUDECODE" in os.environ and not (meta["as_json"] or meta.get("max_tokens"))
    limits = Limits(characters=_CLAUDE_SHELL_CHARACTERS if needs_limit else None)
    with progress_display() as progress:
        return work(Caller(meta["directory"], progress=progress, limits=limits))


def outcome_of_tool(tool: str, /, **arguments: Any) -> "Outcome":
    """Calls a tool and returns its outcome without printing. An argument that is None counts as not given."""
    from cadre.tools import gateway

    return _run_as_cli_caller(lambda caller: gateway.call(tool, arguments | _budget_arguments(), caller))


def run_tool(tool: str, /, **arguments: Any) -> NoReturn:
    """Call a tool, print its reply and exit."""
    finish(outcome_of_tool(tool, **arguments))


def perform(name: str, action: "Action", budgeted: bool = True) -> "Outcome":
    """Runs an action through the gateway. If `budgeted`, the command's --max-tokens and --budget-id apply."""
    from cadre.tools import gateway
    from cadre.tools.budget import split_budget

    try:
        budget, _ = split_budget(_budget_arguments() if budgeted else {})
    except CadreError as error:
        return gateway.failure(error)
    return _run_as_cli_caller(lambda caller: gateway.perform(name, action, caller, budget))


def run_action(name: str, action: "Action") -> NoReturn:
    """Runs the action of a command that has no tool, prints its reply and exits."""
    finish(perform(name, action))


def _print(text: str) -> None:
    try:
        sys.stdout.write(text if text.endswith("\n") or not text else text + "\n")
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wanted. Python would complain again when it flushes at exit.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def warn(*warnings: str) -> None:
    for warning in warnings:
        click.echo(f"cf: warning: {warning}", err=True)


def finish(outcome: "Outcome") -> NoReturn:
    warn(*outcome.warnings)
    if outcome.error:
        click.echo(f"cf: {outcome.text}", err=True)
    if click.get_current_context().meta["as_json"]:
        extra = (
            {"error": outcome.text} if outcome.error else {"tokens": outcome.tokens, "budget": outcome.budget}
        )
        warnings = {"warnings": outcome.warnings} if outcome.warnings else {}
        _print(json.dumps({"text": outcome.text} | extra | outcome.data | warnings, ensure_ascii=False))
    elif not outcome.error:
        _print(outcome.text)
    sys.exit(outcome.exit_code)
