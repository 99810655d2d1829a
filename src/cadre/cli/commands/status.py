import click

from cadre.cli.invoke import reply_options, run_tool


@click.command()
@click.option("--format", "layout", type=click.Choice(["detailed", "compact"]), help="compact is one line.")
@click.option("--session-id", metavar="ID", help="This task, instead of the branch's current one.")
@click.option("--all", "all_branches", is_flag=True, help="List the tasks of all branches.")
@reply_options
def status(layout: str | None, session_id: str | None, all_branches: bool) -> None:
    """Show the current task's checkpoint in full."""
    if all_branches:
        run_tool("smart_summary", action="list_sessions")
    run_tool("smart_status", format=layout, session_id=session_id)
