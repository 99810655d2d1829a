"""Checking, applying and showing a set of changes."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from cadre.base.errors import CadreError
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.anchors import file_hash, given_hash, is_hash_of
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, fenced, listed
from cadre.features.edit.writing.editable import Change
from cadre.features.edit.writing.journal import Rewrite, write_all
from cadre.features.edit.writing.syntax_check import broken_lines
from cadre.features.read.served import remember, with_served
from cadre.git.diff import unified
from cadre.graph.source import Source
from cadre.store.served import Served
from cadre.workspace.workspace import Workspace

_LONGEST_LINE = 300
_READ_COUNTS_SECONDS = 3_600


def require_as_read(
    workspace: Workspace, changes: Sequence[Change], hashes: Sequence[tuple[str, str]]
) -> None:
    """Refuse a file that differs from the hash given for it, or else from what a recent read showed."""
    since = time.time() - _READ_COUNTS_SECONDS
    existing = [change.path for change in changes if change.before]
    read = (
        with_served(workspace, lambda served: {path: served.last_read(path, since) for path in existing})
        or {}
    )
    for path, digits in (read | {workspace.resolve(name): given for name, given in hashes}).items():
        if digits is not None and not is_hash_of(digits, workspace.source(path).sha256):
            raise CadreError(
                f"{paths.shown(path)} has changed since it was read. Nothing was written. "
                + advice(
                    f"Read it again; mode=diff knownHash={file_hash(given_hash(digits))} shows only what is new."
                )
            )


def apply(workspace: Workspace, changes: Sequence[Change]) -> None:
    """Write the changes. The caller knows of them, so they do not count as changes since the last read."""
    write_all(
        workspace,
        [Rewrite(each.path, each.before.data if each.before else None, each.data) for each in changes],
    )
    for change in changes:
        before = change.before
        if before is None or with_served(workspace, partial(_last_read, change.path)) == before.sha256:
            digest = hashlib.sha256(change.data).hexdigest()
            remember(
                workspace,
                Source(change.path, change.data, digest, before.encoding if before else "utf-8", change.text),
            )


def _last_read(path: str, served: Served) -> str | None:
    return served.last_read(path, 0)


def _hash(change: Change, applied: bool) -> str:
    """That of the file as it now is on disk."""
    if applied:
        return file_hash(hashlib.sha256(change.data).hexdigest())
    return file_hash(change.before.sha256) if change.before else ""


def _diff_block(change: Change, applied: bool) -> Block:
    facts = [counted(change.places, "place") if change.before else "new file"]
    facts += [f"hash={digits}"] if (digits := _hash(change, applied)) else []
    title = f"{paths.shown(change.path)} ({', '.join(facts)})"
    if applied and change.before is None:
        return Block((title,), reserved=True)
    # The caller wrote the change, and needs only to see where it landed. A preview is for judging it.
    lines = unified(change.before.text if change.before else "", change.text, 1 if applied else 3).split("\n")
    lines = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines]
    bare = [line for line in lines if not line.startswith(" ")]
    renderings = [f"{title}\n" + fenced("\n".join(each), "diff") for each in (lines, bare)]
    return Block((*renderings, f"{title} [diff left out: raise {advice('maxTokens')}]"), reserved=True)


def _syntax_warnings(changes: Sequence[Change]) -> list[str]:
    broken = zip(changes, broken_lines([(each.path, each.text) for each in changes]), strict=True)
    suspects = [(change, lines) for change, lines in broken if lines]
    earlier = broken_lines([(each.path, each.before.text if each.before else "") for each, _ in suspects])
    return [
        f"Warning: after the edit, {paths.shown(change.path)} does not parse "
        f"at line {listed(list(map(str, lines)), 5)}."
        for (change, lines), before in zip(suspects, earlier, strict=True)
        if len(lines) > len(before)
    ]


def file_facts(changes: Sequence[Change], applied: bool) -> list[Mapping[str, Any]]:
    return [{"path": each.path, "places": each.places, "hash": _hash(each, applied)} for each in changes]


def how_to_apply(workspace: Workspace) -> str:
    return (
        advice("Apply with dryRun=false.")
        if workspace.settings.allow_edits
        else "Editing is off (setting allow_edits)."
    )


def conclude(workspace: Workspace, changes: Sequence[Change], dry_run: bool) -> Reply:
    changes = [each for each in changes if each.before is None or each.data != each.before.data]
    if not changes:
        return Reply.of("No change: the files already hold that text.", {"applied": False, "files": []})
    warnings = _syntax_warnings(changes)
    extent = f"{counted(sum(each.places for each in changes), 'place')} in {counted(len(changes), 'file')}"
    if not dry_run:
        apply(workspace, changes)
    title = f"Would change {extent}. {how_to_apply(workspace)}" if dry_run else f"Changed {extent}."
    blocks = [Block((line,), priority=1, reserved=True) for line in (title, *warnings)]
    blocks += [_diff_block(change, not dry_run) for change in changes]
    return Reply(blocks, {"applied": not dry_run, "files": file_facts(changes, not dry_run)})
