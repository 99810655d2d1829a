from typing import Any

import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_tool, typed_text


@click.command()
@click.argument("path", default="")
@click.option(
    "--mode",
    type=click.Choice(("symbol", "file", "author", "recent")),
    help="By default author with --author, symbol with a PATH, otherwise recent.",
)
@click.option("--symbol", metavar="NAME", default="", help="Only this definition, with its commits.")
@click.option("--author", metavar="TEXT", default="", help="A part of a name or an address.")
@click.option("--days", "days_back", type=int, metavar="N", help="Look this far back (30 for recent).")
@click.option("--limit", type=int, metavar="N", help="The most rows of each list.")
@reply_options
def blame(path: str, symbol: str, author: str, **options: Any) -> None:
    """Show who wrote a file's definitions, what one person worked on, or what changed lately."""
    run_tool(
        "git_blame",
        filePath=from_os(path),
        symbol=typed_text(symbol),
        authorQuery=typed_text(author),
        **options,
    )
