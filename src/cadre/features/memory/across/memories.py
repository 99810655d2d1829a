"""Saving and recalling what is worth knowing in any project."""

from collections import Counter
from datetime import date
from typing import Any

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, one_line
from cadre.base.text.terms import keywords, terms
from cadre.features.memory.across.opening import Shared
from cadre.features.memory.across.scrubbing import scrub
from cadre.store.global_memory import Memory

LONGEST_CONTENT = 20_000
_MOST_TERMS = 64


def save(shared: Shared, kind: str, content: str) -> Reply:
    if not content.strip():
        raise UsageError("save needs content. Say what is to be remembered.")
    if len(content) > LONGEST_CONTENT:
        raise UsageError(f"content has {len(content):,} characters. Shorten it to {LONGEST_CONTENT:,}.")
    stand_ins = {shared.repo.root: f"[project {shared.project}]"} if shared.repo else {}
    scrubbed = scrub(content, stand_ins, shared.secrets)
    memory_id, new = shared.store.save(kind, scrubbed, terms(scrubbed), shared.project)
    text = f"Saved {kind} {memory_id}." if new else f"Already saved as {kind} {memory_id}."
    if scrubbed != content:
        text += " Secrets, e-mail addresses or private paths were taken out."
    return Reply.of(text, {"id": memory_id, "scrubbed": scrubbed != content})


def _listed(shared: Shared, memories: list[Memory], limit: int) -> Reply:
    if limit < 1:
        raise UsageError("limit must be 1 or more.")
    project = shared.project
    blocks = []
    for memory in memories[:limit]:
        origin = ", this project" if project and memory.project == project else ""
        label = f"{memory.id} ({memory.kind}, {date.fromtimestamp(memory.saved_at)}{origin}): "
        short = one_line(memory.content, 120)
        cut = [f"{label}{short} [cut; raise {advice('maxTokens')}]"] if len(memory.content) > 200 else []
        blocks.append(Block((label + memory.content, *cut), reserved=True, item=memory))
    if len(memories) > limit:
        blocks.append(Block((f"[{len(memories) - limit:,} more; raise limit]",), 1, reserved=True))

    def data(selection: Selection) -> dict[str, Any]:
        shown = [{"id": item.id, "kind": item.kind, "content": item.content} for item in selection.items()]
        return {"memories": shown, "total": len(memories)}

    return Reply(blocks or [Block(("No memory matches.",))], data_of_shown=data)


def recall(shared: Shared, query: str, kind: str | None, limit: int | None) -> Reply:
    if not query.strip():
        raise UsageError("recall needs a query. list shows the newest memories.")
    memories = shared.store.recall(keywords(query)[:_MOST_TERMS], kind)
    return _listed(shared, memories, 5 if limit is None else limit)


def newest(shared: Shared, kind: str | None, limit: int | None) -> Reply:
    return _listed(shared, shared.store.newest(kind), 50 if limit is None else limit)


def delete(shared: Shared, memory_id: int | None) -> Reply:
    if memory_id is None:
        raise UsageError("delete needs an id. list shows them.")
    if not shared.store.delete(memory_id):
        raise CadreError(f"There is no memory {memory_id}. list shows the ids.")
    return Reply.of(f"Deleted memory {memory_id}.", {"id": memory_id})


def stats(shared: Shared) -> Reply:
    memories = shared.store.newest(None)
    kinds = Counter(memory.kind for memory in memories)
    projects = len({memory.project for memory in memories} - {""})
    total = counted(len(memories), "memory", "memories")
    lines = [
        f"{total} from {counted(projects, 'project')}, in {shared.store.db.path}",
        *(f"{kind}: {count:,}" for kind, count in kinds.most_common()),
    ]
    return Reply.of("\n".join(lines), {"total": len(memories), "kinds": dict(kinds), "projects": projects})
