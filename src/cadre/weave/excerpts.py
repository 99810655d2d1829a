"""Turns the chosen lines into the excerpts that a briefing shows: one for each file, with numbered lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from cadre.base.errors import CadreError
from cadre.base.model import Definition
from cadre.base.reply import Block, Chosen
from cadre.base.text import paths
from cadre.base.text.quoting import numbered
from cadre.drift.docs.stale import stale_mentions
from cadre.govern.answers.outline import short_name
from cadre.govern.packing import CONTAINERS, Span
from cadre.graph.checkout import Checkout
from cadre.weave.layout import Excerpt

_SHRINKABLE_SPANS = 2
_SMALL_GAP_CHARACTERS = 70
_HEADING_TOKENS = 14
_GAP_TOKENS = 8
_MOST_PARTIAL = 4


class Excerpts:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        # While files are still to be indexed, a name that seems to be gone may be in one of them.
        is_complete = not checkout.index.marker().pending
        self._stale = cache(lambda path: stale_mentions(checkout, [path]) if is_complete else [])
        self._lines = cache(self._read)

    def label(self, path: str, ranges: Iterable[tuple[int, int]] = ()) -> str:
        shown, lines = paths.shown(path), ",".join(f"{start}-{end}" for start, end in ranges if start)
        mark = self._checkout.label(path).removeprefix(shown)
        return f"{shown}:{lines}{mark}" if lines else shown + mark

    def _around(self, path: str, line: int) -> Sequence[Definition]:
        return self._checkout.graph.file(path).around(line)

    def location(self, path: str, start: int, end: int) -> str:
        """Say where to look in a file whose code is not shown."""
        for definition in self._around(path, start)[:1]:
            lines = (start, end) if definition.kind in CONTAINERS else (definition.start, definition.end)
            return f"{self.label(path, [lines])} {short_name(definition)}"
        return self.label(path, [(start, end)])

    def _read(self, path: str) -> Sequence[str]:
        try:
            return self._checkout.source(path).lines
        except CadreError as error:
            self._checkout.warn(str(error))
            return ()

    def blocks(self, spans: Iterable[Span], priority: float) -> Iterator[Block]:
        """Yield a block for each run of a span's lines that no earlier span has offered."""
        offered: dict[str, set[int]] = defaultdict(set)
        for position, (path, start, end) in enumerate(spans):
            lines, seen = self._lines(path), offered[path]
            for is_old, run in groupby(range(start, min(end, len(lines)) + 1), seen.__contains__):
                numbers = list(run)
                part = lines[numbers[0] - 1 : numbers[-1]]
                if is_old or not any(part):
                    continue
                overhead = _GAP_TOKENS if seen else _HEADING_TOKENS + len(path) // 4
                if numbers[0] - 1 in seen or numbers[-1] + 1 in seen:
                    overhead = 0
                divisors = (1, 2, 4, 8) if position < _SHRINKABLE_SPANS else (1,)
                lengths = [len(part) // divisor for divisor in divisors]
                texts = tuple(numbered(part[:length], numbers[0]) for length in lengths if length)
                yield Block(texts, priority, item=Span(path, numbers[0], numbers[-1]), overhead=overhead)
            seen.update(range(start, min(end, len(lines)) + 1))

    def merged(self, chosen: Iterable[Chosen]) -> dict[str, list[tuple[int, int]]]:
        """Return the line ranges to show of each file. A gap is filled if marking it would cost more."""
        by_path: dict[str, list[tuple[int, int]]] = {}
        spans = [block.item._replace(end=block.item.start + text.count("\n")) for block, text in chosen]
        for path, start, end in sorted(spans):
            ranges, lines = by_path.setdefault(path, []), self._lines(path)
            while end > start and not lines[end - 1].strip():
                end -= 1
            while start < end and not lines[start - 1].strip():
                start += 1
            if ranges:
                gap = lines[ranges[-1][1] : start - 1]
                if sum(len(line.strip()) + 4 for line in gap) <= _SMALL_GAP_CHARACTERS:
                    start = ranges.pop()[0]
            ranges.append((start, end))
        return by_path

    def excerpt(self, path: str, ranges: Sequence[tuple[int, int]], footnotes: Sequence[str]) -> Excerpt:
        lines, info = self._lines(path), self._checkout.view.files.get(path)
        stale = (
            f"Stale, line {mention.line}: {mention.note}"
            for mention in self._stale(path)
            if any(start <= mention.line <= end for start, end in ranges)
        )
        return Excerpt(
            self.label(path, ranges),
            self._partial_definitions(path, ranges),
            info.language if info else "",
            "\n…\n".join(numbered(lines[start - 1 : end], start) for start, end in ranges),
            [*stale, *footnotes],
        )

    def _partial_definitions(self, path: str, ranges: Sequence[tuple[int, int]]) -> str:
        """Name the definitions of which the excerpt shows only a part, with the full range of each."""
        names = []
        for start, end in ranges:
            around = (*self._around(path, start), *self._around(path, end))
            cut = [definition for definition in around if definition.line < start or definition.end > end]
            inner = [definition for definition in cut if definition.kind not in CONTAINERS]
            with_ranges = [f"{short_name(member)} ({member.start}-{member.end})" for member in inner]
            names += with_ranges or [short_name(container) for container in cut[:1]]
        names = list(dict.fromkeys(names))
        more = ", …" if len(names) > _MOST_PARTIAL else ""
        return f"in {', '.join(names[:_MOST_PARTIAL])}{more}" if names else ""
