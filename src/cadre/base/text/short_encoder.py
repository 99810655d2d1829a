"""A pure-Python `o200k_base` encoder, for a process that has little text to count.

tiktoken takes almost half a second to load, which would be half of a `cf query`. This gives the same tokens at once,
but is several times slower on long text.
"""

import re
import unicodedata
from functools import cache
from itertools import accumulate, pairwise

from cadre.base.text.vocabulary import NO_TOKEN, rank, split_pattern

_LONGEST_WORD = 200
# `re` knows no Unicode categories, so it reads a copy of the text with a stand-in for each character's category.
_CASELESS, _MARK = "\x80", "\x81"
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "L": _CASELESS, "M": _MARK, "N": "0", "Z": "\t"}
_EXCEPTIONS = {"\x85": "\t", "ſ": "s"}
_WORD = re.compile(
    split_pattern(f"A-Z{_CASELESS}{_MARK}", f"a-z{_CASELESS}{_MARK}", f"A-Za-z{_CASELESS}", "0-9", r"\t-\r ")
)


@cache
def _byte_pair_encode(word: str) -> tuple[bytes, ...]:
    data = word.encode()
    if rank(data) != NO_TOKEN:
        return (data,)
    parts = [data[at : at + 1] for at in range(len(data))]
    pair_ranks = [rank(first + second) for first, second in pairwise(parts)]
    while (best := min(pair_ranks, default=NO_TOKEN)) != NO_TOKEN:
        at = pair_ranks.index(best)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
        del pair_ranks[at]
        for neighbour in range(max(at - 1, 0), min(at + 1, len(pair_ranks))):
            pair_ranks[neighbour] = rank(parts[neighbour] + parts[neighbour + 1])
    return tuple(parts)


def _split_words(text: str) -> list[str] | None:
    if text.isascii():
        return _WORD.findall(text)
    stand_ins = {}
    for character in set(text):
        category = unicodedata.category(character)
        if category in ("Cn", "Cs"):
            return None
        if not character.isascii():
            stand_in = _STAND_INS.get(category) or _STAND_INS.get(category[0], "!")
            stand_ins[ord(character)] = _EXCEPTIONS.get(character, stand_in)
    ends = accumulate(map(len, _WORD.findall(text.translate(stand_ins))), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def encode(text: str) -> list[bytes] | None:
    """Returns the text's tokens, or None for a very long word or a character too new for Python's Unicode tables."""
    words = _split_words(text)
    if words is None or max(map(len, words), default=0) > _LONGEST_WORD:
        return None
    return [token for word in words for token in _byte_pair_encode(word)]
