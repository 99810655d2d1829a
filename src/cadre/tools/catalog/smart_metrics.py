from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools import spec
from cadre.tools.report.ledger import Window
from cadre.workspace.workspace import Workspace


@spec.tool()
def smart_metrics(
    workspace: Workspace,
    window: Window = "7d",
    tool: Annotated[str, "Only this tool's calls"] = "",
    session_id: Annotated[str, "Only this task's calls"] = "",
) -> Reply:
    """Usage statistics: calls, latency and tokens by tool, task and workflow, and the net token saving or loss against
    a stated baseline."""
    from cadre.tools.stats import text_report

    return text_report(workspace, window, tool, session_id)
