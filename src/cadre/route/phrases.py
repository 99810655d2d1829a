"""Scores pairs of words that are adjacent both in the task and in the code, as in a pasted error message."""

import numpy as np

from cadre.route.corpus import Corpus, distinct, totals
from cadre.route.query import Floats, Ints, Query


class Phrases:
    def __init__(self, corpus: Corpus, query: Query) -> None:
        self._corpus = corpus
        self._rarity = np.zeros(corpus.task_terms, np.float32)
        self._rarity[1 : corpus.width + 1] = query.rarity
        terms, passages = corpus.body
        # A term for a whole name follows the name's words, and does not separate them from the next word.
        is_task_term = np.arange(len(corpus.is_whole)) < corpus.task_terms
        places = np.flatnonzero((is_task_term | corpus.is_whole)[terms])
        order = np.flatnonzero(~corpus.is_whole[terms[places]])
        words = places[order]
        firsts = np.flatnonzero(np.diff(words) == np.diff(order))
        self._pairs = terms[words[firsts]] * corpus.task_terms + terms[words[firsts + 1]]
        self._passages = passages[words[firsts]]

    def scores(self, words: Ints) -> tuple[Floats, Floats]:
        """Score each passage and each file by the distinct word pairs that it shares with `words`."""
        corpus = self._corpus
        wanted = distinct(words[:-1] * corpus.task_terms + words[1:])
        if not len(wanted):
            return np.zeros(corpus.passages, np.float32), np.zeros(corpus.files, np.float32)
        size = len(wanted)
        pair = np.minimum(np.searchsorted(wanted, self._pairs), size - 1)
        is_shared = wanted[pair] == self._pairs
        passage, pair = np.divmod(distinct(self._passages[is_shared] * size + pair[is_shared]), size)
        file, in_file = np.divmod(distinct(corpus.passage_file[passage] * size + pair), size)
        first, second = np.divmod(wanted, corpus.task_terms)
        # A pair that many files share points at none of them.
        weight = (self._rarity[first] + self._rarity[second]) / np.maximum(totals(in_file, size), 1) ** 0.7
        return totals(passage, corpus.passages, weight[pair]), totals(file, corpus.files, weight[in_file])
