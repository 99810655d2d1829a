import re
from typing import get_args

import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_tool, typed_text
from cadre.features.read.modes import Mode


def _line_range(lines: str | None) -> dict[str, str | None]:
    if lines is None:
        return {}
    if not (match := re.fullmatch(r"([0-9]+)(?:([-:,])([0-9]*))?", lines.strip())):
        raise click.BadParameter("write it as 10-40, 10- or 10.", param_hint="--lines")
    start, separator, end = match.groups()
    return {"startLine": start, "endLine": (end or None) if separator else start}


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1)
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode)),
    help="By default a small file comes whole, a large one as outline.",
)
@click.option(
    "--symbol", "symbols", metavar="NAME", multiple=True, help="A definition, such as Class.method."
)
@click.option("--lines", metavar="A-B", help="These lines only.")
@click.option("--context", is_flag=True, help="Add callers and tests.")
@click.option(
    "--known-hash", metavar="HASH", help="From an earlier read: answer `unchanged`, or diff from there."
)
@reply_options
def read(
    paths: tuple[str, ...],
    mode: str | None,
    symbols: tuple[str, ...],
    lines: str | None,
    context: bool,
    known_hash: str | None,
) -> None:
    """Read files, or parts of them: a.py:10-40, a.py:88 for the definition there, or b.ts::name.

    With --symbol and no PATH, read the symbol wherever it is defined.
    """
    if not paths and not symbols:
        raise click.UsageError("Give a PATH, a --symbol, or both.")
    names = list(map(typed_text, symbols))
    options = {"mode": mode, "symbol": names, "context": context, "knownHash": known_hash}
    options.update(_line_range(lines))
    if len(paths) > 1:
        run_tool("smart_read_batch", files=[options | {"path": from_os(path)} for path in paths])
    run_tool("smart_read", filePath=from_os(paths[0]) if paths else None, **options)
