import click

from cadre.cli.annotations import finish_as, format_option, of_review
from cadre.cli.invoke import outcome_of_tool, reply_options


@click.command()
@click.argument("ref", required=False)
@format_option
@reply_options
def review(ref: str | None, form: str) -> None:
    """Review a diff: what it changes, what it leaves behind, and slips such as secrets.

    Without REF, the uncommitted changes. With a branch or commit, all since this branch left it. A..B is a range,
    and A^! one commit.
    """
    finish_as(form, outcome_of_tool("smart_review", ref=ref), of_review)
