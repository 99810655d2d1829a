import click

from cadre.cli.invoke import reply_options, run_action


@click.command()
@click.option("--repair", is_flag=True, help="Mend what can be mended. No decision is deleted.")
@reply_options
def doctor(repair: bool) -> None:
    """Check the databases, hooks and clients, and list skipped files. Exits 1 if a fault remains."""
    from cadre.setup.doctor import checkup

    run_action("doctor", lambda workspace: checkup.doctor(workspace, repair))
