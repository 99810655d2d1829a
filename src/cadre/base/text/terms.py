"""Turning text into search terms. The index and every query use this module, so that their terms agree."""

import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import chain

import Stemmer

from cadre.base.text.patterns import lazy_pattern

LINE_BREAK = "\n"
WHOLE_MARK = "_"
"""The suffix of the term for a whole compound name. `getUser` and `get_user` share that term."""

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_RUN = lazy_pattern(rf"([{_CJK}]+)|[^\W{_CJK}]+")
_PART = lazy_pattern(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ACCENT = lazy_pattern("[\u0300-\u036f]")
_BREAK_AT_PUNCTUATION = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_\n" else 32 for byte in range(256)
)
_LONGEST_WORD = 80
_CACHE_SIZE = 200_000
# PyStemmer's objects are not thread-safe.
_local = threading.local()


def _stem(word: str) -> str:
    if not word.isascii():
        return word
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stem: str = _local.stemmer.stemWord(word)
    return stem


def _name_terms(name: str) -> list[str]:
    if len(name) > _LONGEST_WORD:
        return []
    parts = [name] if name.isalpha() and name.islower() else [part.lower() for part in _PART.findall(name)]
    if len(parts) == 1:
        return [_stem(parts[0])] if len(parts[0]) > 1 else []
    words = [_stem(part) for part in parts if len(part) > 1]
    return [*words, "".join(parts) + WHOLE_MARK] if parts else []


def _normalize_name(name: str) -> str:
    """Removes accents, and puts `_` before each capital that starts a word, since `_PART` knows only ASCII ones."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", name))
    if bare.isascii():
        return bare
    pairs = zip(f" {bare}", bare, strict=False)
    return "".join(f"_{letter}" if last.islower() and letter.isupper() else letter for last, letter in pairs)


def _word_terms(word: str) -> list[str]:
    if word.isascii():
        return _name_terms(word)
    word_terms = []
    for run in _RUN.finditer(unicodedata.normalize("NFKC", word)):
        if cjk := run[1]:
            word_terms += [cjk[i : i + 2] for i in range(max(len(cjk) - 1, 1))]
        else:
            word_terms += _name_terms(_normalize_name(run[0]))
    return word_terms


class _TermCache(dict[bytes, tuple[str, ...]]):
    def __missing__(self, word: bytes) -> tuple[str, ...]:
        if len(self) > _CACHE_SIZE:
            self.clear()
        word_terms = (LINE_BREAK,) if word == b"\0" else tuple(_word_terms(word.decode("utf-8", "ignore")))
        self[word] = word_terms
        return word_terms


_cache = _TermCache()


def term_stream(text: str) -> Iterator[str]:
    """Yields the text's terms in order, with `LINE_BREAK` between lines."""
    spaced = text.encode("utf-8", "ignore").translate(_BREAK_AT_PUNCTUATION).replace(b"\n", b" \0 ")
    return chain.from_iterable(map(_cache.__getitem__, spaced.split()))


def terms(text: str) -> list[str]:
    """Returns the text's terms in order: names split and stemmed, each compound also whole, CJK as bigrams."""
    return list(term_stream(text.replace("\n", " ")))


STOP_TERMS = frozenset(
    terms(
        """
        about after again all also am an and any anything are as at be because been before being both but by can
        cannot could did do does doing don doesn each either else even ever every for from had has have having he
        her here him his how however if in into is isn it its itself just like ll may me might more most much must
        my no nor not now of on once one only or other our out over own please quite rather re really same see
        seem she should since so some something still such than thank that the their them then there these they
        think this those though through thus to too under until up upon us ve very via was way we well were what
        when where whether which while who why will with within without would yet you your
        """
    )
)


def keywords(text: str) -> list[str]:
    """Returns the text's distinct terms without stop words, or with them if the text has no other words."""
    distinct = list(dict.fromkeys(terms(text)))
    return [term for term in distinct if term not in STOP_TERMS] or distinct


def rarity(holders: float, total: int) -> float:
    """Returns BM25's inverse document frequency for a term that occurs in `holders` of `total` texts."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, however they are joined: `dry` and `run` for `DryRun` or `--dry-run`."""
    return [word.lower() for word in _PART.findall(name)]


def whole_word(name: str) -> re.Pattern[str]:
    # The name comes first, so that the search can skip ahead to it.
    return re.compile(rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])")
