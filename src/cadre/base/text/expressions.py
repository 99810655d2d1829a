"""Users' regular expressions, in the one dialect that search and edit share."""

import math
import re
import time
from collections.abc import Iterator

import regex

from cadre.base.errors import UsageError

SECONDS = 10.0
_MOST_REPEATS = 100_000
_QUOTATION = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
# Syntax that `required_words` cannot analyse: flags, verbs, escapes that take an argument, and POSIX classes.
_UNUSUAL = re.compile(r"\(\?(?![:=!]|<[=!])|\(\*|\\[^\WbBdDsSwWnt]|\[[:.=]|\{[^\d,]")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?+\]?+(?:\\.|[^]\\])*\]")
_COUNT = re.compile(r"\{[\d,\s]*\}")
_GROUP = re.compile(r"\([^()]*\)")
_REPEATED = re.compile(r"\w?[?*+]+")
_NEGATED_CLASS_OR_ESCAPE = re.compile(r"(\\[^n])|\[\^\]?(?:\\.|[^]\\])*\]")
_SPANS_LINES = re.compile(r"\n|\\n|\(\?[a-z]*s[a-z]*[:)]|\[\\s\\S\]")


def required_words(pattern: str) -> list[str]:
    """Returns words of which every match contains at least one. Returns [""] if the pattern cannot be analysed."""
    if _UNUSUAL.search(pattern):
        return [""]
    plain, groups = _COUNT.sub("?", _ESCAPE_OR_CLASS.sub(".", pattern)), 1
    while groups:
        plain, groups = _GROUP.subn(".", plain)
    choices = _REPEATED.sub(".", plain).split("|")
    return [max(re.findall(r"\w+", choice), key=len, default="") for choice in choices]


def _compiled(pattern: str) -> "regex.Pattern[str]":
    # The library unrolls counted repeats as it compiles, and no timeout covers that.
    group_repeats = math.prod(int(count) or 1 for count in re.findall(r"\)\{(\d{1,12})", pattern))
    if group_repeats * max(map(int, re.findall(r"[^)]\{(\d{1,12})", pattern)), default=1) > _MOST_REPEATS:
        raise UsageError("The counted repeats of that regular expression are too large. Use + or *.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise UsageError(
            f"That is not a valid regular expression: {error}. Use plain text instead."
        ) from error


class Expression:
    """A pattern that is matched line by line, unless it names a line break. All its matching shares one time limit."""

    def __init__(self, pattern: str, seconds: float | None = None) -> None:
        pattern = _QUOTATION.sub(lambda part: part[0] if part[1] is None else re.escape(part[1]), pattern)
        self.compiled = _compiled(pattern)
        self.words = required_words(pattern)
        simplified = _NEGATED_CLASS_OR_ESCAPE.sub(
            lambda part: part[1] if part[1] in (r"\s", r"\S") else ".", pattern
        )
        self._spans_lines = bool(_SPANS_LINES.search(simplified))
        any_word, any_line = "|".join(map(re.escape, self.words)), r"(?m)^(?!\Z)"
        self._candidate_line = re.compile(any_word if all(self.words) else any_line)
        self._limit = self._seconds_left = seconds or SECONDS

    def may_match(self, text: str) -> bool:
        return any(word in text for word in self.words)

    def _candidate_spans(self, text: str) -> Iterator[tuple[int, str]]:
        if self._spans_lines:
            yield 0, text
            return
        end = -1
        while hit := end < len(text) and self._candidate_line.search(text, end + 1):
            start, end = text.rfind("\n", 0, hit.start()) + 1, text.find("\n", hit.start())
            end = end if end >= 0 else len(text)
            yield start, text[start:end]

    def matches(self, text: str) -> Iterator[tuple[int, "regex.Match[str]"]]:
        """Yields (offset, match) pairs. A match's positions are relative to that offset in the text."""
        started = time.monotonic()
        try:
            for offset, piece in self._candidate_spans(text) if self.may_match(text) else ():
                left = self._seconds_left - (time.monotonic() - started)
                if left <= 0:
                    raise TimeoutError
                for match in self.compiled.finditer(piece, timeout=left):
                    yield offset, match
        except TimeoutError as error:
            raise UsageError(
                f"That regular expression ran for over {self._limit:g} s. Simplify it, or name fewer files."
            ) from error
        self._seconds_left -= time.monotonic() - started
