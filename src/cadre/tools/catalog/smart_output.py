from typing import Annotated, Literal

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.store import outputs
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace

Action = Literal["save", "search", "excerpt", "summary", "list", "stats", "prune", "wait", "cancel"]
Kind = Literal["shell", "test", "build", "lint", "diff"]


@tool(Effect.STORES)
def smart_output(
    workspace: Workspace,
    action: Action,
    id: str | None = None,
    query: str | None = None,
    head: int | None = None,
    tail: int | None = None,
    start_line: int | None = None,
    end_line: int | None = None,
    json_path: str | None = None,
    kind: Kind | None = None,
    content: Annotated[str | None, "The text to save"] = None,
    timeout: Annotated[float | None, "The most seconds to wait"] = None,
) -> Reply:
    """Read a command's stored output without running it again: search it, or excerpt lines or a jsonPath. wait
    blocks until a background run ends."""
    from cadre.features.shell import manage_outputs, query_outputs, withhold

    match action:
        case "save":
            return manage_outputs.save(workspace, content, kind or "shell")
        case "list":
            return manage_outputs.list_outputs(workspace, outputs.newest(workspace.state, kind))
        case "stats":
            return manage_outputs.stats(workspace, outputs.newest(workspace.state, kind))
        case "prune":
            return manage_outputs.prune(workspace, id)
        case "search" | "excerpt" if query:
            candidates = [query_outputs.find(workspace, id)] if id else outputs.newest(workspace.state, kind)
            return query_outputs.search(workspace, candidates, query)
        case "search":
            raise UsageError("search needs a query.")
        case "excerpt":
            output = query_outputs.find(workspace, id)
            text = withhold.stored_text(workspace, output)
            if json_path:
                return query_outputs.json_value(output, text, json_path)
            return query_outputs.excerpt(output, text, start_line, end_line, head, tail)
    return manage_outputs.result(workspace, action, query_outputs.find(workspace, id), timeout)
