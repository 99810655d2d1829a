"""Recognising a renamed file or definition by its content, for diffs, decisions' anchors and stale docs alike.

Between commits, git itself pairs the files: see `git/lineage.py`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

Key = TypeVar("Key")

WORD = re.compile(r"\w+")
_LEAST_SIMILARITY = 0.5


def _word_pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(["", *WORD.findall(text)]))


def similarity(first: str, second: str) -> float:
    """The share of pairs of neighbouring words that two texts have in common, from 0 to 1. Layout does not count."""
    first_pairs, second_pairs = _word_pairs(first), _word_pairs(second)
    return 2 * (first_pairs & second_pairs).total() / (first_pairs.total() + second_pairs.total() or 1)


def _most_similar_first(scores: Mapping[Key, float]) -> list[Key]:
    return sorted((key for key in scores if scores[key] >= _LEAST_SIMILARITY), key=lambda key: -scores[key])


def similar_to(text: str, candidates: Mapping[Key, str]) -> list[Key]:
    """The keys of the candidates that resemble the text, the most similar first. Ties keep their order."""
    return _most_similar_first({key: similarity(text, candidate) for key, candidate in candidates.items()})


def renamed_definition(old_name: str, old_code: str, candidates: Mapping[Key, tuple[str, str]]) -> Key | None:
    """The key of the candidate, a (name, code) pair, that is most like the old code once it has the old name."""
    under_old_name = {key: code.replace(name, old_name) for key, (name, code) in candidates.items()}
    return next(iter(similar_to(old_code, under_old_name)), None)


def renamed_files(gone: Mapping[str, Iterable[str]], added: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Maps the old path of each renamed file to its new one, given the lines of the deleted and the added files.

    Whole lines are compared, as git compares them. Words would pair files that share only their boilerplate.
    """
    old, new = (
        {path: {*map(str.strip, lines)} - {""} for path, lines in files.items()} for files in (gone, added)
    )
    shares = {
        (old_path, new_path): len(old_lines & new_lines) / len(old_lines | new_lines)
        for old_path, old_lines in old.items()
        for new_path, new_lines in new.items()
        if old_lines
    }
    renames: dict[str, str] = {}
    for old_path, new_path in _most_similar_first(shares):
        if old_path not in renames and new_path not in renames.values():
            renames[old_path] = new_path
    return renames
