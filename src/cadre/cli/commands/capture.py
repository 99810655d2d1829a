import click

from cadre.cli.invoke import finish, reply_options, run_tool
from cadre.workspace.caller import Caller


@click.command()
@click.option("--full", is_flag=True, help="Rebuild the index from nothing.")
@click.option(
    "--hook", is_flag=True, help="For git hooks: print nothing, exit 0, leave a failure for `cf doctor`."
)
@click.option("--silent", is_flag=True, help="Print only errors.")
@reply_options
@click.pass_context
def capture(ctx: click.Context, full: bool, hook: bool, silent: bool) -> None:
    """Bring the index to HEAD. Every query does this by itself; capturing first only saves waiting."""
    if not hook and not silent:
        run_tool("build_index", incremental=not full)
    from cadre.features.capturing.on_request import capture_unattended
    from cadre.tools.gateway import failure

    try:
        if hook:
            from cadre.git.repo import Repo
            from cadre.hooks.install import rejoin_lfs

            rejoin_lfs(Repo.discover(ctx.meta["directory"]))
        capture_unattended(Caller(ctx.meta["directory"]), full)
    except Exception as error:
        if not hook:
            finish(failure(error))
