"""How alike two pieces of code are, whatever their layout."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

Key = TypeVar("Key")

_WORD = re.compile(r"\w+")
_ALIKE = 0.5


def _word_pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(["", *_WORD.findall(text)]))


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of neighbouring words that they have in common."""
    ours, theirs = _word_pairs(one), _word_pairs(other)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def most_alike(text: str, candidates: Mapping[Key, str]) -> list[Key]:
    """The candidates that are more alike than not, best first."""
    scores = {key: likeness(text, candidate) for key, candidate in candidates.items()}
    return sorted((key for key in scores if scores[key] >= _ALIKE), key=lambda key: -scores[key])


def telling_lines(diff_lines: Iterable[str]) -> set[tuple[str, ...]]:
    """Each `+` or `-` line as its sign and its words. Lines of mere punctuation would match anywhere."""
    return {(line[0], *words) for line in diff_lines if (words := _WORD.findall(line))}


def share_found(wanted: Collection[Key], among: Collection[Key]) -> float:
    return sum(each in among for each in wanted) / len(wanted) if wanted else 1.0
