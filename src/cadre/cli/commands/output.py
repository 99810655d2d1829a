import click

from cadre.cli.invoke import reply_options, run_tool, typed_text

_ACTIONS = ["save", "search", "excerpt", "summary", "list", "stats", "prune", "wait", "cancel"]


@click.command()
@click.argument("action", type=click.Choice(_ACTIONS))
@click.argument("words", nargs=-1, metavar="[ID] [QUERY]")
@click.option("--id", "output_id", metavar="ID", help="The output, such as out-7.")
@click.option("--query", metavar="TEXT", help="Text, a regular expression or words to search for.")
@click.option("--head", type=int, metavar="N", help="The first N lines.")
@click.option("--tail", type=int, metavar="N", help="The last N lines.")
@click.option("--start-line", type=int, metavar="N", help="The first line to show.")
@click.option("--end-line", type=int, metavar="N", help="The last line to show.")
@click.option("--json-path", metavar="PATH", help="A value in JSON output, such as $.tests[0].name.")
@click.option("--kind", metavar="KIND", help="shell, test, build, lint or diff.")
@click.option("--content", metavar="TEXT", help="The text to save. Without it, stdin is read.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop waiting after this long.")
@reply_options
def output(
    action: str,
    words: tuple[str, ...],
    output_id: str | None,
    query: str | None,
    content: str | None,
    **options: object,
) -> None:
    """Look into what a command printed, without running it again; or wait for a background run.

    \b
      cf output search out-7 KeyError
      cf output excerpt out-7 --tail 40
      make 2>&1 | cf output save --kind build
    """
    rest = list(words)
    if action == "save":
        content = typed_text(content or (rest.pop(0) if rest else "-"))
    if action == "search" and rest and not query:
        query = rest.pop()
    if rest and not output_id:
        output_id = rest.pop(0)
    if rest:
        raise click.UsageError(f"Unexpected argument {rest[0]!r}. Put a query of several words in quotes.")
    run_tool(
        "smart_output",
        action=action,
        id=output_id,
        query=query and typed_text(query),
        content=content,
        **options,
    )
