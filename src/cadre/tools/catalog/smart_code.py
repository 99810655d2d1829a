from typing import Annotated

from cadre.base.reply import Reply
from cadre.features.navigate.request import Action, CodeRequest
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.EDITS, advanced=("include_tests", "max_hops", "max_files", "strict"))
def smart_code(
    workspace: Workspace,
    action: Action,
    symbol: Annotated[str, "Such as Class.method, or name:LINE"] = "",
    file_path: Annotated[str, "Defines or uses it"] = "",
    include_tests: bool = True,
    max_results: int | None = None,
    max_hops: Annotated[int, "For impact: how far imports are followed, 2 by default"] = 2,
    new_name: str = "",
    dry_run: Annotated[bool, "Default true"] = True,
    max_files: Annotated[int, "Refuse a rename that touches more files, 50 by default"] = 50,
    strict: Annotated[bool, "Refuse a rename with a collision or an unresolved use"] = False,
) -> Reply:
    """Navigate by symbol. Exact for Python, and for TS/JS with a language server; otherwise from the graph."""
    from cadre.features.navigate.actions import answer

    request = CodeRequest(
        action, symbol, file_path, include_tests, max_results, max_hops, new_name, dry_run, max_files, strict
    )
    return answer(workspace, request)
