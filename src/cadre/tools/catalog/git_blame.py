from typing import Annotated, Literal

from cadre.base.errors import CadreError, require_positive
from cadre.base.reply import Reply
from cadre.base.text import paths
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace


@tool()
def git_blame(
    workspace: Workspace,
    mode: Literal["symbol", "file", "author", "recent"] | None = None,
    file_path: Annotated[str, "For author and recent, it may be a folder"] = "",
    symbol: Annotated[str, "Only this definition, with its commits"] = "",
    author_query: Annotated[str, "A part of a name or an address"] = "",
    days_back: Annotated[int | None, "30 for recent; all of history for author"] = None,
    limit: Annotated[int | None, "Rows of each list: 50 definitions, otherwise 15"] = None,
) -> Reply:
    """Who wrote what. symbol: the authors of each definition in a file. file: a file's authors.
    author: one person's files and definitions. recent: the latest commits, and what they changed."""
    from cadre.features.blame import commits, lines

    require_positive(daysBack=days_back, limit=limit)
    if workspace.repo.head() is None:
        raise CadreError("This repository has no commits yet, so there is no history to show.")
    if workspace.repo.shallow_boundary():
        workspace.warn("This clone is shallow: older lines are credited to its oldest commit.")
    path = workspace.resolve(file_path) if file_path else ""
    if path and (reason := workspace.why_withheld(path)):
        raise CadreError(f"{paths.shown(path)} {reason}.")
    mode = mode or ("author" if author_query else "symbol" if path or symbol else "recent")
    if mode == "symbol" or (mode == "file" and symbol):
        return lines.by_symbol(workspace, path, symbol, limit or 50)
    if mode == "file":
        return lines.by_file(workspace, path, limit or 15)
    history = commits.by_author if mode == "author" else commits.recent
    return history(workspace, author_query, path, days_back, limit or 15)
