from typing import Annotated

from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace

# The default budget is small, because thousands of skipped images would otherwise fill a whole reply.
_DEFAULT_BUDGET = 1_000


@tool()
def smart_doctor(
    workspace: Workspace,
    verify_integrity: Annotated[bool, "false skips the full read of both databases"] = True,
) -> Reply:
    """Check the index, databases, hooks and clients, and list skipped files with their reasons."""
    from cadre.setup.doctor.checkup import examine, report

    reply = report(workspace, examine(workspace, verify_integrity), list_files=True)
    return reply._replace(budget=workspace.named_budget or _DEFAULT_BUDGET)
