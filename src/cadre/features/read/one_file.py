"""Reading one file: choosing the mode, and falling back to a shorter one if the result is over budget."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from cadre.base.reply import Block
from cadre.base.text import paths, tokens
from cadre.base.text.anchors import file_hash, is_hash_of
from cadre.base.text.calls import advice
from cadre.features.read import diffs, file_map, lines, outline
from cadre.features.read.request import OpenFile, Reading, ReadRequest
from cadre.workspace.workspace import Workspace

_SMALL_FILE_TOKENS = 2_000
"""With no mode, a file of at most this many tokens is shown whole: its outline would only cost a second call."""


class FileReply(NamedTuple):
    blocks: list[Block]
    facts: dict[str, Any]


def _whole(file: OpenFile) -> Reading:
    """The whole file or, if that is over budget, its signatures or its first lines."""
    length = len(file.source.lines)
    if len(file.source.data) > file.workspace.settings.max_file_bytes and not file.fits(file.source.text):
        return outline.preview(file, f"too large to show ({len(file.source.data):,} bytes)")
    block = lines.excerpt(file, file.title("full"), 1, length) if length else Block((file.title("empty"),))
    if file.fits(block.renderings[0]):
        return Reading("full", [block])
    if len(file.parsed.definitions) < 2:
        title = file.title("its start, as full is over budget")
        return Reading("range", [lines.excerpt(file, title, 1, length)])
    why = advice(", as full is over budget; read on with symbol=NAME or mode=range startLine=1")
    return outline.signatures(file, why)


def _diff(file: OpenFile) -> Reading:
    if reading := diffs.diff(file):
        return reading
    note = Block(("[That hash is not on record for this file, so this is no diff.]",), priority=3)
    mode, blocks = _whole(replace(file, room=file.room - tokens.count(note.renderings[0]) - 1))
    return Reading(mode, [note, *blocks])


def _whole_or_outline(file: OpenFile) -> Reading:
    is_huge = len(file.source.data) > file.workspace.settings.max_file_bytes
    if is_huge or tokens.count(file.source.text, _SMALL_FILE_TOKENS) <= _SMALL_FILE_TOKENS:
        return _whole(file)
    return outline.outline(file, advice("; read on with symbol=NAME or mode=full"))


_MODES: dict[str | None, Callable[[OpenFile], Reading]] = {
    "outline": outline.outline,
    "signatures": outline.signatures,
    "range": lines.line_range,
    "full": _whole,
    "map": file_map.imports_and_exports,
    "anchored": lines.anchored_lines,
    "diff": _diff,
    "raw": lines.raw,
    None: _whole_or_outline,
}


def _read_in_mode(file: OpenFile) -> Reading:
    mode = file.request.mode
    if file.request.has_lines and mode in (None, "full"):
        mode = "range"
    elif file.request.symbols and not file.request.has_lines and mode in (None, "full", "range"):
        mode = "symbol"
    if mode in _MODES:
        return _MODES[mode](file)
    from cadre.features.read.definitions import bodies, explain

    return bodies(file) if mode == "symbol" else explain(file)


def read_file(workspace: Workspace, request: ReadRequest, room: int) -> FileReply:
    path = workspace.resolve(request.path)
    if request.mode == "diff" and (deletion := diffs.deletion_block(workspace, path, room)):
        return FileReply([deletion], {"path": path, "mode": "diff", "hash": None, "lines": 0})
    file = OpenFile(workspace, request, workspace.source(path), room)
    if request.known_hash and is_hash_of(request.known_hash, file.source.sha256):
        reading = Reading("unchanged", [Block((f"{paths.shown(path)}: unchanged",))])
    else:
        reading = _read_in_mode(file)
        if request.context and reading.mode not in ("symbol", "explain", "map", "raw"):
            reading.blocks.extend(file_map.all_importer_blocks(file))
    facts = {
        "path": path,
        "mode": reading.mode,
        "hash": file_hash(file.source.sha256),
        "lines": len(file.source.lines),
    }
    return FileReply(reading.blocks, facts)
