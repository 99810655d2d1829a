import click

from cadre.cli.annotations import finish_as, format_option, review_annotations
from cadre.cli.invoke import outcome_of_tool, reply_options


@click.command()
@click.argument("ref", required=False)
@click.option("--check", is_flag=True, help="Exit with 1 if there is something to fix.")
@format_option
@reply_options
def review(ref: str | None, check: bool, output_format: str) -> None:
    """Name what a change left behind and which rules it broke.

    Without REF, the uncommitted changes. With a branch or commit, all since this branch left it. A..B is a range,
    and A^! one commit.
    """
    from cadre.capture.preparing import prepare_worker

    prepare_worker()  # The worker starts up while the gateway is imported.
    outcome = outcome_of_tool("smart_review", ref=ref)
    if check and not outcome.error and outcome.data["concerns"]:
        outcome = outcome._replace(exit_code=1)
    finish_as(output_format, outcome, review_annotations)
