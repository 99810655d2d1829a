import click

from cadre.cli.invoke import reply_options, run_action
from cadre.setup.clients.table import NAMES


@click.command()
@click.option(
    "--client",
    "clients",
    multiple=True,
    type=click.Choice([*NAMES, "all"]),
    help="Register the MCP server with this client and add its rules. May be repeated. "
    "`all` changes a user-level file only if its client is installed.",
)
@click.option(
    "--prompt-hook",
    is_flag=True,
    help="Have a sure, short answer arrive with each prompt about code. For claude, codex, gemini and qwen.",
)
@click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")
@reply_options
def init(clients: tuple[str, ...], prompt_hook: bool, dry_run: bool) -> None:
    """Index the repository, keep the index current, and connect an agent.

    Without --client, nothing outside the git dir changes.
    """
    from cadre.setup import lifecycle

    action = lifecycle.preview if dry_run else lifecycle.init
    run_action("init", lambda workspace: action(workspace, clients, prompt_hook))
