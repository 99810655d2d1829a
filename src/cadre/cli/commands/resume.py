import click

from cadre.cli.invoke import reply_options, run_tool


@click.command()
@click.option("--session-id", metavar="ID", help="This task, instead of the branch's open one.")
@reply_options
def resume(session_id: str | None) -> None:
    """Show where a task was left, in 200 tokens, and which of its files have changed since."""
    run_tool("smart_resume", session_id=session_id)
