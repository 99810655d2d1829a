import click

from cadre.base.text.paths import from_os
from cadre.cli.invoke import reply_options, run_action, typed_text

_INTENTS = ["implementation", "debug", "tests", "config", "docs", "explore"]


@click.command()
@click.argument("text", nargs=-1)
@click.option(
    "--diff",
    metavar="[REF]",
    is_flag=False,
    flag_value="HEAD",
    help="Start from the uncommitted changes, or from all since REF. Put TEXT before it.",
)
@click.option(
    "--term",
    "terms",
    metavar="NAME",
    multiple=True,
    help="An identifier or synonym that you expect in the code.",
)
@click.option("--file", "entry_file", metavar="PATH", default="", help="Start from this file.")
@click.option("--route", nargs=2, metavar="FROM TO", help="Show the route between two files or symbols.")
@click.option("--intent", type=click.Choice(_INTENTS), help="The kind of file to put first.")
@click.option(
    "--detail", type=click.Choice(["minimal", "balanced", "deep"]), default="balanced", help="How much code."
)
@click.option("--follow", is_flag=True, help="Add what the best matches call, and what calls them.")
@click.option("--prefetch", is_flag=True, help="Add the files that similar earlier tasks used.")
@click.option("--budget-pct", type=float, help="Share of the model's window to use at most: 0.01 to 0.20.")
@click.option("--model", default="", help="The model whose window that is.")
@click.option("--no-drift", is_flag=True, help="Leave out the drift warning. Changed files are still marked.")
@click.option("--explain", is_flag=True, help="Name each part of each score.")
@reply_options
def query(
    text: tuple[str, ...],
    diff: str | None,
    terms: tuple[str, ...],
    entry_file: str,
    route: tuple[str, str] | None,
    intent: str | None,
    detail: str,
    follow: bool,
    prefetch: bool,
    budget_pct: float | None,
    model: str,
    no_drift: bool,
    explain: bool,
) -> None:
    """Print a briefing: the code and decisions that TEXT needs. `-` reads it from stdin.

    Without TEXT: the diff, the file or the route, or else an overview of the repository.
    """
    from cadre.base.reply import Reply
    from cadre.features.briefing.request import BriefingRequest, check_task
    from cadre.features.briefing.starts.compose import Ways, context
    from cadre.workspace.workspace import Workspace

    task = typed_text(" ".join(text))
    ends = (from_os(route[0]), from_os(route[1])) if route else None
    ways = Ways(diff, from_os(entry_file), ends, prefetch, ("semantic",) if follow else ())
    request = BriefingRequest(
        task,
        intent or "",
        detail,
        include_drift=not no_drift,
        explain=explain,
        budget_pct=budget_pct,
        model=model,
        terms=list(map(typed_text, terms)),
    )
    only_text = text and ways == Ways()

    def answer(workspace: Workspace) -> Reply:
        if only_text:
            # An empty pipe or variable is a mistake, not a wish for an overview.
            check_task(task)
        return context(workspace, request, ways)

    run_action("cf_query" if only_text else "smart_context", answer)
