from typing import Annotated, Literal

from cadre.base.errors import require_positive
from cadre.base.reply import Reply
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def cross_project(
    workspace: Workspace,
    mode: Literal["discover", "search", "read", "symbol", "deps", "stats"] = "discover",
    query: str = "",
    symbol_name: Annotated[str, "For symbol; for read, only this definition"] = "",
    project: Annotated[str, "A name from discover; otherwise all"] = "",
    file_path: str = "",
    start_line: int | None = None,
    end_line: int | None = None,
    max_results_per_project: int = 5,
) -> Reply:
    """Look into sibling projects that the user has approved: list them, search, read a file, find a symbol,
    see which uses which (deps), or count their files (stats)."""
    from cadre.features.read.request import ReadRequest, names_in
    from cadre.tools import projects as modes

    limit = max_results_per_project
    require_positive(maxResultsPerProject=limit)
    match mode:
        case "search":
            return modes.search(workspace, project, query, limit)
        case "read":
            request = ReadRequest(file_path, None, names_in(symbol_name), start_line, end_line)
            return modes.read(workspace, project, request)
        case "symbol":
            return modes.symbol(workspace, project, symbol_name or query, limit)
        case "deps":
            return modes.deps(workspace, project, limit)
        case "stats":
            return modes.stats(workspace, project)
    return modes.discover(workspace)
