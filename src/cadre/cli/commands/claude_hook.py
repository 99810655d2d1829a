import json
import sys
from pathlib import Path

import click

from cadre.workspace.caller import Caller


@click.command(
    "claude-hook", hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.pass_context
def claude_hook(ctx: click.Context) -> None:
    """For Claude Code's hooks, which send their event as JSON on stdin. Exits 0, so it never blocks the agent."""
    from cadre.clients.claude_hooks import on_event
    from cadre.tools import gateway
    from cadre.tools.budget import split_budget

    try:
        payload = json.loads(sys.stdin.buffer.read())
        event, directory = payload["hook_event_name"], Path(payload.get("cwd") or ctx.meta["directory"])
    except (ValueError, LookupError, TypeError, RecursionError):
        click.echo("cf: claude-hook needs a hook's JSON on stdin.", err=True)
        return
    budget, _ = split_budget({})
    outcome = gateway.perform(
        "claude-hook", lambda workspace: on_event(workspace, event), Caller(directory), budget
    )
    if outcome.error:
        click.echo(f"cf: {outcome.text}", err=True)
    elif outcome.data.get("found"):
        context = f"Checkpoint from cadre:\n{outcome.text}"
        click.echo(json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}))
