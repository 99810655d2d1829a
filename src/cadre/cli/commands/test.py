import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_tool


@click.command()
@click.argument("action", type=click.Choice(["affected", "run", "last_failure"]), default="affected")
@click.argument("files", nargs=-1)
@click.option("--diff", metavar="[REF]", is_flag=False, flag_value="HEAD", help="Take the changes since REF.")
@click.option("--all", is_flag=True, help="Add the unlikely tests; in doubt, run the whole suite.")
@click.option("--timeout", type=float, metavar="SECONDS", help="End a runner after this long.")
@reply_options
def test(files: tuple[str, ...], **options: object) -> None:
    """List or run the tests that a change affects, or show the last failed run.

    The change is the uncommitted work, unless --diff or FILES name another. `run` with test files runs just those,
    and exits with the runner's status.
    """
    run_tool("smart_test", files=list(map(from_os, files)), **options)
