"""The wording of commits, headings and lists that all modes of blame share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted, one_line
from cadre.git.authorship import Revision
from cadre.workspace.workspace import Workspace

_LAST_DATE = 253_402_300_799


def day(seconds: int) -> str:
    return datetime.fromtimestamp(min(max(seconds, 0), _LAST_DATE), UTC).date().isoformat()


def commit_line(workspace: Workspace, revision: Revision) -> str:
    subject = one_line(workspace.mask(revision.subject), 100)
    return f"{revision.id[:8]} {day(revision.time)} {one_line(revision.author, 60)}: {subject}"


def commit_facts(workspace: Workspace, revision: Revision) -> dict[str, Any]:
    return {
        "commit": revision.id,
        "author": revision.author,
        "date": day(revision.time),
        "subject": workspace.mask(revision.subject),
    }


def heading(text: str) -> Block:
    return Block((text,), priority=1)


def limited(blocks: Sequence[Block], limit: int, noun: str) -> list[Block]:
    if len(blocks) <= limit:
        return list(blocks)
    note = f"[{counted(len(blocks) - limit, f'more {noun}')}; raise limit]"
    return [*blocks[:limit], Block((note,), priority=0.5)]


def reply(blocks: Sequence[Block], **facts: Any) -> Reply:
    return Reply(blocks, facts, data_of_shown=lambda selection: {"results": selection.items()})
