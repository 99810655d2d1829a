import click

from cadre.base.errors import CadreError


@click.command()
@click.option(
    "--tools", metavar="all|NAME,…", help="List every tool, or these. Unlisted tools still answer by name."
)
@click.pass_context
def serve(ctx: click.Context, tools: str | None = None) -> None:
    """Run the MCP server on stdin and stdout."""
    from cadre.server.stdio import serve_stdio

    try:
        serve_stdio(ctx.meta["directory"], tools)
    except CadreError as error:
        click.echo(f"cf: {error}", err=True)
        ctx.exit(error.exit_code)
