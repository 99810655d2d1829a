"""The modes that show a file's shape: outline and signatures."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

from cadre.base.model import Definition
from cadre.base.reply import Block
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted
from cadre.features.read.lines import clipped, fenced_block
from cadre.features.read.request import OpenFile, Reading
from cadre.syntax.nesting import outer_positions

_NAMES_PER_ROW = 12
_PREVIEW_LINES = 20
_PREVIEW_WIDTH = 160


class _Node(NamedTuple):
    definition: Definition
    name: str
    """The qualified name, without the part that the indentation already shows."""
    depth: int
    members: int


class OutlineRow(NamedTuple):
    line: int
    text: str


def _nodes(definitions: Sequence[Definition]) -> list[_Node]:
    parent_index = outer_positions(definitions)
    for position, definition in enumerate(definitions):
        # Definitions that share a line are not inside one another.
        while parent_index[position] >= 0 and not _holds(definitions[parent_index[position]], definition):
            parent_index[position] = parent_index[parent_index[position]]
    members = Counter(parent_index)
    nodes: list[_Node] = []
    for position, (definition, outer) in enumerate(zip(definitions, parent_index, strict=True)):
        prefix = f"{definitions[outer].qualified}." if outer >= 0 else ""
        depth = nodes[outer].depth + 1 if outer >= 0 else 0
        nodes.append(_Node(definition, definition.qualified.removeprefix(prefix), depth, members[position]))
    return nodes


def _holds(outer: Definition, inner: Definition) -> bool:
    return inner.parent.startswith(outer.qualified) or outer.line < inner.line


def _line_range(definition: Definition) -> str:
    return f"{definition.line}-{definition.end}" if definition.end > definition.line else str(definition.line)


def _rows(nodes: Sequence[_Node]) -> list[OutlineRow]:
    """Adjacent definitions of one kind share a row, unless they have members or their names hold commas."""

    def row_key(node: _Node) -> object:
        return node if node.members or "," in node.name else (node.depth, node.definition.kind)

    rows = []
    for _, group in groupby(nodes, row_key):
        while row := list(islice(group, _NAMES_PER_ROW)):
            first, indent = row[0].definition, " " * row[0].depth
            names = ", ".join(f"{node.name} {_line_range(node.definition)}" for node in row)
            rows.append(OutlineRow(first.line, f"{indent}{first.kind} {names}"))
    return rows


def outline_rows(definitions: Sequence[Definition]) -> list[OutlineRow]:
    """Every definition by kind, name and lines, with members indented."""
    return _rows(_nodes(definitions))


def _top_level_rows(definitions: Sequence[Definition]) -> list[OutlineRow]:
    top = [node for node in _nodes(definitions) if not node.depth]
    return _rows(
        [node._replace(name=f"{node.name} (+{node.members})") if node.members else node for node in top]
    )


def _signature_rows(definitions: Sequence[Definition]) -> list[OutlineRow]:
    rows = []
    for definition, name, depth, _ in _nodes(definitions):
        signature = " ".join([*definition.decorators, definition.signature or name])
        rows.append(OutlineRow(definition.line, f"{' ' * depth}{_line_range(definition)} {signature}"))
    return rows


def paged_block(title: str, rows: Sequence[OutlineRow], mode: str) -> Block:
    """The rows as one block. If it is cut, a note says at which line to continue."""

    def rest(kept: int) -> str:
        line = rows[min(max(kept - 1, 0), len(rows) - 1)].line
        if line == rows[0].line and (kept > 1 or rows[-1].line == line):
            # Minified code has no later line to go on from.
            return f"[cut; line {line} defines more. Read one with symbol=NAME, or raise maxTokens]"
        return f"[cut; the rest: mode={mode} startLine={line}]"

    return Block(("\n".join([title, *(row.text for row in rows)]),), rest=rest)


def _requested_definitions(file: OpenFile) -> tuple[list[Definition], list[Block]]:
    """The definitions inside the requested lines or symbols, and the notes on those symbols."""
    spans, notes = [file.span], []
    if file.request.symbols:
        spans, notes = [(outer.line, outer.end) for outer in file.selected.definitions], file.selected.notes
    definitions = file.parsed.definitions
    return [
        inner for inner in definitions if any(first <= inner.line <= last for first, last in spans)
    ], notes


def preview(file: OpenFile, why: str) -> Reading:
    first, last = file.span
    lines = file.source.lines[first - 1 : min(last, first - 1 + _PREVIEW_LINES)]
    if not lines:
        return Reading("range", [Block((file.title("empty"),))])

    def rest(kept: int) -> str:
        return f"[the rest: mode=range startLine={first + kept}, or search with cwd=this file]"

    title = file.title(f"{why}; lines {first}-{first + len(lines) - 1}")
    block = fenced_block(title, [clipped(line, _PREVIEW_WIDTH) for line in lines], rest)
    if first + len(lines) <= last:
        block = block._replace(renderings=(f"{block.renderings[0]}\n{advice(rest(len(lines)))}",))
    return Reading("range", [block])


def outline(file: OpenFile, why: str = "") -> Reading:
    """The outline, or only its top level if that alone fits. `why` tells why it replaces another mode."""
    definitions, notes = _requested_definitions(file)
    if not definitions:
        return preview(file, "no definitions")
    block = paged_block(file.title(f"outline{why}"), outline_rows(definitions), "outline")
    if not file.fits(block.renderings[0]) and not file.request.has_lines and not file.request.symbols:
        nested = sum(node.depth > 0 for node in _nodes(definitions))
        what = f"top-level outline{why}; {counted(nested, 'member')} left out"
        what += advice(", which mode=outline symbol=NAME lists")
        top = paged_block(file.title(what), _top_level_rows(definitions), "outline")
        # The top level alone says too little of a file that is mostly one class.
        if nested and len(definitions) - nested > 3 and file.fits(top.renderings[0]):
            block = top
    return Reading("outline", [*notes, block])


def signatures(file: OpenFile, why: str = "") -> Reading:
    definitions, notes = _requested_definitions(file)
    block = paged_block(file.title(f"signatures{why}"), _signature_rows(definitions), "signatures")
    if definitions and (file.fits(block.renderings[0]) or file.request.has_lines):
        return Reading("signatures", [*notes, block])
    why = why or advice(", as the signatures are over budget; mode=signatures startLine=1 pages them")
    return outline(file, why)
