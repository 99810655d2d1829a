"""Exact `o200k_base` token counts, from the vocabulary that ships in the package."""

import binascii
import gzip
import re
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

VOCABULARY = Path(__file__).parent / "data" / "o200k_base.tiktoken.gz"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SUFFIX = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
SPLIT_PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

# tiktoken panics on very long runs of one character, so long text is counted in pieces.
_PIECE = 100_000
# No token spans a line break that a letter follows, nor the gap between a letter and a space.
_LAST_BOUNDARY = re.compile(r".*(?:\n(?=[A-Za-z])|[A-Za-z](?= ))", re.DOTALL)
_loading = threading.Lock()


@cache
def _load() -> "tiktoken.Encoding":
    import tiktoken

    tokens = gzip.decompress(VOCABULARY.read_bytes()).split()[::2]
    ranks = dict(zip(map(binascii.a2b_base64, tokens), range(len(tokens)), strict=True))
    return tiktoken.Encoding("o200k_base", pat_str=SPLIT_PATTERN, mergeable_ranks=ranks, special_tokens={})


def encoding() -> "tiktoken.Encoding":
    with _loading:
        return _load()


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _PIECE:
        boundary = _LAST_BOUNDARY.match(text, start, start + _PIECE)
        end = boundary.end() if boundary else start + _PIECE
        yield text[start:end]
        start = end
    yield text[start:]


def count(text: str, stop_after: int | None = None) -> int:
    """The number of tokens; or some number over `stop_after`, as soon as the text is known to be longer."""
    total = 0
    for piece in _pieces(text):
        total += len(encoding().encode_ordinary(piece))
        if stop_after is not None and total > stop_after:
            break
    return total


def prefix(text: str, limit: int) -> str:
    """The start of the text that its first `limit` tokens spell."""
    kept: list[int] = []
    for piece in _pieces(text):
        if len(kept) >= limit:
            break
        kept += encoding().encode_ordinary(piece)
    return encoding().decode(kept[: max(limit, 0)], errors="ignore")
