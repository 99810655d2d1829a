from typing import Annotated

from cadre.base.model import Intent
from cadre.base.reply import Reply
from cadre.tools.shared_arguments import BudgetShare, Detail, Explain, IncludeDrift, Model, Terms
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("intent", "detail", "budget_pct", "model", "include_drift", "explain"))
def cf_query(
    workspace: Workspace,
    query: Annotated[str, "The user's whole task or question, with any stack trace"],
    terms: Terms = None,
    intent: Intent | None = None,
    detail: Detail = "balanced",
    budget_pct: BudgetShare = None,
    model: Model = "",
    include_drift: IncludeDrift = True,
    explain: Explain = False,
) -> Reply:
    """Call first, in place of grep. For a change: the likely functions, whole, with callers and tests.
    For "what happens when": the path across UI, HTTP and jobs. Also where, how do I, and why."""
    workspace.start_git_status()
    from cadre.features.briefing.starts.compose import Starts, brief_from
    from cadre.route.request import BriefingRequest, check_task

    check_task(query)
    request = BriefingRequest(
        query,
        intent,
        detail,
        include_drift=include_drift,
        explain=explain,
        budget_pct=budget_pct,
        model=model,
        terms=terms or (),
    )
    return brief_from(workspace, request, Starts())
