"""Laying out results as a reply: grouped by file, and within a file by the enclosing definition."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from cadre.base.model import Definition, Kind
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted
from cadre.workspace.workspace import Workspace

_MOST_LINE_NUMBERS = 30
_MOST_FOLDERS = 5
_NAMED_FILES = 3
_SECTIONS = (Kind.HEADING, Kind.ADR)


class Line(NamedTuple):
    number: int
    text: str
    symbol: str = ""
    """The qualified name of the definition that holds the line, or that begins on it."""
    kind: str = ""
    """The kind of `symbol` if its definition begins on this line, and otherwise empty."""
    scope: str = ""
    """The name under which a reply lists the line, as in "in Ledger"."""


def line_with_scope(owner: Definition | None, number: int, text: str) -> Line:
    if owner is None:
        return Line(number, text)
    opens = owner.line == number
    # A section is named by its own heading alone: the chain of headings above it is long and says little.
    inner, outer = (owner.name, "") if owner.kind in _SECTIONS else (owner.qualified, owner.parent)
    return Line(number, text, owner.qualified, owner.kind if opens else "", outer if opens else inner)


class FileHits(NamedTuple):
    path: str
    lines: Sequence[Line]
    """The best line comes first."""
    reasons: Sequence[str]
    matches: int = 0
    """How many lines match; 0 for a file that was found by its words."""


class _Shown(NamedTuple):
    hits: FileHits
    sizes: Mapping[str, tuple[int, int]]
    """For each rendering, how many lines it quotes, and how many more it lists by number only."""


def _quoted_lines(hits: FileHits, quoted: int) -> list[Line]:
    """The best `quoted` lines in file order, except that the best match goes first if it is a definition."""
    lines = hits.lines[:quoted]
    lead = [line for line in lines[:1] if line.kind and hits.matches]
    return lead + sorted(lines[len(lead) :])


def _rendering(label: str, hits: FileHits, quoted: int, numbered: int) -> str:
    numbers = ",".join(str(line.number) for line in sorted(hits.lines[quoted : quoted + numbered]))
    omitted = max(hits.matches, len(hits.lines)) - quoted - numbered
    if not quoted:
        return f"{label}:{numbers}" + (f" [+{omitted:,}]" if omitted else "")
    rows, scope, open_definition = [label], "", ""
    for line in _quoted_lines(hits, quoted):
        if open_definition and line.symbol == open_definition and not line.kind:
            rows.append(f"{'  ' if scope else ' '}{line.number}: {line.text}")
            continue
        if line.scope and line.scope != scope:
            rows.append(f" in {line.scope}")
        scope, open_definition = line.scope, line.symbol if line.kind else ""
        rows.append(f"{' ' if scope else ''}{line.number}: {line.text}")
    if numbered:
        rows.append(f" [also {numbers} and {omitted:,} more]" if omitted else f" [also {numbers}]")
    elif omitted:
        rows.append(f" [{omitted:,} more]")
    return "\n".join(rows)


def file_block(workspace: Workspace, hits: FileHits, most_quoted: int, priority: float = 0) -> Block:
    """One file's hits, in renderings that quote ever fewer lines. With `most_quoted` 0 it has only line numbers."""
    total, label = len(hits.lines), workspace.label(hits.path)
    quotas = [min(step, most_quoted, total) for step in (most_quoted, 300, 100, 30, 10, 3, 1, 0)]
    sizes = [(quoted, min(total - quoted, _MOST_LINE_NUMBERS)) for quoted in quotas] + [(0, 1)]
    by_text = {_rendering(label, hits, *size): size for size in dict.fromkeys(sizes)}
    return Block(tuple(by_text), priority, reserved=most_quoted > 0, item=_Shown(hits, by_text))


def note(text: str, priority: float = -1) -> Block:
    return Block((text,), priority, reserved=True)


def _folder_counts(files: Collection[str]) -> str:
    """The folders that hold most of these files, with counts, at the first depth that tells the files apart."""
    folders = [path.split("/")[:-1] for path in files]
    depth = 1
    while True:
        counts = Counter("/".join(parts[:depth]) or "." for parts in folders)
        if len(counts) > 2 or all(len(parts) <= depth for parts in folders):
            break
        depth += 1
    listed = [f"{paths.shown(folder)}/ {number:,}" for folder, number in counts.most_common(_MOST_FOLDERS)]
    return ", ".join(listed + (["…"] if len(counts) > _MOST_FOLDERS else []))


def more_files_note(files: Collection[str]) -> list[Block]:
    """A note on the matching files that are not listed, or no block if there are none."""
    if not files:
        return []
    more = counted(len(files), "more file")
    if len(files) <= _NAMED_FILES:
        full = f"[{more}: {', '.join(map(paths.shown, files))}]"
    else:
        hint = advice("narrow with cwd, intent or a longer query, or raise maxFiles")
        full = f"[{more} ({_folder_counts(files)}); {hint}]"
    return [Block((full, advice(f"[{more}; raise maxFiles]")), -1, reserved=True)]


def _data_of_shown(selection: Selection) -> dict[str, Any]:
    results: list[dict[str, Any]] = []
    files = []
    for block, text in selection.shown:
        if not isinstance(block.item, _Shown):
            continue
        path, lines, reasons, matches = block.item.hits
        quoted, numbered = block.item.sizes[text]
        files.append({"path": path, "matches": matches, "reasons": reasons})
        shown = _quoted_lines(block.item.hits, quoted) + sorted(lines[quoted : quoted + numbered])
        results += [
            {"path": path, "line": line.number, "symbol": line.symbol or None, "kind": line.kind or None}
            | {"text": line.text if position < quoted else None, "reasons": reasons}
            for position, line in enumerate(shown)
        ]
    return {"results": results, "files": files}


def reply(blocks: Sequence[Block], matches: int = 0, files: int = 0, baseline: int = 0) -> Reply:
    """A search's reply. `matches` and `files` are the true totals, however few of them the blocks show."""
    totals = {"total_matches": matches, "total_files": files}
    return Reply(blocks, totals, baseline=baseline, data_of_shown=_data_of_shown)
