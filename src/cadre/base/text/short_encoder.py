"""`o200k_base` for a process that has little to count.

tiktoken takes almost half a second to load, which would be half of a `cf query`. This gives the same tokens at once,
but is several times slower on long text.
"""

import re
import unicodedata
from functools import cache
from itertools import accumulate, pairwise

from cadre.base.text.vocabulary import NO_TOKEN, rank, split_pattern

_LONGEST_WORD = 200
# `re` knows no Unicode categories, so it reads a copy of the text with a stand-in for each character's kind.
_CASELESS, _MARK = "\x80", "\x81"
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "L": _CASELESS, "M": _MARK, "N": "0", "Z": "\t"}
_EXCEPTIONS = {"\x85": "\t", "ſ": "s"}
_WORD = re.compile(
    split_pattern(f"A-Z{_CASELESS}{_MARK}", f"a-z{_CASELESS}{_MARK}", f"A-Za-z{_CASELESS}", "0-9", r"\t-\r ")
)


@cache
def _merged(word: str) -> tuple[bytes, ...]:
    data = word.encode()
    if rank(data) != NO_TOKEN:
        return (data,)
    parts = [data[at : at + 1] for at in range(len(data))]
    pairs = [rank(first + second) for first, second in pairwise(parts)]
    while (best := min(pairs, default=NO_TOKEN)) != NO_TOKEN:
        at = pairs.index(best)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
        del pairs[at]
        for beside in range(max(at - 1, 0), min(at + 1, len(pairs))):
            pairs[beside] = rank(parts[beside] + parts[beside + 1])
    return tuple(parts)


def _words(text: str) -> list[str] | None:
    if text.isascii():
        return _WORD.findall(text)
    stand_ins = {}
    for character in set(text):
        kind = unicodedata.category(character)
        if kind in ("Cn", "Cs"):
            return None
        if not character.isascii():
            usual = _STAND_INS.get(kind) or _STAND_INS.get(kind[0], "!")
            stand_ins[ord(character)] = _EXCEPTIONS.get(character, usual)
    ends = accumulate(map(len, _WORD.findall(text.translate(stand_ins))), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


def encode(text: str) -> list[bytes] | None:
    """The text's tokens. None where this would be slow, or for a character too new for Python's tables."""
    words = _words(text)
    if words is None or max(map(len, words), default=0) > _LONGEST_WORD:
        return None
    return [token for word in words for token in _merged(word)]
