"""The semantic mode: ranking files by how near their words are in meaning to those of the query."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from cadre.base.model import FileInfo, Role
from cadre.base.text.terms import terms
from cadre.features.search.listing import FileHits, Line
from cadre.features.search.request import Search
from cadre.features.search.words import MOST_REJECTED_FILES, best_lines, single_words
from cadre.route.meaning import Likeness, compare
from cadre.route.vectors import table
from cadre.store.view import View
from cadre.workspace.workspace import Workspace

_WEIGHTS = {
    "words in the path": 1.5,
    "words in one passage": 5.0,
    "words in the file": 5.0,
    "topic of the path": 3.5,
    "topic of the names": 2.0,
    "topic of the file": 4.0,
    "length": -2.0,
}
"""The weight of each signal, fitted on benchmarks/paraphrases/tuning.tsv and rounded."""
_MOST_WORDS = 24
_LEAST_COSINE = 0.45
_MOST_SYNONYMS = 12
_PREFERRED_FILES = 160
_OTHER_FILES = 40
_SOURCE_BONUS = 4.0
_INTENT_BONUS = 8.0


def _with_synonyms(word: str) -> list[str]:
    vocabulary = table()
    cosines = vocabulary.vectors @ vocabulary.vectors[vocabulary.rows.get(word, -1)]
    nearest = np.argpartition(-cosines, _MOST_SYNONYMS)[:_MOST_SYNONYMS]
    return sorted({word, *(vocabulary.terms[row] for row in nearest if cosines[row] > _LEAST_COSINE)})


def _candidates(view: View, search: Search, words: Sequence[str]) -> list[FileInfo]:
    """The files in which full-text search finds the most of these words or their synonyms."""
    scores: dict[str, float] = defaultdict(float)
    for word, row in zip(words, table().rows_of(words), strict=True):
        rarity = float(table().rarity[row])
        for info, score in view.search(_with_synonyms(word)):
            scores[info.path] += rarity * (score + 0.1) / (score + 4)
    roles = search.roles or (Role.SOURCE,)
    # Files that hold none of the words fill any places that are left, since they may still be near in meaning.
    files = [info for info in view.files.values() if not info.skip and search.may_accept(info)]

    def best(count: int, has_role: bool) -> list[FileInfo]:
        group = (info for info in files if (info.role in roles) == has_role)
        return heapq.nsmallest(count, group, key=lambda info: (-scores[info.path], info.path))

    most_others = min(max(_OTHER_FILES, search.max_files or 0), _PREFERRED_FILES)
    return best(_PREFERRED_FILES, has_role=True) + best(most_others, has_role=False)


def _reasons(query: str, lines: Sequence[Line], likeness: Likeness) -> list[str]:
    """Says which word in the shown lines stands for each word of the query."""
    as_typed = {term: word for word in query.lower().split() for term in terms(word)}
    best: dict[str, tuple[float, str]] = {}
    for term in (term for line in lines for term in terms(line.text) if term in likeness.related):
        word, worth = likeness.related[term]
        best[word] = max(best.get(word, (0, "")), (worth, term))
    return [
        f"holds {as_typed.get(word, word)}" if term == word else f"{term}* is near {as_typed.get(word, word)}"
        for word, (_, term) in best.items()
    ] or ["near in meaning"]


def by_meaning(workspace: Workspace, search: Search, limit: int) -> list[FileHits]:
    words = single_words(search.query)[:_MOST_WORDS]
    files = _candidates(workspace.view, search, words)
    if not words or not files:
        return []
    documents = workspace.view.documents([info.path for info in files])
    likeness = compare(words, [documents[info.path] for info in files])
    bonus = [
        _INTENT_BONUS * search.fits_intent(info)
        if search.roles
        else _SOURCE_BONUS * (info.role is Role.SOURCE)
        for info in files
    ]
    scores = np.array(bonus) + sum(weight * likeness.signals[name] for name, weight in _WEIGHTS.items())
    term_weights = {term: weight for term, (_, weight) in likeness.related.items()}

    def results() -> Iterator[FileHits]:
        for index in np.argsort(-scores, kind="stable")[: limit + MOST_REJECTED_FILES]:
            if lines := best_lines(
                workspace, search, files[index].path, likeness.best_lines[index], term_weights
            ):
                yield FileHits(files[index].path, lines, _reasons(search.query, lines, likeness))

    return list(islice(results(), limit))
