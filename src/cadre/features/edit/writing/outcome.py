"""Checking, applying and showing a set of changes."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

from cadre.base.errors import CadreError
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.anchors import file_hash, given_hash, is_hash_of
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, fenced, listed
from cadre.features.edit.writing.editable import Change
from cadre.features.edit.writing.journal import Rewrite, write_all
from cadre.features.edit.writing.syntax_check import syntax_error_lines
from cadre.features.read.served import remember, with_served
from cadre.git.diff import unified
from cadre.graph.source import Source
from cadre.workspace.workspace import Workspace

_LONGEST_LINE = 300
_RECENT_READ_SECONDS = 3_600


def require_as_read(
    workspace: Workspace, changes: Sequence[Change], hashes: Sequence[tuple[str, str]]
) -> None:
    """Refuse a file that differs from the hash given for it, or else from what a recent read showed."""
    since = time.time() - _RECENT_READ_SECONDS
    existing = [change.path for change in changes if change.before]
    read = with_served(workspace, lambda served: {path: served.last_read(path, since) for path in existing})
    expected = (read or {}) | {workspace.resolve(name): given for name, given in hashes}
    for path, digits in expected.items():
        if digits is not None and not is_hash_of(digits, workspace.source(path).sha256):
            raise CadreError(
                f"{paths.shown(path)} has changed since it was read. Nothing was written. "
                + advice(
                    f"Read it again; mode=diff knownHash={file_hash(given_hash(digits))} shows only what is new."
                )
            )


def apply(workspace: Workspace, changes: Sequence[Change]) -> None:
    """Write the changes. The caller knows of them, so they do not count as changes since the last read."""
    rewrites = [Rewrite(path, before.data if before else None, data) for path, before, data, *_ in changes]
    write_all(workspace, rewrites)
    for path, before, data, text, _ in changes:
        if before is None or _last_read_hash(workspace, path) == before.sha256:
            encoding = before.encoding if before else "utf-8"
            remember(workspace, Source(path, data, hashlib.sha256(data).hexdigest(), encoding, text))


def _last_read_hash(workspace: Workspace, path: str) -> str | None:
    return with_served(workspace, lambda served: served.last_read(path, 0))


def _hash_on_disk(change: Change, applied: bool) -> str:
    if applied:
        return file_hash(hashlib.sha256(change.data).hexdigest())
    return file_hash(change.before.sha256) if change.before else ""


def _diff_block(change: Change, applied: bool) -> Block:
    facts = [counted(change.places, "place") if change.before else "new file"]
    facts += [f"hash={digits}"] if (digits := _hash_on_disk(change, applied)) else []
    title = f"{paths.shown(change.path)} ({', '.join(facts)})"
    if applied and change.before is None:
        return Block((title,), reserved=True)
    # The caller wrote the change, and needs only to see where it landed. A preview is for judging it.
    lines = unified(change.before.text if change.before else "", change.text, 1 if applied else 3).split("\n")
    lines = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines]
    without_context = [line for line in lines if not line.startswith(" ")]
    renderings = [f"{title}\n" + fenced("\n".join(version), "diff") for version in (lines, without_context)]
    return Block((*renderings, f"{title} [diff left out: raise {advice('maxTokens')}]"), reserved=True)


def _syntax_warnings(changes: Sequence[Change]) -> list[str]:
    """A warning for each file that has more syntax errors after its change than before."""
    errors = syntax_error_lines([(change.path, change.text) for change in changes])
    broken = [(change, lines) for change, lines in zip(changes, errors, strict=True) if lines]
    old_texts = [(change.path, change.before.text if change.before else "") for change, _ in broken]
    return [
        f"Warning: after the edit, {paths.shown(change.path)} does not parse "
        f"at line {listed(list(map(str, lines)), 5)}."
        for (change, lines), old_lines in zip(broken, syntax_error_lines(old_texts), strict=True)
        if len(lines) > len(old_lines)
    ]


def file_facts(changes: Sequence[Change], applied: bool) -> list[Mapping[str, Any]]:
    return [
        {"path": change.path, "places": change.places, "hash": _hash_on_disk(change, applied)}
        for change in changes
    ]


def how_to_apply(workspace: Workspace) -> str:
    if workspace.settings.allow_edits:
        return advice("Apply with dryRun=false.")
    return "Editing is off (setting allow_edits)."


def apply_and_report(workspace: Workspace, changes: Sequence[Change], dry_run: bool) -> Reply:
    """Apply the changes unless this is a dry run, and reply with their diffs."""
    changes = [change for change in changes if change.before is None or change.data != change.before.data]
    if not changes:
        return Reply.of("No change: the files already hold that text.", {"applied": False, "files": []})
    warnings = _syntax_warnings(changes)
    places = sum(change.places for change in changes)
    extent = f"{counted(places, 'place')} in {counted(len(changes), 'file')}"
    if not dry_run:
        apply(workspace, changes)
    title = f"Would change {extent}. {how_to_apply(workspace)}" if dry_run else f"Changed {extent}."
    blocks = [Block((line,), priority=1, reserved=True) for line in (title, *warnings)]
    blocks += [_diff_block(change, not dry_run) for change in changes]
    return Reply(blocks, {"applied": not dry_run, "files": file_facts(changes, not dry_run)})
