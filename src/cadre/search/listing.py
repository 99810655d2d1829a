"""Results as a reply: grouped by file, and inside it by the enclosing definition."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from cadre.reply import Block, Reply, Selection
from cadre.text import paths
from cadre.text.quoting import counted
from cadre.workspace.workspace import Workspace

_MOST_NUMBERS = 30
_FOLDERS = 5


class Line(NamedTuple):
    number: int
    text: str
    symbol: str = ""
    """The definition around the line, or the one that it opens."""
    kind: str = ""
    """Set if the line opens `symbol`."""


class Finding(NamedTuple):
    path: str
    lines: Sequence[Line]
    """The best first."""
    reasons: Sequence[str]
    matches: int = 0
    """How many lines match; 0 for a file that was found by its words."""


class _Shown(NamedTuple):
    finding: Finding
    by_text: Mapping[str, tuple[int, int]]
    """For each rendering, how many lines it quotes and how many more it only numbers."""


def _in_order(lines: Sequence[Line]) -> list[Line]:
    """The best line leads if it is a definition."""
    lead = [line for line in lines[:1] if line.kind]
    return lead + sorted(lines[len(lead) :])


def _rendering(label: str, finding: Finding, quoted: int, numbered: int) -> str:
    numbers = ",".join(str(line.number) for line in sorted(finding.lines[quoted : quoted + numbered]))
    unnamed = max(finding.matches, len(finding.lines)) - quoted - numbered
    if not quoted:
        return f"{label}:{numbers}" + f" [+{unnamed:,}]" * (unnamed > 0)
    rows, symbol = [label], ""
    for line in _in_order(finding.lines[:quoted]):
        around = line.symbol.rpartition(".")[0] if line.kind and " " not in line.symbol else line.symbol
        inside = bool(around) and not (line.kind and around == line.symbol)
        if inside and around != symbol:
            rows.append(f" in {around}")
        rows.append(f"{' ' * (1 + inside)}{line.number}: {line.text}")
        symbol = line.symbol if line.kind else around
    if numbered or unnamed > 0:
        rest = (
            f"also {numbers}" + f" and {unnamed:,} more" * (unnamed > 0) if numbered else f"{unnamed:,} more"
        )
        rows.append(f" [{rest}]")
    return "\n".join(rows)


def file_block(workspace: Workspace, finding: Finding, most_quoted: int, priority: float = 0) -> Block:
    """With `most_quoted` 0 it gives only line numbers."""
    total, label = len(finding.lines), workspace.label(finding.path)
    steps = [most_quoted, *(step for step in (300, 100, 30, 10, 3, 1, 0) if step < most_quoted)]
    sizes = [(min(step, total), min(total - min(step, total), _MOST_NUMBERS)) for step in steps] + [(0, 1)]
    by_text = {_rendering(label, finding, *size): size for size in dict.fromkeys(sizes)}
    return Block(tuple(by_text), priority, reserved=most_quoted > 0, item=_Shown(finding, by_text))


def note(text: str, priority: float = -1) -> Block:
    return Block((text,), priority, reserved=True)


def spread(rest: Collection[str]) -> str:
    """Where most of these files are, by the first folders that tell them apart."""
    folders = [path.split("/")[:-1] for path in rest]
    depth = 1
    while True:
        counts = Counter("/".join(parts[:depth]) or "." for parts in folders)
        if len(counts) > 2 or all(len(parts) <= depth for parts in folders):
            break
        depth += 1
    listed = [f"{paths.shown(folder)}/ {number:,}" for folder, number in counts.most_common(_FOLDERS)]
    return ", ".join(listed + ["…"] * (len(counts) > _FOLDERS))


def remainder(rest: Collection[str]) -> Block:
    more = counted(len(rest), "more file")
    advice = "narrow with cwd, intent or a longer query, or raise maxFiles"
    return Block((f"[{more} ({spread(rest)}); {advice}]", f"[{more}; raise maxFiles]"), -1, reserved=True)


def _data(selection: Selection) -> dict[str, Any]:
    results: list[dict[str, Any]] = []
    files = []
    for block, text in selection.shown:
        if not isinstance(block.item, _Shown):
            continue
        path, lines, reasons, matches = block.item.finding
        quoted, numbered = block.item.by_text[text]
        files.append({"path": path, "matches": matches, "reasons": reasons})
        results += [
            {"path": path, "line": line.number, "symbol": line.symbol or None, "kind": line.kind or None}
            | {"text": line.text if position < quoted else None, "reasons": reasons}
            for position, line in enumerate(
                _in_order(lines[:quoted]) + sorted(lines[quoted : quoted + numbered])
            )
        ]
    return {"results": results, "files": files}


def reply(blocks: Sequence[Block], matches: int, files: int, baseline: int = 0) -> Reply:
    """`matches` and `files` are the true totals, whatever is shown."""
    totals = {"total_matches": matches, "total_files": files}
    return Reply(blocks, lambda selection: _data(selection) | totals, "raise maxTokens", baseline=baseline)
