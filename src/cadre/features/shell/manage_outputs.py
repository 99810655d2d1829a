"""Managing stored outputs: saving, listing and deleting them, and giving a run's result again."""

from collections import Counter

from cadre.base.errors import UsageError
from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted
from cadre.features.shell import background, query_outputs, run
from cadre.features.shell.withhold import stored_text
from cadre.store import outputs
from cadre.store.outputs import Output
from cadre.workspace.workspace import Workspace


def result(workspace: Workspace, action: str, output: Output, timeout: float | None) -> Reply:
    """A stored run's result. `action` is "wait" or "cancel" to do that first, or "summary" to do neither."""
    if action == "wait":
        limits = [limit for limit in (timeout, workspace.caller.limits.seconds) if limit is not None]
        output = background.wait(workspace, output, min(limits, default=None))
    elif action == "cancel":
        output = background.cancel(workspace, output)
    is_reply = output.kind == outputs.REPLY_KIND
    if is_reply and output.is_running:
        return background.still_running(output)
    reply = run.reply_for(workspace, output, stored_text(workspace, output), raw=is_reply)
    if action == "wait":
        return reply._replace(exit_code=1) if output.exit_code is None and output.command else reply
    # Whatever condensing saved was counted when the result was first given.
    return reply._replace(exit_code=0, baseline=0)


def save(workspace: Workspace, content: str | None, kind: str) -> Reply:
    if not content:
        raise UsageError("save needs content.")
    printed = content.encode()
    output = Output(kind=kind, worktree=workspace.worktree_key, size=len(printed))
    output = run.store(workspace, output, run.sanitize(workspace, printed, output))
    note = (
        " It is over the size limit: only its head, failures and tail were stored." if output.clipped else ""
    )
    return Reply.of(f"Saved as {output.handle}.{note}", {"output_id": output.handle, "id": output.handle})


def list_outputs(workspace: Workspace, records: list[Output]) -> Reply:
    records = [background.refreshed(workspace, output) for output in records]
    fields = ("kind", "command", "state", "exit_code", "size")
    items = [{"id": output.handle} | {name: getattr(output, name) for name in fields} for output in records]
    blocks = [
        Block((query_outputs.title(output),), item=item) for output, item in zip(records, items, strict=True)
    ]
    return Reply(
        blocks or [Block(("No output is stored.",))],
        {"total": len(records)},
        "name a kind, or raise maxTokens",
        data_of_shown=lambda selection: {"outputs": selection.items()},
    )


def stats(workspace: Workspace, records: list[Output]) -> Reply:
    settings, kinds = workspace.settings, Counter(output.kind for output in records)
    size = outputs.stored_bytes(workspace.state)
    text = (
        f"{counted(len(records), 'output')}{''.join(f', {count} {kind}' for kind, count in sorted(kinds.items()))}. "
        f"{size:,} bytes are stored in all. Limits: {settings.output_max_bytes:,} bytes each, "
        f"{settings.output_max_per_kind} of a kind, {settings.output_retention_days} days."
    )
    return Reply.of(text, {"total": len(records), "kinds": dict(kinds), "stored_bytes": size})


def prune(workspace: Workspace, handle: str | None) -> Reply:
    if handle:
        outputs.delete(
            workspace.state, background.cancel(workspace, query_outputs.find(workspace, handle)).id
        )
        return Reply.of("Deleted 1 output.", {"deleted": 1})
    settings = workspace.settings
    deleted = outputs.prune(workspace.state, settings.output_retention_days, settings.output_max_per_kind)
    return Reply.of(f"Deleted {counted(deleted, 'output')} past the limits.", {"deleted": deleted})
