import sys

import click

from cadre.cli.invoke import finish, perform, reply_options, typed_text, warn

_WORKFLOWS = ("implement", "review", "debug", "refactor", "test", "architecture", "continue")


class _CommandWithAgent(click.Command):
    """A command that keeps the words after `--` apart, so that the agent is never taken for the workflow."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["agent"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- AGENT...]"]


@click.command(cls=_CommandWithAgent)
@click.argument("workflow", type=click.Choice(_WORKFLOWS), metavar="[WORKFLOW]", required=False)
@click.option("--prompt", metavar="TEXT", default="", help="What is to be done. `-` reads stdin.")
@click.option("--session-id", metavar="ID", default="", help="Continue this task, or begin one with this id.")
@click.option(
    "--stdin", "on_stdin", is_flag=True, help="Give AGENT the prompt on stdin, not as its last argument."
)
@reply_options
def task(workflow: str | None, prompt: str, session_id: str, on_stdin: bool) -> None:
    """Start or continue a task, gather its context, and print the prompt or hand it to AGENT.

    WORKFLOW is implement (the default), review, debug, refactor, test, architecture or continue. The exit status is
    AGENT's own.

    \b
      cf task debug --prompt "login loops on Safari" -- claude
      cf task continue --stdin -- codex exec -
    """
    from cadre.cli import agent
    from cadre.tools import workflows

    meta, prompt = click.get_current_context().meta, typed_text(prompt)
    if meta["agent"] and meta["as_json"]:
        raise click.UsageError("--json prints the prompt, so it does not go with an AGENT.")
    if on_stdin and not meta["agent"]:
        raise click.UsageError(
            "--stdin needs an AGENT after `--`. To read the prompt from stdin, use `--prompt -`."
        )
    outcome = perform("task", lambda workspace: workflows.prepare(workspace, workflow, prompt, session_id))
    if outcome.error or not meta["agent"]:
        finish(outcome)
    warn(*outcome.warnings)
    status = agent.run(meta["agent"], outcome.text, on_stdin, meta["directory"])
    saved = perform(
        "task end",
        lambda workspace: workflows.finish(workspace, outcome.data["sessionId"], status),
        budgeted=False,
    )
    if saved.error:
        warn(f"The checkpoint was not updated: {saved.text}")
    sys.exit(status)
