from typing import Annotated

from cadre.base.model import Intent
from cadre.base.reply import Reply
from cadre.features.search.request import Mode, Search, kinds_in, names_listed_in
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("depth", "kinds", "semantic", "intent", "max_files"))
def smart_search(
    workspace: Workspace,
    query: Annotated[str | list[str], "Text, or several identifiers"] = "",
    mode: Mode = "balanced",
    intent: Intent | None = None,
    cwd: Annotated[str, "Only this folder or file"] = "",
    depth: Annotated[int | None, "Levels of folders; 2 for tree, otherwise all"] = None,
    max_files: int | None = None,
    kinds: Annotated[
        list[str] | None, "Only these definitions or files: function, class, test, doc, adr…"
    ] = None,
    semantic: Annotated[bool, "The same as mode=semantic"] = False,
) -> Reply:
    """Search for several names or strings at once. Hits come inside their definitions. needle is literal."""
    from cadre.features.search.dispatch import run_searches

    queries = [query] if isinstance(query, str) else query or [""]
    if isinstance(query, str) and mode == "balanced":
        queries = names_listed_in(query) or queries
    searches = [Search(text, intent, cwd, max_files, kinds_in(kinds or ())) for text in queries]
    return run_searches(workspace, searches, "semantic" if semantic else mode, depth)
