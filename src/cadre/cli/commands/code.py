from typing import Any, get_args

import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_tool, typed_text
from cadre.features.navigate.request import Action


@click.command()
@click.argument("action", type=click.Choice(get_args(Action)))
@click.argument("symbol", default="")
@click.argument("new_name", default="")
@click.option("--file", "path", metavar="PATH", default="", help="The file that defines or uses the symbol.")
@click.option(
    "--tests/--no-tests", "include_tests", default=True, help="List results in tests (the default)."
)
@click.option("--max-results", type=int, metavar="N", help="List at most this many (default 50).")
@click.option("--max-hops", type=int, metavar="N", help="For impact: follow imports this far (default 2).")
@click.option("--apply", is_flag=True, help="For rename: write the files. Needs the setting allow_edits.")
@click.option(
    "--max-files", type=int, metavar="N", help="For rename: refuse to touch more files (default 50)."
)
@click.option("--strict", is_flag=True, help="For rename: refuse on a collision or an unresolved use.")
@reply_options
def code(action: str, symbol: str, new_name: str, path: str, apply: bool, **options: Any) -> None:
    """Navigate by symbol, or rename one to NEW_NAME. impact and diagnostics also take --file alone."""
    if action != "rename" and (new_name or apply):
        raise click.UsageError("Only rename takes NEW_NAME and --apply. Name a file with --file.")
    names = {"symbol": typed_text(symbol), "new_name": typed_text(new_name), "file_path": from_os(path)}
    run_tool("smart_code", action=action, dry_run=not apply, **names, **options)
