import json
import os
import sys
from pathlib import Path

import click

from cadre.base.errors import CadreError
from cadre.workspace.caller import Caller
from cadre.workspace.following import followed


def _read_event(ctx: click.Context) -> tuple[str, Caller]:
    try:
        payload = json.loads(sys.stdin.buffer.read())
        # The project is where the conversation began. `cwd` follows the agent, also into other repositories.
        folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd")
        named = ctx.find_root().params["directory"]
        start = ctx.meta["directory"] if named or not folder else Path(folder)
        return payload["hook_event_name"], Caller(followed(start, [Path(payload.get("cwd") or start)]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise CadreError("claude-hook needs the JSON of a Claude Code hook on stdin.") from error


def _print_checkpoint(caller: Caller) -> None:
    from cadre.setup.clients.claude_hooks import checkpoint
    from cadre.tools import gateway
    from cadre.tools.budget import split_budget

    outcome = gateway.perform("claude-hook", checkpoint, caller, split_budget({})[0])
    if outcome.error:
        raise CadreError(outcome.text)
    if outcome.data.get("found"):
        context = {
            "hookEventName": "SessionStart",
            "additionalContext": f"Checkpoint from cadre:\n{outcome.text}",
        }
        click.echo(json.dumps({"hookSpecificOutput": context}))


@click.command(
    "claude-hook", hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.pass_context
def claude_hook(ctx: click.Context) -> None:
    """For Claude Code's hooks, which send their event as JSON on stdin. Exits 0, so it never blocks the agent."""
    from cadre.setup.clients.claude_hooks import save_progress
    from cadre.workspace.workspace import Workspace

    try:
        event, caller = _read_event(ctx)
        if event == "SessionStart":  # also after compaction
            _print_checkpoint(caller)
        elif event in ("PreCompact", "Stop"):
            with Workspace(caller) as workspace:
                save_progress(workspace)
    except Exception as error:
        from cadre.tools.gateway import failure

        click.echo(f"cf: {failure(error).text}", err=True)
