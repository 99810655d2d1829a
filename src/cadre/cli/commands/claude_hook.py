import click


@click.command(
    "claude-hook", hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
)
@click.pass_context
def claude_hook(ctx: click.Context) -> None:
    """For the hooks of Claude Code and other clients, which send JSON on stdin. It always exits with 0."""
    from cadre.agent_hooks.entry import run

    run(ctx.args, str(ctx.meta["directory"]) if ctx.find_root().params["directory"] else "")
