import click

from cadre.cli.invoke import reply_options, run_action


@click.command()
@click.option("--check", is_flag=True, help="Exit 1 on stale docs, stale decisions or HIGH drift. For CI.")
@reply_options
def drift(check: bool) -> None:
    """Show what has gone stale: files, decisions, and docs that name code which is gone.

    The score is the share of captured files that are changed or deleted on disk: LOW under 10, MED to 30, HIGH above.
    """
    from cadre.features.memory.drift_report import drift_report

    run_action("cf_drift", lambda workspace: drift_report(workspace, check))
