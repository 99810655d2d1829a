"""Turning patches into changes. A patch addresses its place by the old text, by line anchors or by a symbol."""

import os
import textwrap
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NotRequired, TypedDict

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Definition
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.anchors import anchored_line
from cadre.base.text.decoding import unix_newlines
from cadre.base.text.quoting import one_line
from cadre.features.edit.writing.editable import Change, Editable, Splice, line_starts, refuse_masks
from cadre.graph import symbols
from cadre.graph.source import Source
from cadre.workspace.workspace import Workspace

_MOST_PATCHES = 500
_ADDRESSES = {"old", "anchor", "symbol"}


class Patch(TypedDict):
    path: str
    text: str
    old: NotRequired[str]
    anchor: NotRequired[str]
    endAnchor: NotRequired[str]
    symbol: NotRequired[str]
    action: NotRequired[Literal["replace", "before", "after", "create"]]
    hash: NotRequired[str]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _indented_like(text: str, heading: str) -> str:
    """Indent `text` as the line `heading` is indented, unless the text has an indent already."""
    first = next((line for line in text.split("\n") if line.strip()), "")
    return text if _indent(first) else textwrap.indent(text, _indent(heading))


def _find_definition(workspace: Workspace, source: Source, symbol: str) -> Definition:
    """Refuses a definition that shares a line with another, because a patch replaces whole lines."""
    target = symbols.find_one(workspace, symbol, source.path).definition
    for other in symbols.parsed(workspace, source.path).definitions:
        is_member = f"{other.parent}.".startswith(f"{target.qualified}.")
        shares_line = {other.line, other.end} & {target.start, target.line, target.end}
        if other == target or is_member or not shares_line:
            continue
        # Where indentation closes a class, the class and its last method end on one line, which is harmless.
        encloses = other.line < target.start and other.end == target.end
        if not (encloses and _indent(source.lines[target.end - 1])):
            raise CadreError(
                f"{target.qualified} shares a line with {other.qualified}. Use pattern or anchors."
            )
    return target


def _with_blank_lines(text: str, action: str, lines: Sequence[str], target: Definition) -> str:
    """Separate text that goes before or after a definition by as many blank lines as the definition has around it."""
    if action not in ("before", "after") or not text.strip():
        return text
    above, below = reversed(lines[: target.start - 1]), lines[target.end :]
    gap = max(len(list(takewhile(lambda line: not line.strip(), side))) for side in (above, below))
    if action == "after":
        return text if text.startswith("\n") else "\n" * gap + text
    return text if text.endswith("\n\n") else text.removesuffix("\n") + "\n" * (gap + 1)


def _splice_by_old_text(source: Source, old: str, text: str, action: str) -> Splice:
    if not old:
        raise UsageError("old cannot be empty.")
    if (start := source.text.find(old)) < 0:
        differs_in_spacing = "".join(old.split()) in "".join(source.text.split())
        hint = " The file has it with other white space." if differs_in_spacing else ""
        raise CadreError(f"No match for {one_line(old, 60)!r}.{hint}")
    if (again := source.text.find(old, start + 1)) >= 0:
        first, second = (source.text.count("\n", 0, offset) + 1 for offset in (start, again))
        raise CadreError(
            f"{one_line(old, 60)!r} is at line {first} and again at line {second}. "
            "Give more of the text, or use pattern to replace all."
        )
    end = start + len(old)
    return Splice(end if action == "after" else start, start if action == "before" else end, text)


def _splice(workspace: Workspace, source: Source, starts: list[int], patch: Patch) -> Splice:
    text, action = unix_newlines(patch["text"]), patch.get("action", "replace")
    if len(patch.keys() & _ADDRESSES) != 1 or ("endAnchor" in patch and "anchor" not in patch):
        raise UsageError("Give each patch one of old, symbol or anchor (perhaps with endAnchor).")
    if "old" in patch:
        return _splice_by_old_text(source, unix_newlines(patch["old"]), text, action)
    if "symbol" in patch:
        target = _find_definition(workspace, source, patch["symbol"])
        first, last, text = target.start, target.end, _indented_like(text, source.lines[target.line - 1])
        text = _with_blank_lines(text, action, source.lines, target)
    else:
        first = anchored_line(patch["anchor"], source.lines)
        last = anchored_line(patch.get("endAnchor", patch["anchor"]), source.lines)
        if last < first:
            raise UsageError("endAnchor cannot come before anchor.")
    start = starts[last if action == "after" else first - 1]
    end = starts[first - 1 if action == "before" else last]
    text += "\n" if text and not text.endswith("\n") else ""
    if end == len(source.text) and not source.text.endswith("\n") and text:
        # The file ends without a line break, and stays so.
        text = ("\n" if action == "after" else "") + text[:-1]
    return Splice(start, end, text)


def _new_file(workspace: Workspace, path: str, patches: Sequence[Patch]) -> Change:
    shown, text = paths.shown(path), patches[0]["text"]
    if len(patches) > 1 or patches[0].keys() & {*_ADDRESSES, "endAnchor"}:
        raise UsageError(f"To create {shown}, give one patch with only its path and text.")
    if os.path.lexists(workspace.repo.root / paths.to_os(path)) or path in workspace.view.files:
        raise CadreError(f"{shown or '.'} exists already. Patch it by old, anchor or symbol.")
    if why := workspace.why_withheld(path):
        raise CadreError(f"{shown} {why}. Leave it to the user.")
    refuse_masks(path, "", text)
    return Change(path, None, text.encode(), mask(unix_newlines(text), text_kind_of(path)), 1)


def patched(workspace: Workspace, patches: Sequence[Patch]) -> list[Change]:
    """One change for each patched file. All patches address the files as they are now, so their order is free."""
    if len(patches) > _MOST_PATCHES:
        raise UsageError(f"Give at most {_MOST_PATCHES} patches at a time.")
    by_path: dict[str, list[Patch]] = {}
    for patch in patches:
        by_path.setdefault(workspace.resolve(patch["path"]), []).append(patch)
    changes = []
    for path, file_patches in by_path.items():
        if any(patch.get("action") == "create" for patch in file_patches):
            changes.append(_new_file(workspace, path, file_patches))
            continue
        source = workspace.source(path)
        starts = line_starts(source.text)
        try:
            splices = [_splice(workspace, source, starts, patch) for patch in file_patches]
        except CadreError as error:
            error.args = (f"{paths.shown(path)}: {error}",)
            raise
        changes.append(Editable(source, workspace.settings.encodings).change_masked(splices))
    return changes
