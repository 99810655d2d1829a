"""Scores short texts, such as commands and commit messages, against a question that may use other words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from cadre.base.text.terms import keywords, rarity, terms
from cadre.route import vectors
from cadre.route.query import QUESTION_TERMS, Floats
from cadre.route.task import Task

_LEAST_COSINE = 0.45
_GUESS_WEIGHT = 0.5
_SYNONYM_WEIGHT = 0.7


def asked_terms(task: Task) -> dict[str, float]:
    title_terms = [term for term in keywords(task.title) if term not in QUESTION_TERMS]
    return dict.fromkeys(terms(" ".join(task.guesses)), _GUESS_WEIGHT) | dict.fromkeys(title_terms, 1.0)


def coverage(asked: dict[str, float], texts: Sequence[str]) -> Floats:
    """Return the share of the question that each text covers. Rare words count more, and synonyms count in part."""
    term_sets = [set(terms(text)) for text in texts]
    holders, table = Counter(term for term_set in term_sets for term in term_set), vectors.table()
    row_of = {term: row for row, term in enumerate(sorted(holders))}
    if not (asked and row_of):
        return np.zeros(len(texts), np.float32)
    cosines = table.vectors[table.rows_of(list(row_of))] @ table.vectors[table.rows_of(list(asked))].T
    similarity = _SYNONYM_WEIGHT * np.clip((cosines - _LEAST_COSINE) / (0.8 - _LEAST_COSINE), 0, 1)
    for column, term in enumerate(asked):
        if term in row_of:
            similarity[row_of[term], column] = 1
    best = np.array(
        [similarity[[row_of[term] for term in term_set]].max(axis=0, initial=0) for term_set in term_sets]
    )
    rarities = [rarity(max(round(column.sum()), 1), len(texts) + 1) for column in best.T]
    weights = np.array(list(asked.values())) * rarities
    shares: Floats = best @ weights / weights.sum()
    return shares
