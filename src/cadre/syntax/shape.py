"""Hashes of code that survive reformatting.

These hashes are stored for good. Changing what goes into one makes every stored anchor look stale.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from cadre.syntax import grammar
from cadre.syntax.languages import language_of
from cadre.syntax.sql import sql_words
from cadre.syntax.tokens import CLOSE, OPEN, canonical_tokens


def shapes(path: str, text: str, ranges: Sequence[tuple[int, int]]) -> list[str]:
    """For each range of lines, a hash that changes with the code but not with its layout or comments."""
    language = grammar.parsable(path, text)
    if not language:
        lines = text.split("\n")
        words = sql_words if language_of(path) == "sql" else str.split
        return [_digest(words("\n".join(lines[max(first - 1, 0) : last]))) for first, last in ranges]
    tokens = canonical_tokens(language, grammar.encode(text))
    firsts, lasts = [token.first for token in tokens], [token.last for token in tokens]
    inside = (tokens[bisect_left(lasts, first) : bisect_right(firsts, last)] for first, last in ranges)
    return [_digest(_trimmed([token.text for token in part])) for part in inside]


def _trimmed(words: list[str]) -> list[str]:
    """The words without the block marks and commas at either end, which depend on the neighbouring code."""
    start, end = 0, len(words)
    while start < end and words[start] in (OPEN, CLOSE):
        start += 1
    while start < end and words[end - 1] in (OPEN, CLOSE, ","):
        end -= 1
    return words[start:end]


def _digest(words: list[str]) -> str:
    return hashlib.sha256(grammar.encode("\0".join(words))).hexdigest()[:16]
