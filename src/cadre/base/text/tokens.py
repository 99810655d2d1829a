"""Exact `o200k_base` token counts."""

import re
from collections.abc import Iterator

from cadre.base.text import short_encoder, vocabulary
from cadre.base.text.vocabulary import encoding as encoding

# tiktoken panics on very long runs of one character, so long text is counted in pieces.
_PIECE = 100_000
# No token spans a line break that a letter follows, nor the gap between a letter and a space.
_LAST_BOUNDARY = re.compile(r".*(?:\n(?=[A-Za-z])|[A-Za-z](?= ))", re.DOTALL)
# After this many characters, loading tiktoken has paid for itself.
_WORTH_LOADING = 150_000
_characters_encoded = 0


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _PIECE:
        boundary = _LAST_BOUNDARY.match(text, start, start + _PIECE)
        end = boundary.end() if boundary else start + _PIECE
        yield text[start:end]
        start = end
    yield text[start:]


def _encode_without_tiktoken(piece: str) -> list[bytes] | None:
    global _characters_encoded
    _characters_encoded += len(piece)
    if vocabulary.is_loaded() or _characters_encoded > _WORTH_LOADING:
        return None
    return short_encoder.encode(piece)


def count(text: str, stop_after: int | None = None) -> int:
    """Counts the tokens. With `stop_after`, counting may stop early at any number above that limit."""
    total = 0
    for piece in _pieces(text):
        total += len(piece and (_encode_without_tiktoken(piece) or encoding().encode_ordinary(piece)))
        if stop_after is not None and total > stop_after:
            break
    return total


def prefix(text: str, limit: int) -> str:
    """Returns the start of the text, up to `limit` tokens."""
    kept: list[bytes] = []
    for piece in filter(None, _pieces(text)):
        if (missing := limit - len(kept)) <= 0:
            break
        short = _encode_without_tiktoken(piece)
        kept += short or encoding().decode_tokens_bytes(encoding().encode_ordinary(piece)[:missing])
    return b"".join(kept[: max(limit, 0)]).decode(errors="ignore")
