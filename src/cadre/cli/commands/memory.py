import click

from cadre.cli.invoke import reply_options, run_tool, typed_text

_ACTIONS = ["save", "recall", "list", "delete", "stats", "noise_stats", "noise_reset"]
_TEXT_ARGUMENT_BY_ACTION = {"save": "content", "recall": "query", "delete": "id"}


@click.command(context_settings={"token_normalize_func": lambda word: word.replace("noise-", "noise_")})
@click.argument("action", type=click.Choice(_ACTIONS), metavar="ACTION")
@click.argument("text", required=False)
@click.option(
    "--kind", type=click.Choice(["decision", "pattern", "playbook", "note"]), help="note by default."
)
@click.option("--limit", type=int, metavar="N", help="Show at most N (5 for recall, 50 for list).")
@reply_options
def memory(action: str, text: str | None, kind: str | None, limit: int | None) -> None:
    """Remember things across projects. Off until you set `global_memory = true`.

    ACTION is save TEXT, recall TEXT, list, delete ID, stats, noise_stats or noise_reset. `-` reads TEXT from stdin.
    """
    if text is not None and action not in _TEXT_ARGUMENT_BY_ACTION:
        raise click.UsageError(f"{action} takes no text.")
    given = {} if text is None else {_TEXT_ARGUMENT_BY_ACTION[action]: typed_text(text)}
    run_tool("global_memory", action=action, kind=kind, limit=limit, **given)
