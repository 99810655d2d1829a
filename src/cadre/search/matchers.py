"""Finding the lines that hold a literal text, or that match a regular expression."""

import re
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple, Protocol

from cadre.errors import UsageError
from cadre.git.grep import grep
from cadre.search.texts import Text

REGEX_SECONDS = 10.0
_SHARD_BYTES = 1 << 20
_SHARDS_PER_RUN = 64
_WIDTH = 160
_LEAD = 50
_UNUSUAL = re.compile(r"\(\?(?![:=!]|<[=!])|\(\*|\\[^\WbBdDsSwW]|\[[:.=]")
"""Flags, verbs, escapes that take an argument, and POSIX classes."""
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\\.|[^]\\])*\]")
_COUNT = re.compile(r"\{[\d,\s]*\}")
_GROUP = re.compile(r"\([^()]*\)")
_REPEATED = re.compile(r"\w?[?*+]+")


class Hit(NamedTuple):
    line: int
    text: str
    """The line without its indent; of a long one, the part around the match."""


class Tally(NamedTuple):
    lines: int = 0
    exact: bool = False
    """In the query's own case."""
    whole: bool = False
    """Not only inside longer words."""

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.lines + other.lines, self.exact or other.exact, self.whole or other.whole)


class Matcher(Protocol):
    def promising(self, text: str) -> bool:
        """False if the text cannot match, masked or not."""

    def tallies(self, texts: Iterable[Text]) -> Iterator[tuple[str, Tally]]:
        """A path may come more than once."""

    def hits(self, texts: Iterable[Text]) -> Iterator[tuple[str, Hit]]: ...


def snippet(line: str, at: int = 0) -> str:
    if len(text := line.strip()) <= _WIDTH:
        return text
    start = max(at - _LEAD, 0)
    before, after = bool(line[:start].strip()), bool(line[start + _WIDTH :].strip())
    return "…" * before + line[start : start + _WIDTH].strip() + "…" * after


def _hit(number: int, line: bytes, offset: int) -> Hit:
    return Hit(number, snippet(line.decode(errors="replace"), len(line[:offset].decode(errors="ignore"))))


class Literal:
    def __init__(self, query: str, fold_case: bool) -> None:
        self._query = query
        self._fold_case = fold_case and query.lower() != query.upper()
        self._exact = query.encode()
        self._needle = self._folded(self._exact)
        escaped = re.escape(self._needle)
        # Taking the rest of the line makes one match for each line.
        self._to_line_end = re.compile(escaped + rb"[^\n]*" * (not query.endswith("\n")))
        before = rb"(?<!\w" + escaped + b")" if re.match(rb"\w", self._needle) else b""
        self._whole = re.compile(escaped + before + rb"(?!\w)" * bool(re.search(rb"\w\Z", self._needle)))

    def _folded(self, data: bytes) -> bytes:
        if not self._fold_case:
            return data
        return data.lower() if self._query.isascii() else data.decode().lower().encode()

    def promising(self, text: str) -> bool:
        return self._query.lower() in text.lower() if self._fold_case else self._query in text

    def tallies(self, texts: Iterable[Text]) -> Iterator[tuple[str, Tally]]:
        counted = ("", 0)
        for path, data, first_line in texts:
            folded = self._folded(data)
            if (first := folded.find(self._needle)) >= 0:
                # A very long line comes in several pieces, and counts once.
                again = counted == (path, first_line) and folded.find(b"\n", 0, first) < 0
                counted = (path, first_line + folded.count(b"\n", 0, folded.rfind(self._needle)))
                lines = len(self._to_line_end.findall(folded, first)) - again
                yield path, Tally(lines, self._exact in data, bool(self._whole.search(folded, first)))

    def hits(self, texts: Iterable[Text]) -> Iterator[tuple[str, Hit]]:
        for path, data, first_line in texts:
            folded, lines = self._folded(data), data.split(b"\n")
            position = done = 0
            for match in self._to_line_end.finditer(folded):
                position += folded.count(b"\n", done, match.start())
                done = match.start()
                yield (
                    path,
                    _hit(first_line + position, lines[position], done - folded.rfind(b"\n", 0, done) - 1),
                )


def _batches(texts: Iterable[Text]) -> Iterator[list[list[Text]]]:
    """git is fastest on a few files of middling size, so texts are joined into shards."""
    shards: list[list[Text]] = [[]]
    size = 0
    for text in texts:
        if size > _SHARD_BYTES:
            if len(shards) == _SHARDS_PER_RUN:
                yield shards
                shards = []
            shards.append([])
            size = 0
        if text.data:
            shards[-1].append(text if text.data.endswith(b"\n") else text._replace(data=text.data + b"\n"))
            size += len(text.data)
    yield shards


def required_words(pattern: str) -> list[str]:
    """Every match holds one of these. If the pattern is too unusual to tell, that is the empty word."""
    if _UNUSUAL.search(pattern):
        return [""]
    plain, groups = _COUNT.sub("?", _ESCAPE_OR_CLASS.sub(".", pattern)), 1
    while groups:
        plain, groups = _GROUP.subn(".", plain)
    choices = _REPEATED.sub(".", plain).split("|")
    return [max(re.findall(r"\w+", choice), key=len, default="") for choice in choices]


class Pattern:
    """A Perl-compatible regular expression, tried on each line."""

    def __init__(self, query: str) -> None:
        if "\n" in query or "\0" in query:
            raise UsageError(
                "A regular expression is one line, and matches one line at a time. Join choices with |."
            )
        self._query = query
        self._words = required_words(query)
        self._seconds = REGEX_SECONDS

    def promising(self, text: str) -> bool:
        return any(word in text for word in self._words)

    def _matches(self, texts: Iterable[Text]) -> Iterator[tuple[str, int, int, bytes]]:
        words = [word.encode() for word in self._words]
        for shards in _batches(text for text in texts if any(word in text.data for word in words)):
            joined = [b"".join(text.data for text in shard) for shard in shards]
            started = time.monotonic()
            try:
                found = sorted(grep(self._query, joined, self._seconds))
            except TimeoutError as error:
                raise UsageError(
                    f"That regular expression ran for over {REGEX_SECONDS:g} s. Simplify it, or narrow cwd."
                ) from error
            self._seconds -= time.monotonic() - started
            starts = {
                shard: list(accumulate((text.data.count(b"\n") for text in shards[shard]), initial=1))
                for shard in {match[0] for match in found}
            }
            for shard, number, offset, line in found:
                position = bisect_right(starts[shard], number) - 1
                text = shards[shard][position]
                yield text.path, text.first_line + number - starts[shard][position], offset, line

    def tallies(self, texts: Iterable[Text]) -> Iterator[tuple[str, Tally]]:
        lines = Counter(path for (path, _), _ in groupby(self._matches(texts), lambda match: match[:2]))
        return ((path, Tally(count, True, True)) for path, count in lines.items())

    def hits(self, texts: Iterable[Text]) -> Iterator[tuple[str, Hit]]:
        return ((path, _hit(number, line, offset)) for path, number, offset, line in self._matches(texts))
