from collections import Counter
from typing import Annotated, Literal

from cadre.errors import UsageError
from cadre.reply import Block, Reply
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.text.quoting import counted
from cadre.tools.spec import Effect, tool
from cadre.workspace.workspace import Workspace

Action = Literal["save", "search", "excerpt", "summary", "list", "stats", "prune", "wait", "cancel"]
Kind = Literal["shell", "test", "build", "lint", "diff"]


@tool(Effect.STORES, listed=True, advanced=("kind", "content", "timeout"))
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
    from cadre.shell import stored

    match action:
        case "save":
            return _save(workspace, content, kind or "shell")
        case "list" | "stats":
            return (_list if action == "list" else _stats)(workspace, outputs.newest(workspace.state, kind))
        case "prune":
            return _prune(workspace, id)
        case "search" | "excerpt" if query:
            among = [stored.find(workspace, id)] if id else outputs.newest(workspace.state, kind)
            return stored.search(workspace, among, query)
        case "search":
            raise UsageError("search needs a query.")
        case "excerpt":
            output = stored.find(workspace, id)
            text = outputs.text_of(workspace.state, output.id)
            if json_path:
                return stored.json_value(output, text, json_path)
            return stored.excerpt(output, text, start_line, end_line, head, tail)
    return _result(workspace, action, stored.find(workspace, id), timeout)


def _result(workspace: Workspace, action: Action, output: Output, timeout: float | None) -> Reply:
    from cadre.shell import background, run

    if action == "wait":
        output = background.wait(workspace, output, timeout)
    elif action == "cancel":
        output = background.cancel(workspace, output)
    reply = run.reply_for(workspace, output, outputs.text_of(workspace.state, output.id))
    if action == "wait":
        return reply._replace(exit_code=1) if output.exit_code is None and output.command else reply
    # Whatever condensing saved was counted when the result was first given.
    return reply._replace(exit_code=0, baseline=0)


def _save(workspace: Workspace, content: str | None, kind: Kind) -> Reply:
    from cadre.shell import run

    if not content:
        raise UsageError("save needs content.")
    printed = content.encode()
    output = Output(kind=kind, worktree=run.worktree_of(workspace), size=len(printed))
    output = run.store(workspace, output, run.clean(printed, output))
    note = " It is over the size limit: only its head, failures and tail were stored." * output.clipped
    return Reply.of(f"Saved as {output.handle}.{note}", {"output_id": output.handle, "id": output.handle})


def _list(workspace: Workspace, found: list[Output]) -> Reply:
    from cadre.shell import background, stored

    found = [background.refreshed(workspace, output) for output in found]
    fields = ("kind", "command", "state", "exit_code", "size")
    items = [{"id": output.handle} | {name: getattr(output, name) for name in fields} for output in found]
    blocks = [Block((stored.title(output),), item=item) for output, item in zip(found, items, strict=True)]
    return Reply(
        blocks or [Block(("No output is stored.",))],
        lambda selection: {"outputs": selection.items(), "total": len(found)},
        "name a kind, or raise maxTokens",
    )


def _stats(workspace: Workspace, found: list[Output]) -> Reply:
    settings, kinds = workspace.settings, Counter(output.kind for output in found)
    size = outputs.stored_bytes(workspace.state)
    text = (
        f"{counted(len(found), 'output')}{''.join(f', {count} {kind}' for kind, count in sorted(kinds.items()))}. "
        f"{size:,} bytes are stored in all. Limits: {settings.output_max_bytes:,} bytes each, "
        f"{settings.output_max_per_kind} of a kind, {settings.output_retention_days} days."
    )
    return Reply.of(text, {"total": len(found), "kinds": dict(kinds), "stored_bytes": size})


def _prune(workspace: Workspace, handle: str | None) -> Reply:
    from cadre.shell import background, stored

    if handle:
        outputs.delete(workspace.state, background.cancel(workspace, stored.find(workspace, handle)).id)
        return Reply.of("Deleted 1 output.", {"deleted": 1})
    settings = workspace.settings
    deleted = outputs.prune(workspace.state, settings.output_retention_days, settings.output_max_per_kind)
    return Reply.of(f"Deleted {counted(deleted, 'output')} past the limits.", {"deleted": deleted})
