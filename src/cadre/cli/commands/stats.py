from pathlib import Path
from typing import TYPE_CHECKING

import click

from cadre.cli.invoke import reply_options, run_action

if TYPE_CHECKING:
    from cadre.tools.report.ledger import Window


@click.command()
@click.option("--window", type=click.Choice(["24h", "7d", "30d", "all"]), default="7d", show_default=True)
@click.option("--tool", default="", metavar="NAME", help="Only this tool's calls.")
@click.option("--session-id", default="", metavar="ID", help="Only this task's calls.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value="cadre-report.html",
    metavar="[FILE]",
    help="Write one page with charts, drift and the last replay (cadre-report.html by default).",
)
@reply_options
def stats(window: "Window", tool: str, session_id: str, html: Path | None) -> None:
    """Show calls, latency and tokens, and the net saving or loss against what the client would have shown."""
    from cadre.tools.stats import text_report, write_html_report

    if html:
        run_action("stats", lambda workspace: write_html_report(workspace, window, tool, session_id, html))
    run_action("stats", lambda workspace: text_report(workspace, window, tool, session_id))
