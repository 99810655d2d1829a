"""From chosen lines to the excerpts that a briefing shows: one for each file, with numbered lines."""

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
from cadre.govern.answers.outline import title
from cadre.govern.packing import CONTAINERS, Span
from cadre.graph.checkout import Checkout
from cadre.weave.layout import Excerpt

_MAY_SHRINK = 2
_SMALL_GAP_CHARACTERS = 70
_HEADING_TOKENS = 14
_GAP_TOKENS = 8
_MOST_CUTS = 4


class Excerpts:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        # A name that seems to be gone may be in a file that is pending.
        is_whole = not checkout.index.marker().pending
        self._stale = cache(lambda path: stale_mentions(checkout, [path]) if is_whole else [])
        self._lines = cache(self._read)

    def label(self, path: str, ranges: Iterable[tuple[int, int]] = ()) -> str:
        shown, lines = paths.shown(path), ",".join(f"{start}-{end}" for start, end in ranges if start)
        return f"{shown}{f':{lines}' if lines else ''}{self._checkout.label(path).removeprefix(shown)}"

    def _around(self, path: str, line: int) -> Sequence[Definition]:
        return self._checkout.graph.file(path).around(line)

    def location(self, path: str, start: int, end: int) -> str:
        """Where to look in a file that is not shown."""
        for found in self._around(path, start)[:1]:
            lines = (start, end) if found.kind in CONTAINERS else (found.start, found.end)
            return f"{self.label(path, [lines])} {title(found)}"
        return self.label(path, [(start, end)])

    def _read(self, path: str) -> Sequence[str]:
        try:
            return self._checkout.source(path).lines
        except CadreError as error:
            self._checkout.warn(str(error))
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
                joins = numbers[0] - 1 in seen or numbers[-1] + 1 in seen
                lengths = [len(part), *(len(part) // share for share in (2, 4, 8) if position < _MAY_SHRINK)]
                yield Block(
                    tuple(numbered(part[:length], numbers[0]) for length in lengths if length),
                    priority,
                    item=Span(path, numbers[0], numbers[-1]),
                    overhead=0 if joins else _GAP_TOKENS if seen else _HEADING_TOKENS + len(path) // 4,
                )
            seen.update(range(start, min(end, len(lines)) + 1))

    def merged(self, chosen: Iterable[Chosen]) -> dict[str, list[tuple[int, int]]]:
        """The ranges of each file. A gap that costs less than its mark is shown too."""
        found: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for path, start, end in sorted(
            each.block.item._replace(end=each.block.item.start + each.text.count("\n")) for each in chosen
        ):
            ranges, lines = found[path], self._lines(path)
            while end > start and not lines[end - 1].strip():
                end -= 1
            while start < end and not lines[start - 1].strip():
                start += 1
            if (
                ranges
                and sum(len(line.strip()) + 4 for line in lines[ranges[-1][1] : start - 1])
                <= _SMALL_GAP_CHARACTERS
            ):
                start = ranges.pop()[0]
            ranges.append((start, end))
        return dict(found)

    def excerpt(self, path: str, ranges: Sequence[tuple[int, int]], after: Sequence[str]) -> Excerpt:
        lines, info = self._lines(path), self._checkout.view.files.get(path)
        stale = (
            each for each in self._stale(path) if any(start <= each.line <= end for start, end in ranges)
        )
        return Excerpt(
            self.label(path, ranges),
            self._cuts(path, ranges),
            info.language if info else "",
            "\n…\n".join(numbered(lines[start - 1 : end], start) for start, end in ranges),
            [*(f"Stale, line {each.line}: {each.note}" for each in stale), *after],
        )

    def _cuts(self, path: str, ranges: Sequence[tuple[int, int]]) -> str:
        """The definitions of which the excerpt shows only a part, with the lines that hold the whole."""
        found: dict[str, None] = {}
        for start, end in ranges:
            cut = [
                each
                for line in (start, end)
                for each in self._around(path, line)
                if each.line < start or each.end > end
            ]
            for each in [each for each in cut if each.kind not in CONTAINERS] or cut[:1]:
                found[title(each) + ("" if each.kind in CONTAINERS else f" ({each.start}-{each.end})")] = None
        more = ", …" if len(found) > _MOST_CUTS else ""
        return f"in {', '.join(list(found)[:_MOST_CUTS])}{more}" if found else ""
