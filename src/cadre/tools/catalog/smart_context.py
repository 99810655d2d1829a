from typing import Annotated, Literal, TypedDict

from cadre.base.reply import Reply
from cadre.features.search.request import Intent
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace

Ends = TypedDict("Ends", {"from": str, "to": str})


class EntryFile(TypedDict):
    path: str


@tool()
def smart_context(
    workspace: Workspace,
    task: Annotated[str, "Without it: the diff, the entry file, the route, or an overview"] = "",
    intent: Intent | None = None,
    detail: Annotated[Literal["minimal", "balanced", "deep"], "minimal shows no code"] = "balanced",
    entry_file: Annotated[str | EntryFile, "Start from this file, its imports, importers and tests"] = "",
    diff: Annotated[str | bool, "true for the uncommitted changes, or a ref to compare with"] = False,
    prefetch: Annotated[bool, "Add the files that similar earlier tasks used"] = False,
    include: Annotated[
        list[Literal["semantic", "content", "graph", "hints", "symbolDetail"]] | None,
        "semantic follows the calls to and from the best matches; the others are always on",
    ] = None,
    terms: Annotated[list[str] | None, "Identifiers and synonyms that you expect"] = None,
    paths: Annotated[Ends | None, "The route between two files or symbols"] = None,
) -> Reply:
    """A briefing with more ways in: a task, a diff with its callers and tests, an entry file, the route between two
    files or symbols, or an overview. A task that names a marker such as TODO gets the places that hold it."""
    from cadre.features.briefing.request import BriefingRequest
    from cadre.features.briefing.starts.compose import Ways, context
    from cadre.git.diff import ref_of

    ways = Ways(
        None if str(diff).strip().lower() in ("", "false") else ref_of(diff),
        entry_file if isinstance(entry_file, str) else entry_file["path"],
        (paths["from"], paths["to"]) if paths else None,
        prefetch,
        include or (),
    )
    return context(workspace, BriefingRequest(task, intent or "", detail, terms=terms or ()), ways)
