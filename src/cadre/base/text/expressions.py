"""Users' regular expressions: the one dialect of search and edit."""

import math
import re
import time
from collections.abc import Iterator

import regex

from cadre.base.errors import UsageError

SECONDS = 10.0
_MOST_REPEATS = 100_000
_QUOTATION = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
# Flags, verbs, escapes that take an argument, and POSIX classes.
_UNUSUAL = re.compile(r"\(\?(?![:=!]|<[=!])|\(\*|\\[^\WbBdDsSwWnt]|\[[:.=]|\{[^\d,]")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\\.|[^]\\])*\]")
_COUNT = re.compile(r"\{[\d,\s]*\}")
_GROUP = re.compile(r"\([^()]*\)")
_REPEATED = re.compile(r"\w?[?*+]+")
_NEGATED_CLASS_OR_ESCAPE = re.compile(r"(\\[^n])|\[\^\]?(?:\\.|[^]\\])*\]")
_SPANS_LINES = re.compile(r"\n|\\n|\(\?[a-z]*s[a-z]*[:)]|\[\\s\\S\]")


def required_words(pattern: str) -> list[str]:
    """Every match holds one of these. If the pattern is too unusual to tell, that is the empty word."""
    if _UNUSUAL.search(pattern):
        return [""]
    plain, groups = _COUNT.sub("?", _ESCAPE_OR_CLASS.sub(".", pattern)), 1
    while groups:
        plain, groups = _GROUP.subn(".", plain)
    choices = _REPEATED.sub(".", plain).split("|")
    return [max(re.findall(r"\w+", choice), key=len, default="") for choice in choices]


def _compiled(pattern: str) -> "regex.Pattern[str]":
    # The library unrolls counted repeats as it compiles, and no timeout covers that.
    around = math.prod(int(count) or 1 for count in re.findall(r"\)\{(\d{1,12})", pattern))
    if around * max(map(int, re.findall(r"[^)]\{(\d{1,12})", pattern)), default=1) > _MOST_REPEATS:
        raise UsageError("The counted repeats of that regular expression are too large. Use + or *.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise UsageError(
            f"That is not a valid regular expression: {error}. Use plain text instead."
        ) from error


class Expression:
    """It is tried on one line at a time, unless it spells out a line break. All its matching shares one time limit."""

    def __init__(self, pattern: str, seconds: float | None = None) -> None:
        pattern = _QUOTATION.sub(lambda part: part[0] if part[1] is None else re.escape(part[1]), pattern)
        self.compiled = _compiled(pattern)
        self.words = required_words(pattern)
        spelled = _NEGATED_CLASS_OR_ESCAPE.sub(
            lambda part: part[1] if part[1] in (r"\s", r"\S") else ".", pattern
        )
        self._spans_lines = bool(_SPANS_LINES.search(spelled))
        self._lines = re.compile("|".join(map(re.escape, self.words)) if all(self.words) else r"(?m)^(?!\Z)")
        self._limit = self._seconds = seconds or SECONDS

    def promising(self, text: str) -> bool:
        return any(word in text for word in self.words)

    def _pieces(self, text: str) -> Iterator[tuple[int, str]]:
        if self._spans_lines:
            yield 0, text
            return
        end = -1
        while found := end < len(text) and self._lines.search(text, end + 1):
            start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start())
            end = end if end >= 0 else len(text)
            yield start, text[start:end]

    def matches(self, text: str) -> Iterator[tuple[int, "regex.Match[str]"]]:
        """Each match, with the offset in the text from which its positions count."""
        started = time.monotonic()
        try:
            for offset, piece in self._pieces(text) if self.promising(text) else ():
                left = self._seconds - (time.monotonic() - started)
                if left <= 0:
                    raise TimeoutError
                for match in self.compiled.finditer(piece, timeout=left):
                    yield offset, match
        except TimeoutError as error:
            raise UsageError(
                f"That regular expression ran for over {self._limit:g} s. Simplify it, or name fewer files."
            ) from error
        self._seconds -= time.monotonic() - started
