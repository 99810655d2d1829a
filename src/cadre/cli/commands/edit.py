import json
from typing import Any

import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_tool, typed_text


def _parse_patches(given: str) -> Any:
    try:
        return json.loads(typed_text(given))
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not JSON: {error}.", param_hint="--patches") from error


@click.command()
@click.argument("pattern", required=False)
@click.argument("replacement", required=False)
@click.argument("files", metavar="[PATH]...", nargs=-1)
@click.option(
    "--mode", type=click.Choice(("literal", "regex")), help="How to read PATTERN (default literal)."
)
@click.option("--patches", metavar="JSON", help="A list of patches by anchor or symbol; - reads stdin.")
@click.option(
    "--hash", "hashes", metavar="PATH=HASH", multiple=True, help="Refuse if the file differs from this."
)
@click.option("--dry-run", is_flag=True, help="Show the diff and write nothing.")
@reply_options
def edit(
    pattern: str | None,
    replacement: str | None,
    files: tuple[str, ...],
    mode: str | None,
    patches: str | None,
    hashes: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Replace PATTERN in files, folders or globs, or apply patches. Needs the setting allow_edits."""
    # A lone dash does not mean stdin here, because it is a likely thing to replace.
    pattern, replacement = (
        typed_text(text) if text and text != "-" else text for text in (pattern, replacement)
    )
    run_tool(
        "smart_edit",
        pattern=pattern,
        replacement=replacement,
        files=list(map(from_os, files)),
        mode=mode,
        patches=_parse_patches(patches) if patches else None,
        hashes={path: digest for path, _, digest in (from_os(pair).rpartition("=") for pair in hashes)},
        dryRun=dry_run,
    )
