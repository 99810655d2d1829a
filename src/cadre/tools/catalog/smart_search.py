from typing import Annotated

from cadre.base.reply import Reply
from cadre.features.search.request import Intent, Mode, Search, kinds_in
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool(listed=True, advanced=("depth", "kinds", "semantic"))
def smart_search(
    workspace: Workspace,
    query: str = "",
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
    """Search the work tree. balanced (default): exact matches, definitions first, then by words.
    needle: literal. semantic: by synonyms too. symbol: names. glob, tree: paths."""
    from cadre.features.search.dispatch import run_search

    search = Search(query, intent, cwd, max_files, kinds_in(kinds or ()))
    return run_search(workspace, search, "semantic" if semantic else mode, depth)
