import click

from cadre.cli.annotations import drift_annotations, finish_as, format_option
from cadre.cli.invoke import perform, reply_options


@click.command()
@click.option("--check", is_flag=True, help="Exit 1 on stale docs, stale decisions or HIGH drift. For CI.")
@click.option(
    "--since", metavar="REF", default="", help="Only what this branch has made stale since it left REF."
)
@format_option
@reply_options
def drift(check: bool, since: str, output_format: str) -> None:
    """Show what has gone stale: files, decisions, and docs that name code which is gone.

    The score is the share of captured files that are changed or deleted on disk: LOW under 10, MED to 30, HIGH above.
    """
    from cadre.features.memory.drift_report import drift_report

    outcome = perform("cf_drift", lambda workspace: drift_report(workspace, check, since))
    finish_as(output_format, outcome, drift_annotations)
