from typing import Annotated, Literal

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("detail", "budget_pct", "model", "include_drift"))
def cf_query(
    workspace: Workspace,
    query: Annotated[str, "The user's whole task or question, with any stack trace"],
    terms: Annotated[
        list[str] | None, "5-10 identifiers and synonyms you would grep for. Wrong ones do no harm"
    ] = None,
    detail: Annotated[Literal["minimal", "balanced", "deep"], "minimal shows no code"] = "balanced",
    budget_pct: Annotated[float | None, "Share of the model's window to use at most: 0.01 to 0.20"] = None,
    model: Annotated[str, "The model whose window that is"] = "",
    include_drift: Annotated[bool, "Warn when many files differ from HEAD"] = True,
) -> Reply:
    """Call first, in place of grep. For a change: the likely functions, whole, with callers and tests. For "what
    happens when": the path across UI, HTTP and jobs. Also where, how do I, and why."""
    from cadre.features.briefing.request import BriefingRequest, check_task
    from cadre.features.briefing.starts.compose import Ways, context

    check_task(query)
    request = BriefingRequest(
        query, "", detail, include_drift=include_drift, budget_pct=budget_pct, model=model, terms=terms or ()
    )
    return context(workspace, request, Ways())
