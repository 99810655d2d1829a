"""How near in meaning some files are to a query's words. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cadre.base.model import Document
from cadre.route.vectors import Floats, table, unit

Ints = NDArray[np.intp]

_UNRELATED = 0.15
"""The cosine up to which two words count as having nothing in common."""
_WORTH_SHOWING = 0.2
_NEIGHBOURS = 40
_OUTLINE_ROW_BYTES = 20


class Likeness(NamedTuple):
    signals: dict[str, Floats]
    """For each signal, a value for each file."""
    best_lines: list[tuple[int, int]]
    related: dict[str, tuple[str, float]]
    """For a term of the files: the query's word that it stands for, and what it is worth."""


class _Terms:
    """Each term of each file with its slot. Slots are each file's path, its definitions' names, and its passages."""

    def __init__(self, documents: Sequence[Document], query: Sequence[str]) -> None:
        ids: dict[str, int] = defaultdict(count().__next__)
        terms, slots, self.passages = [], [], []
        first = 0
        for document in documents:
            vocabulary = np.fromiter(map(ids.__getitem__, document.vocabulary.split(" ")), np.intp)
            stream = np.frombuffer(document.stream, np.uint32)
            spans = np.frombuffer(document.passages, np.int32).reshape(-1, 6)[:, :2]
            lines = [
                1,
                len(document.outline) // _OUTLINE_ROW_BYTES,
                *(spans[:, 1] - spans[:, 0] + 1).tolist(),
            ]
            slot_of_line = np.repeat(np.arange(first, first + len(lines)), lines)
            words = np.flatnonzero(stream)
            terms.append(vocabulary[stream[words]])
            # What comes before a word and is no word is a line break.
            slots.append(slot_of_line[np.minimum(words - np.arange(len(words)), len(slot_of_line) - 1)])
            self.passages.append(spans)
            first += len(lines)
        sizes = [2 + len(spans) for spans in self.passages]
        self.path_slot = np.cumsum([0, *sizes[:-1]])
        self.file_of_slot = np.repeat(np.arange(len(documents)), sizes)
        # Terms that can match nothing share one column, which bounds the size of the tables.
        rows = table().rows
        known = [term in rows or term in query for term in ids]
        self.vocabulary = ["", *compress(ids, known)]
        self.term, self.slot = (np.cumsum(known) * known)[np.concatenate(terms)], np.concatenate(slots)

    def counts(self, among: NDArray[np.bool_]) -> Floats:
        """A row for each file and a column for each term, from the chosen slots."""
        chosen, width = among[self.slot], len(self.vocabulary)
        cells = self.file_of_slot[self.slot[chosen]] * width + self.term[chosen]
        return np.bincount(cells, minlength=len(self.path_slot) * width).reshape(-1, width).astype(np.float32)


def _rarity(holders: Floats, files: int) -> Floats:
    rarity: Floats = np.log(1 + (files - holders + 0.5) / (holders + 0.5)).astype(np.float32)
    return rarity


def _similarity(words: Sequence[str], vocabulary: list[str], vectors: Floats) -> Floats:
    """A row for each term and a column for each word: 1 for the word itself, and 0 but for its nearest terms."""
    near = (vectors @ table().vectors[table().rows_of(words)].T - _UNRELATED) / (1 - _UNRELATED)
    for column, word in enumerate(words):
        if word in vocabulary:
            near[vocabulary.index(word), column] = 1
    np.put_along_axis(near, np.argsort(-near, axis=0, kind="stable")[_NEIGHBOURS:], 0, axis=0)
    return near.clip(0)


def compare(words: Sequence[str], documents: Sequence[Document]) -> Likeness:
    found = _Terms(documents, words)
    files, rows = len(documents), table().rows_of(found.vocabulary)
    vectors, own = table().vectors[rows], table().rows_of(words)
    near = _similarity(words, found.vocabulary, vectors)

    place = np.arange(len(found.file_of_slot)) - found.path_slot[found.file_of_slot]
    in_path, in_names, in_text = found.counts(place == 0), found.counts(place == 1), found.counts(place > 1)
    in_slot = np.zeros((len(place), len(words)), np.float32)
    for column in range(len(words)):
        hits = np.flatnonzero((near[:, column] > 0)[found.term])
        np.maximum.at(in_slot[:, column], found.slot[hits], near[found.term[hits], column])
    holders = (np.maximum.reduceat(in_slot, found.path_slot) ** 2).sum(axis=0)
    weights = table().rarity[own] * np.sqrt(_rarity(holders, files))
    weights /= weights.sum()
    covered = in_slot @ weights
    by_passage = np.where(place > 1, covered, 0)

    lengths = in_text.sum(axis=1)
    damping = 1.2 * (0.25 + 0.75 * lengths / (lengths.mean() + 1))
    soft_counts = in_text @ near**2
    rarity = _rarity(np.count_nonzero(in_text + in_path, axis=0).astype(np.float32), files)
    telling = vectors * (rarity * table().rarity[rows])[:, None]
    asked = unit(table().rarity[own] @ table().vectors[own])
    signals = {
        "words in the path": covered[found.path_slot],
        "words in one passage": np.maximum.reduceat(by_passage, found.path_slot),
        "words in the file": soft_counts / (soft_counts + damping[:, None]) @ weights,
        "topic of the path": unit(np.sign(in_path) @ (vectors * rarity[:, None])) @ asked,
        "topic of the names": unit(np.sqrt(in_names) @ telling) @ asked,
        "topic of the file": unit(np.sqrt(in_text) @ telling) @ asked,
        "length": np.log(lengths + 20) / 10,
    }
    best_lines = [
        tuple(spans[by_passage[slot + 2 : slot + 2 + len(spans)].argmax()].tolist()) if len(spans) else (0, 0)
        for slot, spans in zip(found.path_slot, found.passages, strict=True)
    ]
    return Likeness(signals, best_lines, _related(words, found.vocabulary, near, weights))


def _related(
    words: Sequence[str], vocabulary: Sequence[str], near: Floats, weights: Floats
) -> dict[str, tuple[str, float]]:
    worth = near**2 * weights
    return {
        vocabulary[row]: (words[worth[row].argmax()], float(worth[row].max()))
        for row in np.flatnonzero(near.max(axis=1) > _WORTH_SHOWING).tolist()
    }
