"""From chosen lines to the excerpts that a briefing shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from cadre.base.errors import CadreError
from cadre.base.model import Definition, Kind
from cadre.base.reply import Block, Chosen
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.drift.docs.stale import stale_mentions
from cadre.govern.packing import CONTAINERS, HEADING_TOKENS, Span
from cadre.weave.briefing import Excerpt
from cadre.workspace.workspace import Workspace

_MAY_SHRINK = 2
_LONG_DEFINITION = 100
_SMALL_GAP_CHARACTERS = 70


class Excerpts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._definitions = cache(workspace.view.definitions)
        self._stale = cache(lambda path: stale_mentions(workspace, [path]))

    def label(self, path: str, start: int = 0, end: int = 0) -> str:
        shown = paths.shown(path)
        return f"{shown}{f':{start}-{end}' if start else ''}{self._workspace.label(path).removeprefix(shown)}"

    def around(self, path: str, line: int) -> list[Definition]:
        """The definitions that hold a line, the innermost last."""
        return [found for found in self._definitions(path) if found.start <= line <= found.end]

    def location(self, path: str, start: int, end: int) -> str:
        """Where to look in a file that is not shown."""
        for found in self.around(path, start)[-1:]:
            lines = (found.start, found.end) if found.end - found.start < _LONG_DEFINITION else (start, end)
            return f"{self.label(path, *lines)} {_title(found)}"
        return self.label(path, start, end)

    def _lines(self, path: str) -> Sequence[str]:
        try:
            return self._workspace.source(path).lines
        except CadreError as error:
            self._workspace.warn(str(error))
            return ()

    def blocks(self, spans: Iterable[Span], priority: float) -> Iterator[Block]:
        """A block for the lines of each span that no earlier one has."""
        offered: dict[str, set[int]] = defaultdict(set)
        for position, (path, start, end) in enumerate(spans):
            lines, seen = self._lines(path), offered[path]
            for is_old, run in groupby(range(start, min(end, len(lines)) + 1), seen.__contains__):
                numbers = list(run)
                part = lines[numbers[0] - 1 : numbers[-1]]
                if is_old or not any(part):
                    continue
                # Next to a better span it needs no heading of its own.
                joins = numbers[0] - 1 in seen or numbers[-1] + 1 in seen
                lengths = [len(part), *(len(part) // share for share in (2, 4, 8) if position < _MAY_SHRINK)]
                yield Block(
                    tuple("\n".join(part[:length]) for length in lengths if length),
                    priority,
                    item=Span(path, numbers[0], numbers[-1]),
                    overhead=0 if joins else HEADING_TOKENS - 8 + len(path) // 4,
                )
            seen.update(range(start, min(end, len(lines)) + 1))

    def merged(self, chosen: Iterable[Chosen]) -> list[Span]:
        """A gap that costs less than a heading is shown too."""
        spans: list[Span] = []
        for span in sorted(
            each.block.item._replace(end=each.block.item.start + each.text.count("\n")) for each in chosen
        ):
            last = spans[-1] if spans and spans[-1].path == span.path else None
            gap = self._lines(span.path)[last.end : span.start - 1] if last else ()
            if last and sum(len(line.strip()) + 4 for line in gap) <= _SMALL_GAP_CHARACTERS:
                spans[-1] = last._replace(end=span.end)
            else:
                spans.append(span)
        return spans

    def excerpt(self, span: Span) -> Excerpt:
        path, start, end = span
        lines = self._lines(path)
        while end > start and not lines[end - 1].strip():
            end -= 1
        while start < end and not lines[start - 1].strip():
            start += 1
        info = self._workspace.view.files.get(path)
        flags = [
            f"Stale, line {found.line}: {found.note}"
            for found in self._stale(path)
            if start <= found.line <= end
        ]
        text = "\n".join(lines[start - 1 : end])
        return Excerpt(
            self.label(path, start, end),
            self._cuts(path, start, end),
            info.language if info else "",
            text,
            flags,
        )

    def _cuts(self, path: str, start: int, end: int) -> str:
        """Which definitions the excerpt shows only a part of, with the lines that hold the whole."""
        opened = next((found for found in reversed(self.around(path, start)) if found.start < start), None)
        unclosed = next((found for found in reversed(self.around(path, end)) if found.end > end), None)
        parts = []
        if opened:
            whole = "" if opened.kind in CONTAINERS else f" ({opened.start}-{opened.end})"
            parts.append(f"{'in' if opened.end >= end else 'from'} {_title(opened)}{whole}")
        if unclosed and unclosed.start >= start:
            parts.append(f"{_title(unclosed)} ends at {unclosed.end}")
        return "; ".join(parts)


def _title(definition: Definition) -> str:
    return one_line(definition.name if definition.kind == Kind.HEADING else definition.qualified, 80)
