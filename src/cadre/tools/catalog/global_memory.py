from typing import Annotated, Literal

from cadre.base.reply import Reply
from cadre.features.memory.across import memories
from cadre.features.memory.across.opening import open_shared
from cadre.features.search import noise
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace


@tool(Effect.STORES)
def global_memory(
    workspace: Workspace,
    action: Literal["save", "recall", "list", "delete", "stats", "noise_stats", "noise_reset"],
    kind: Literal["decision", "pattern", "playbook", "note"] | None = None,
    content: Annotated[str, "What to save"] = "",
    query: Annotated[str, "What to recall"] = "",
    id: Annotated[int | None, "What to delete"] = None,
    limit: Annotated[int | None, "By default 5 for recall and 50 for list"] = None,
) -> Reply:
    """Remember notes and patterns across projects, with secrets, e-mail addresses and home paths taken out. Off until
    the user turns it on. The noise actions show or forget which searches proved too broad."""
    shared = open_shared(workspace)
    match action:
        case "save":
            return memories.save(shared, kind or "note", content)
        case "recall":
            return memories.recall(shared, query, kind, limit)
        case "list":
            return memories.newest(shared, kind, limit)
        case "delete":
            return memories.delete(shared, id)
        case "stats":
            return memories.stats(shared)
        case "noise_stats":
            return noise.stats(shared)
        case "noise_reset":
            return noise.reset(shared)
