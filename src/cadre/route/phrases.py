"""Words of the task that stand in the same order in the code, such as a pasted error message."""

import numpy as np

from cadre.route.corpus import Corpus, totals
from cadre.route.query import Floats, Ints, Query


def _windows(terms: Ints, starts: Ints, length: int, base: int) -> Ints:
    key = np.zeros(len(starts), np.intp)
    for offset in range(length):
        key = key * base + terms[starts + offset]
    return key


class Phrases:
    def __init__(self, corpus: Corpus, query: Query, terms: Ints, passages: Ints) -> None:
        single = ~corpus.is_whole[terms]
        self._terms, self._passages = terms[single], passages[single]
        self._corpus = corpus
        self._rarity = np.zeros(corpus.task_terms, np.float32)
        self._rarity[1 : corpus.width + 1] = query.rarity

    def scores(self, length: int, within: int | None = None) -> tuple[Floats, Floats]:
        """By passage and by file: the worth of its distinct phrases of that length among the task's first words."""
        corpus = self._corpus
        sequence = corpus.sequence[:within]
        starts = np.arange(max(len(sequence) - length + 1, 0))
        phrases, first = np.unique(_windows(sequence, starts, length, corpus.task_terms), return_index=True)
        worth = sum(self._rarity[sequence[first + offset]] for offset in range(length))

        starts = np.flatnonzero(self._terms[: max(len(self._terms) - length + 1, 0)] < corpus.task_terms)
        for offset in range(1, length):
            starts = starts[self._terms[starts + offset] < corpus.task_terms]
        if not len(phrases) or not len(starts):
            return np.zeros(corpus.passages, np.float32), np.zeros(corpus.files, np.float32)
        keys = _windows(self._terms, starts, length, corpus.task_terms)
        phrase = np.minimum(np.searchsorted(phrases, keys), len(phrases) - 1)
        found = phrases[phrase] == keys
        passage, phrase = np.divmod(
            np.unique(self._passages[starts[found]] * len(phrases) + phrase[found]), len(phrases)
        )
        file, in_file = np.divmod(
            np.unique(corpus.passage_file[passage] * len(phrases) + phrase), len(phrases)
        )
        # A phrase that many files share points at none of them.
        worth = worth / np.maximum(totals(in_file, len(phrases)), 1) ** 0.7
        return totals(passage, corpus.passages, worth[phrase]), totals(file, corpus.files, worth[in_file])
