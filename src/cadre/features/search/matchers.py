"""Finding the lines that hold a literal text, or that match a regular expression."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cadre.features.search.texts import Text

_SNIPPET_WIDTH = 160
_WIDTH_BEFORE_MATCH = 50


class Hit(NamedTuple):
    line: int
    text: str
    """The line without its indent. A long line is cut down to the part around the match."""


class Tally(NamedTuple):
    """How many lines of a file match, and how well."""

    lines: int = 0
    exact: bool = False
    """Whether some match has the same letter case as the query."""
    whole: bool = False
    """Whether some match is a whole word, and not part of a longer one."""

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.lines + other.lines, self.exact or other.exact, self.whole or other.whole)


def snippet(line: str, at: int = 0) -> str:
    if len(text := line.strip()) <= _SNIPPET_WIDTH:
        return text
    start = max(at - _WIDTH_BEFORE_MATCH, 0)
    end = start + _SNIPPET_WIDTH
    return (
        ("…" if line[:start].strip() else "") + line[start:end].strip() + ("…" if line[end:].strip() else "")
    )


class LiteralMatcher:
    def __init__(self, query: str, fold_case: bool) -> None:
        self._query = query
        self._fold_case = fold_case and query.lower() != query.upper()
        self._exact = query.encode()
        self._needle = self._folded(self._exact)
        escaped = re.escape(self._needle)
        # Consuming the rest of the line gives at most one match for each line.
        self._to_line_end = re.compile(escaped if query.endswith("\n") else escaped + rb"[^\n]*")
        before = rb"(?<!\w" + escaped + b")" if re.match(rb"\w", self._needle) else b""
        after = rb"(?!\w)" if re.search(rb"\w\Z", self._needle) else b""
        self._whole = re.compile(escaped + before + after)

    def _folded(self, data: bytes) -> bytes:
        if not self._fold_case:
            return data
        return data.lower() if self._query.isascii() else data.decode().lower().encode()

    def may_match(self, text: str) -> bool:
        """False if the text cannot match, whether it is masked or not."""
        return self._query.lower() in text.lower() if self._fold_case else self._query in text

    def tallies(self, texts: Iterable[Text]) -> Iterator[tuple[str, Tally]]:
        """A tally for each text that matches. A large file comes in pieces, so its path may be repeated."""
        last_counted = ("", 0)
        for path, data, first_line in texts:
            folded = self._folded(data)
            if (first := folded.find(self._needle)) >= 0:
                # A very long line comes in several pieces, and counts once.
                is_repeat = last_counted == (path, first_line) and folded.find(b"\n", 0, first) < 0
                last_counted = (path, first_line + folded.count(b"\n", 0, folded.rfind(self._needle)))
                lines = len(self._to_line_end.findall(folded, first)) - is_repeat
                yield path, Tally(lines, self._exact in data, bool(self._whole.search(folded, first)))

    def hits(self, texts: Iterable[Text]) -> Iterator[tuple[str, Hit]]:
        for path, data, first_line in texts:
            folded, lines = self._folded(data), data.split(b"\n")
            index = offset = 0
            for match in self._to_line_end.finditer(folded):
                index += folded.count(b"\n", offset, match.start())
                offset = match.start()
                line, byte_column = lines[index], offset - folded.rfind(b"\n", 0, offset) - 1
                column = len(line[:byte_column].decode(errors="ignore"))
                yield path, Hit(first_line + index, snippet(line.decode(errors="replace"), column))


class RegexMatcher:
    def __init__(self, query: str) -> None:
        from cadre.base.text.expressions import Expression

        self._expression = Expression(query)

    def may_match(self, text: str) -> bool:
        return self._expression.may_match(text)

    def tallies(self, texts: Iterable[Text]) -> Iterator[tuple[str, Tally]]:
        # A very long line comes in several pieces, and counts once.
        lines = Counter(path for (path, _), _ in groupby((path, hit.line) for path, hit in self.hits(texts)))
        return ((path, Tally(count, True, True)) for path, count in lines.items())

    def hits(self, texts: Iterable[Text]) -> Iterator[tuple[str, Hit]]:
        words = [word.encode() for word in self._expression.words]
        for path, data, number in texts:
            if not any(word in data for word in words):
                continue
            text, start, end = data.decode(errors="replace"), 0, -1
            for offset, match in self._expression.matches(text):
                if (at := offset + match.start()) > end:
                    number += text.count("\n", start, at)
                    start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
                    yield path, Hit(number, snippet(text[start:end], at - start))


Matcher = LiteralMatcher | RegexMatcher
