import click

from cadre.cli.invoke import reply_options, run_action


@click.command()
@reply_options
def diag() -> None:
    """Print versions, folders, settings and checks for a bug report. It shows no source text."""
    from cadre.setup.doctor.diagnostics import diagnose

    run_action("diag", diagnose)
