import click

from cadre.cli.invoke import reply_options, run_action, typed_text


@click.command()
@click.argument("text", nargs=-1)
@click.option("--budget-pct", type=float, help="Share of the model's window to use at most: 0.01 to 0.20.")
@click.option("--model", default="", help="The model whose window that is.")
@click.option("--no-drift", is_flag=True, help="Leave out the drift warning. Changed files are still marked.")
@click.option("--explain", is_flag=True, help="Name each part of each score.")
@reply_options
def query(text: tuple[str, ...], budget_pct: float | None, model: str, no_drift: bool, explain: bool) -> None:
    """Print a briefing: the code and decisions that TEXT needs. `-` reads it from stdin."""
    from cadre.briefing.compose import brief
    from cadre.briefing.request import Request

    task = typed_text(" ".join(text))
    request = Request(task, include_drift=not no_drift, explain=explain, budget_pct=budget_pct, model=model)
    run_action("cf_query", lambda workspace: brief(workspace, request))
