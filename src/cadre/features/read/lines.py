"""The modes that show a run of lines: range, anchored and raw."""

import re
from collections.abc import Callable, Sequence

from cadre.base.reply import Block
from cadre.base.text.anchors import anchor
from cadre.base.text.calls import advice
from cadre.base.text.quoting import fenced, numbered
from cadre.features.read.request import OpenFile, Reading

_LONGEST_LINE = 2_000
_LONGEST_TOKEN = 128
"""In characters. A text longer than this many characters for each token of the budget cannot fit."""


def enough_to_fill(lines: Sequence[str], room: int) -> Sequence[str]:
    """The first lines, enough to overfill `room` tokens, so that a huge file costs no more than a long one."""
    size = 0
    for number, line in enumerate(lines):
        size += min(len(line) + 1, _LONGEST_LINE)
        if size > room * _LONGEST_TOKEN:
            return lines[: number + 1]
    return lines


def clipped(line: str, limit: int = _LONGEST_LINE) -> str:
    if len(line) <= limit:
        return line
    return f"{line[:limit]}… [{len(line) - limit:,} more characters: {advice('mode=raw')}]"


def fenced_block(title: str, lines: Sequence[str], rest: Callable[[int], str]) -> Block:
    """A titled code block. If it is cut, `rest` gets the number of lines kept and returns the closing note."""
    body = fenced("\n".join(lines))
    fence = body.partition("\n")[0]

    def close_fence(kept: int) -> str:
        # The first two lines of the block are the title and the opening fence.
        return f"{fence}\n{rest(kept - 2)}" if kept > 1 else rest(0)

    return Block((f"{title}\n{body}",), rest=close_fence)


def _cut_note(mode: str, first: int, last: int) -> Callable[[int], str]:
    return lambda kept: f"[cut; the rest: mode={mode} startLine={first + kept} endLine={last}]"


def excerpt(file: OpenFile, title: str, first: int, last: int) -> Block:
    lines = enough_to_fill(file.source.lines[first - 1 : last], file.room)
    # Long lines are clipped to the budget, or else a small budget could never get past one.
    limit = min(_LONGEST_LINE, file.room)
    whole = all(len(line) <= limit for line in lines) or file.fits("\n".join([title, "```", *lines, "```"]))
    shown = lines if whole else [clipped(line, limit) for line in lines]
    if file.request.is_numbered:
        shown = numbered(shown, first).split("\n")
    return fenced_block(title, shown, _cut_note("range", first, last))


def line_range(file: OpenFile) -> Reading:
    first, last = file.span
    if not file.source.lines:
        return Reading("range", [Block((file.title("empty"),))])
    return Reading("range", [excerpt(file, file.title(f"lines {first}-{last}"), first, last)])


def _requested_spans(file: OpenFile) -> tuple[list[tuple[int, int]], list[Block]]:
    """The line ranges that the request names, and the notes on its symbols."""
    if not file.request.symbols:
        return [file.span], []
    definitions, notes = file.selected
    return [(definition.start, definition.end) for definition in definitions], notes


def anchored_lines(file: OpenFile) -> Reading:
    spans, notes = _requested_spans(file)
    blocks = [Block((file.title("anchored"),), priority=2), *notes]
    for first, last in spans:
        lines = enough_to_fill(file.source.lines[first - 1 : last], file.room)
        limit = min(_LONGEST_LINE, file.room)
        rows = [f"{anchor(number, line)}|{clipped(line, limit)}" for number, line in enumerate(lines, first)]
        blocks += [Block(("\n".join(rows),), rest=_cut_note("anchored", first, last))] if rows else []
    return Reading("anchored", blocks)


def _with_line_ends(file: OpenFile, first: int, last: int) -> str:
    """The masked text of these lines, each with the line ending that it has on disk."""
    original = file.source.data.decode(file.source.encoding, "replace")
    ends = [*re.findall("\r?\n" if "\n" in original else "\r", original), ""]
    lines = enough_to_fill(file.source.lines[first - 1 : last], file.room)
    return "".join(line + end for line, end in zip(lines, ends[first - 1 :], strict=False))


def raw(file: OpenFile) -> Reading:
    """The masked text with no title or fence. Only a cut adds a note."""
    spans, notes = _requested_spans(file)
    blocks = list(notes)
    for first, last in spans:
        text = _with_line_ends(file, first, last)[: file.room * _LONGEST_TOKEN + 1]
        blocks.append(Block((text,), rest=_raw_cut_note(first, last)))
    return Reading("raw", blocks)


def _raw_cut_note(first: int, last: int) -> Callable[[int], str]:
    note = _cut_note("raw", first, last)
    return lambda kept: note(kept) if kept else f"[cut inside line {first}; raise maxTokens]"
