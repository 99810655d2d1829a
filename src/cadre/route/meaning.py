"""Measures how near in meaning some files are to a query's words, using word vectors."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from cadre.base.model import Document
from cadre.base.text.terms import rarity
from cadre.route.corpus import Corpus, maxima, totals
from cadre.route.query import Floats
from cadre.route.vectors import table, unit

_UNRELATED_COSINE = 0.15
"""The cosine up to which two words count as having nothing in common."""
_WORTH_SHOWING = 0.2
_NEIGHBOURS = 40


class Likeness(NamedTuple):
    signals: dict[str, Floats]
    """For each signal, a value for each file."""
    best_lines: list[tuple[int, int]]
    related: dict[str, tuple[str, float]]
    """Maps a term of the files to the query's word that is nearest in meaning, and the weight of that match."""


class _ReducedCorpus:
    """A corpus in which all terms that can match nothing share one column, which bounds the size of the tables."""

    def __init__(self, corpus: Corpus, query: Sequence[str]) -> None:
        rows = table().rows
        known = [term in rows or term in query for term in corpus.ids]
        self.vocabulary = ["", *compress(corpus.ids, known)]
        self.term = (np.cumsum(known) * known)[corpus.term]
        self.file_of_slot = np.concatenate(
            (np.arange(corpus.files), corpus.definition_file, corpus.passage_file)
        )
        self._corpus = corpus

    def counts(self, first_slot: int, slots: int) -> Floats:
        """Count the terms in a range of slots, with a row for each file and a column for each term."""
        slot, width = self._corpus.slot, len(self.vocabulary)
        chosen = (first_slot <= slot) & (slot < first_slot + slots)
        cells = self.file_of_slot[slot[chosen]] * width + self.term[chosen]
        return totals(cells, self._corpus.files * width).reshape(-1, width)


_rarity = np.vectorize(rarity, [np.float32])


def _similarity(words: Sequence[str], vocabulary: list[str], vectors: Floats) -> Floats:
    """Return a row for each term and a column for each word: 1 for the word itself, and 0 beyond its nearest terms."""
    near = (vectors @ table().vectors[table().rows_of(words)].T - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)
    for column, word in enumerate(words):
        if word in vocabulary:
            near[vocabulary.index(word), column] = 1
    np.put_along_axis(near, np.argsort(-near, axis=0, kind="stable")[_NEIGHBOURS:], 0, axis=0)
    return near.clip(0)


def compare(words: Sequence[str], documents: Sequence[Document]) -> Likeness:
    corpus = Corpus(documents)
    reduced = _ReducedCorpus(corpus, words)
    files, rows = len(documents), table().rows_of(reduced.vocabulary)
    vectors, word_rows = table().vectors[rows], table().rows_of(words)
    similarity = _similarity(words, reduced.vocabulary, vectors)

    in_path, in_names = reduced.counts(0, files), reduced.counts(files, corpus.definitions)
    in_text = reduced.counts(files + corpus.definitions, corpus.passages)
    slots = len(reduced.file_of_slot)
    in_slot = np.column_stack([maxima(corpus.slot, slots, column[reduced.term]) for column in similarity.T])
    holders = [(maxima(reduced.file_of_slot, files, column) ** 2).sum() for column in in_slot.T]
    weights = table().rarity[word_rows] * np.sqrt(_rarity(holders, files))
    weights /= weights.sum()
    by_path, _, by_passage = corpus.split(in_slot @ weights)

    lengths = in_text.sum(axis=1)
    damping = 1.2 * (0.25 + 0.75 * lengths / (lengths.mean() + 1))
    soft_counts = in_text @ similarity**2
    idf = _rarity(np.count_nonzero(in_text + in_path, axis=0), files)
    weighted_vectors = vectors * (idf * table().rarity[rows])[:, None]
    query_vector = unit(table().rarity[word_rows] @ table().vectors[word_rows])
    signals = {
        "words in the path": by_path,
        "words in one passage": maxima(corpus.passage_file, files, by_passage),
        "words in the file": soft_counts / (soft_counts + damping[:, None]) @ weights,
        "topic of the path": unit(np.sign(in_path) @ (vectors * idf[:, None])) @ query_vector,
        "topic of the names": unit(np.sqrt(in_names) @ weighted_vectors) @ query_vector,
        "topic of the file": unit(np.sqrt(in_text) @ weighted_vectors) @ query_vector,
        "length": np.log(lengths + 20) / 10,
    }
    best_lines = [(0, 0)] * files
    for row in np.argsort(-by_passage, kind="stable")[::-1].tolist():
        best_lines[corpus.passage_file[row]] = int(corpus.start[row]), int(corpus.end[row])
    return Likeness(signals, best_lines, _related(words, reduced.vocabulary, similarity, weights))


def _related(
    words: Sequence[str], vocabulary: Sequence[str], similarity: Floats, weights: Floats
) -> dict[str, tuple[str, float]]:
    weighted = similarity**2 * weights
    return {
        vocabulary[row]: (words[weighted[row].argmax()], float(weighted[row].max()))
        for row in np.flatnonzero(similarity.max(axis=1) > _WORTH_SHOWING).tolist()
    }
