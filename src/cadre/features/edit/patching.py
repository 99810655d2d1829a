"""Patches: a place in a file, addressed by its old text, by the anchors of a read or by a symbol."""

import os
import textwrap
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NotRequired, TypedDict

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Definition
from cadre.base.secrets.files import context_of
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.anchors import anchored_line
from cadre.base.text.decoding import unix_newlines
from cadre.base.text.quoting import one_line
from cadre.features.edit.writing.editable import Change, Editable, Splice, line_starts, refuse_masks
from cadre.graph import symbols
from cadre.graph.source import Source
from cadre.workspace.workspace import Workspace

MOST_PATCHES = 500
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


def _fitted(text: str, heading: str) -> str:
    """A member that was sent without its indent gets that of the one it stands for."""
    first = next((line for line in text.split("\n") if line.strip()), "")
    return text if _indent(first) else textwrap.indent(text, _indent(heading))


def _symbol_lines(workspace: Workspace, source: Source, symbol: str) -> Definition:
    found = symbols.find_one(workspace, symbol, source.path).definition
    for other in symbols.parsed(workspace, source.path).definitions:
        inside = f"{other.parent}.".startswith(f"{found.qualified}.")
        if other != found and not inside and {other.line, other.end} & {found.start, found.line, found.end}:
            # A class ends with its last method where indentation closes it, but never starts with it.
            encloses = (
                other.line < found.start and _indent(source.lines[found.end - 1]) and other.end == found.end
            )
            if not encloses:
                raise CadreError(
                    f"{found.qualified} shares a line with {other.qualified}. Use pattern or anchors."
                )
    return found


def _spaced(text: str, action: str, lines: Sequence[str], found: Definition) -> str:
    """A new neighbour is set off from the definition by as many empty lines as its present ones are."""
    if action not in ("before", "after") or not text.strip():
        return text
    above, below = reversed(lines[: found.start - 1]), lines[found.end :]
    gap = max(len(list(takewhile(lambda line: not line.strip(), side))) for side in (above, below))
    if action == "after":
        return text if text.startswith("\n") else "\n" * gap + text
    return text if text.endswith("\n\n") else text.removesuffix("\n") + "\n" * (gap + 1)


def _by_old_text(source: Source, old: str, text: str, action: str) -> Splice:
    if not old:
        raise UsageError("old cannot be empty.")
    if (start := source.text.find(old)) < 0:
        alike = "".join(old.split()) in "".join(source.text.split())
        raise CadreError(
            f"No match for {one_line(old, 60)!r}."
            + (" The file has it with other white space." if alike else "")
        )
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
        return _by_old_text(source, unix_newlines(patch["old"]), text, action)
    if "symbol" in patch:
        found = _symbol_lines(workspace, source, patch["symbol"])
        first, last, text = found.start, found.end, _fitted(text, source.lines[found.line - 1])
        text = _spaced(text, action, source.lines, found)
    else:
        first = anchored_line(patch["anchor"], source.lines)
        last = anchored_line(patch.get("endAnchor", patch["anchor"]), source.lines)
        if last < first:
            raise UsageError("endAnchor cannot come before anchor.")
    start, end = (
        starts[last if action == "after" else first - 1],
        starts[first - 1 if action == "before" else last],
    )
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
    return Change(path, None, text.encode(), mask(unix_newlines(text), context_of(path)), 1)


def patched(workspace: Workspace, patches: Sequence[Patch]) -> list[Change]:
    """All patches address the files as they are now, so their order does not matter."""
    if len(patches) > MOST_PATCHES:
        raise UsageError(f"Give at most {MOST_PATCHES} patches at a time.")
    by_path: dict[str, list[Patch]] = {}
    for patch in patches:
        by_path.setdefault(workspace.resolve(patch["path"]), []).append(patch)
    changes = []
    for path, own in by_path.items():
        if any(patch.get("action") == "create" for patch in own):
            changes.append(_new_file(workspace, path, own))
            continue
        source = workspace.source(path)
        starts = line_starts(source.text)
        try:
            splices = [_splice(workspace, source, starts, patch) for patch in own]
        except CadreError as error:
            error.args = (f"{paths.shown(path)}: {error}",)
            raise
        changes.append(Editable(source, workspace.settings.encodings).change_as_shown(splices))
    return changes
