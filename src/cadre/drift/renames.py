"""Recognising a renamed file or definition. Both decisions' anchors and the check for stale docs use this."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

from cadre.git.lineage import PathChange

Key = TypeVar("Key")

WORD = re.compile(r"\w+")
_LEAST_SIMILARITY = 0.5


def _word_pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(["", *WORD.findall(text)]))


def _similarity(first: str, second: str) -> float:
    """The share of pairs of neighbouring words that two texts have in common, from 0 to 1. Layout does not count."""
    first_pairs, second_pairs = _word_pairs(first), _word_pairs(second)
    return 2 * (first_pairs & second_pairs).total() / (first_pairs.total() + second_pairs.total() or 1)


def similar_to(text: str, candidates: Mapping[Key, str]) -> list[Key]:
    """The keys of the candidates that resemble the text, the most similar first. Ties keep their order."""
    scores = {key: _similarity(text, candidate) for key, candidate in candidates.items()}
    return sorted((key for key in scores if scores[key] >= _LEAST_SIMILARITY), key=lambda key: -scores[key])


def renamed_definition(old_name: str, old_code: str, candidates: Mapping[Key, tuple[str, str]]) -> Key | None:
    """The key of the candidate, a (name, code) pair, that is most like the old code once it has the old name."""
    under_old_name = {key: code.replace(name, old_name) for key, (name, code) in candidates.items()}
    return next(iter(similar_to(old_code, under_old_name)), None)


def path_after(changes: Iterable[PathChange], path: str) -> str:
    """The path that a file has after the changes. Empty if they delete the file or do not touch it."""
    return next((after for before, after in changes if before == path), "")


def added_paths(changes: Iterable[PathChange]) -> list[str]:
    return [after for before, after in changes if not before]
