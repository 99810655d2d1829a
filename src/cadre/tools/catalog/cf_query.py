from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("budget_pct", "model", "include_drift"))
def cf_query(
    workspace: Workspace,
    query: Annotated[str, "A question, a symbol, or a whole issue with its stack trace"],
    budget_pct: Annotated[float | None, "Share of the model's window to use at most: 0.01 to 0.20"] = None,
    model: Annotated[str, "The model whose window that is"] = "",
    include_drift: Annotated[bool, "Warn when many files differ from HEAD"] = True,
) -> Reply:
    """Find the code that a task needs: ranked files, their key lines, the related test and decisions."""
    from cadre.features.briefing.compose import brief
    from cadre.features.briefing.request import BriefingRequest

    return brief(
        workspace, BriefingRequest(query, include_drift=include_drift, budget_pct=budget_pct, model=model)
    )
