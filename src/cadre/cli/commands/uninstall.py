import click

from cadre.cli.invoke import reply_options, run_action


@click.command()
@click.option(
    "--purge",
    is_flag=True,
    help="Also delete decisions, checkpoints, outputs and usage. A copy of the decisions and checkpoints is kept.",
)
@reply_options
def uninstall(purge: bool) -> None:
    """Undo `cf init`: remove the hooks, the index, and our part of each client's files."""
    from cadre.setup import lifecycle

    run_action("uninstall", lambda workspace: lifecycle.uninstall(workspace, purge))
