from typing import Annotated, Literal, TypedDict

from cadre.base.model import Intent
from cadre.base.reply import Reply
from cadre.tools.shared_arguments import BudgetShare, Detail, Explain, IncludeDrift, Model, Terms
from cadre.tools.spec import tool
from cadre.workspace.workspace import Workspace

RouteEnds = TypedDict("RouteEnds", {"from": str, "to": str})


class EntryFile(TypedDict):
    path: str


@tool()
def smart_context(
    workspace: Workspace,
    task: Annotated[str, "Without it: the diff, the entry file, the route, or an overview"] = "",
    terms: Terms = None,
    entry_file: Annotated[str | EntryFile, "Start from this file, its imports, importers and tests"] = "",
    diff: Annotated[str | bool, "true for the uncommitted changes, or a ref to compare with"] = False,
    paths: Annotated[RouteEnds | None, "The route between two files or symbols"] = None,
    prefetch: Annotated[bool, "Add the files that similar earlier tasks used"] = False,
    include: Annotated[
        list[Literal["semantic", "content", "graph", "hints", "symbolDetail"]] | None,
        "semantic follows the calls to and from the best matches; the others are always on",
    ] = None,
    intent: Intent | None = None,
    detail: Detail = "balanced",
    budget_pct: BudgetShare = None,
    model: Model = "",
    include_drift: IncludeDrift = True,
    explain: Explain = False,
) -> Reply:
    """A briefing with more ways in: a task, a diff with its callers and tests, an entry file, the route between
    two files or symbols, or an overview. A task that names a marker such as TODO gets the places that hold it."""
    workspace.start_git_status()
    from cadre.features.briefing.starts.compose import Starts, brief_from
    from cadre.git.diff import ref_of
    from cadre.route.request import BriefingRequest

    starts = Starts(
        diff=None if str(diff).strip().lower() in ("", "false") else ref_of(diff),
        entry_file=entry_file if isinstance(entry_file, str) else entry_file["path"],
        route=(paths["from"], paths["to"]) if paths else None,
        prefetch=prefetch,
        include=include or (),
    )
    request = BriefingRequest(
        task,
        intent,
        detail,
        include_drift=include_drift,
        explain=explain,
        budget_pct=budget_pct,
        model=model,
        terms=terms or (),
    )
    return brief_from(workspace, request, starts)
