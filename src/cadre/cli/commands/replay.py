from functools import partial

import click

from cadre.cli.invoke import reply_options, run_action


@click.command()
@click.option(
    "--commits",
    type=click.IntRange(1, 1_000),
    default=50,
    metavar="N",
    help="How many to replay (default 50).",
)
@reply_options
def replay(commits: int) -> None:
    """Measure briefings on this repository's recent commits, beside plain BM25.

    Each commit's message is asked at its parent, in a temporary copy. The checkout and its index are not touched.
    """
    from cadre.tools.replay.command import replay

    run_action("replay", partial(replay, commits=commits))
