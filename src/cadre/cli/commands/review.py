import click

from cadre.cli.invoke import reply_options, run_tool


@click.command()
@click.argument("ref", required=False)
@reply_options
def review(ref: str | None) -> None:
    """Review a diff: what it changes, what it leaves behind, and slips such as secrets.

    Without REF, the uncommitted changes. With a branch or commit, all since this branch left it. A..B is a range,
    and A^! one commit.
    """
    run_tool("smart_review", ref=ref)
