"""Turns a task into search terms, each weighted by its rarity in the repository and its position in the task."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cadre.base.model import Role
from cadre.base.text.terms import STOP_TERMS, WHOLE_MARK, rarity, terms
from cadre.route.mentions import PathLookup
from cadre.route.task import Task
from cadre.store.view import View

Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]
Ints = NDArray[np.intp]

# A channel is a part of the task that is matched separately: the whole text, the title, the text without code,
# the names written as code, the opening words, and the names that the caller guessed.
CHANNELS = TEXT, TITLE, PROSE, NAMES, OPENING, GUESSED = range(6)
_MOST_TERMS = 96
_OPENING_TERMS = 70
_LONGEST_SEQUENCE = 3_000
# Words that say what kind of task it is, rather than what it is about.
_TASK_TERMS = frozenset(
    terms(
        """
        actual add allow always appear avoid behavior behaviour better break broken bug case cause change code
        correct correctly currently defined different ensure example expected fail feature find fix following get give
        happen implemented improve incorrect instead issue know let look make need new possible prevent problem
        properly propose remove reproduce result right show simple sure support take thing try unexpected update use
        using want work wrong
        """
    )
)
QUESTION_TERMS = frozenset(
    terms(
        """
        actually behind code come describe done end eventually exactly explain finally flow goes going gone happen
        happens hood involved journey kept land live locate logic looking made person piece place point reason
        responsible somebody someone somewhere step tell trace turn walk whole work
        """
    )
)
_ROLE_TERMS = {
    Role.TEST: "test tested spec cover check verify unit",
    Role.DOC: "doc docs documentation documented explain describe page guide",
    Role.CONFIG: "config configured setting file",
}


def single_words(all_terms: Iterable[str]) -> list[str]:
    """Drop the terms that stand for a whole compound name."""
    return [term for term in all_terms if not term.endswith(WHOLE_MARK)]


class Query(NamedTuple):
    terms: list[str]
    """The terms that are scored, highest weight first."""
    rarity: Floats
    weights: Floats
    """A row for each term and a column for each of `CHANNELS`."""
    sequence: list[str]
    """The task's single words in order, for matching phrases."""
    title_length: int
    """How many words at the start of `sequence` belong to the title."""
    unknown: list[str]
    """The terms of the title that no file contains."""

    def weight_in(self, line: str) -> float:
        """Sum the weights of the query's terms that occur in the line."""
        line_terms = set(terms(line))
        return sum(
            float(row[TEXT] + row[GUESSED] / 2)
            for term, row in zip(self.terms, self.weights, strict=True)
            if term in line_terms
        )

    def share_of_title(self, text: str) -> float:
        """Return the share of the title's weight that occurs in the text, or 0 if only one word does.

        A title word that no file contains counts as missing, with the weight of the rarest word.
        """
        text_terms = set(terms(text))
        weights = dict(zip(self.terms, self.weights[:, TITLE].tolist(), strict=True))
        matched = [weight for term, weight in weights.items() if weight and term in text_terms]
        if len(matched) < 2:
            return 0.0
        total = sum(weights[term] for term in single_words(self.terms))
        return float(sum(matched) / (total + len(self.unknown) * max(weights.values()) or 1))

    def top_terms(self, channel: int, limit: int) -> list[str]:
        column = self.weights[:, channel]
        return [self.terms[row] for row in np.argsort(-column, kind="stable")[:limit] if column[row] > 0]


def _other_spellings(text: str) -> list[str]:
    """Return terms for other spellings: code may write `bound field` as `BoundField`, and either as `boundfield`."""
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if word.isascii()]
    joined = [first + second for first, second in pairwise(words)]
    whole = [term.removesuffix(WHOLE_MARK) for term in terms(text) if term.endswith(WHOLE_MARK)]
    return [word + WHOLE_MARK for word in joined + words] + terms(" ".join(joined + whole))


def _saturated(number: int) -> float:
    return 2.5 * number / (number + 1.5)


def _guessed_weights(task: Task) -> dict[str, float]:
    """Weigh the terms of the caller's guesses. A whole name counts for more than its parts."""
    weights: dict[str, float] = {}
    for guess in task.guesses:
        for word_terms in map(terms, re.findall(r"\w+", guess[:200])):
            for term in word_terms:
                if term not in STOP_TERMS:
                    weights[term] = max(weights.get(term, 0), 1.0 if term == word_terms[-1] else 0.4)
    return weights


def build_query(task: Task, view: View, lookup: PathLookup) -> Query:
    title, prose, code = terms(task.title), terms(task.prose), terms(task.code)
    in_title, in_prose = Counter(title + _other_spellings(task.title)), Counter(prose)
    in_opening = Counter((title + prose)[:_OPENING_TERMS])
    in_text = in_title + in_prose + Counter(code)
    in_names = Counter({term: number for name, number in task.names.items() for term in terms(name)[-1:]})
    ignored = STOP_TERMS | (QUESTION_TERMS - in_names.keys() if task.is_question else set())
    guessed = _guessed_weights(task)
    frequencies = view.frequencies((in_text.keys() - ignored or set(title)) | guessed.keys())
    in_text = Counter({term: number for term, number in in_text.items() if term not in ignored}) or in_text
    weak = _TASK_TERMS | set(terms(_ROLE_TERMS.get(task.wanted, "")))
    rows = {}  # Each row holds the term's rarity, and then its weight in each channel.
    for term, (files, sources) in frequencies.items():
        idf = rarity(files, lookup.captured)
        if task.wanted == Role.SOURCE:
            idf = (idf + rarity(max(sources, 1), lookup.sources)) / 2
        strength = idf * (0.35 if term in weak and term not in in_names else 1.0)
        if term not in in_text:
            rows[term] = (idf, 0.0, 0.0, 0.0, 0.0, 0.0, idf * guessed[term])
            continue
        rows[term] = (
            idf,
            strength * (_saturated(in_text[term]) + 0.5 * (term in in_title)),
            strength * (term in in_title),
            strength * _saturated(in_prose[term] + in_title[term]),
            strength * _saturated(in_names[term]),
            idf * _saturated(in_opening[term]),
            idf * guessed.get(term, 0),
        )
    # A term that no source file contains is mostly the reporter's own name for something.
    worth = {term: row[1] * (1.0 if frequencies[term][1] else 0.5) + 2 * row[2] for term, row in rows.items()}
    chosen = sorted(rows, key=lambda term: (-worth[term], term))[:_MOST_TERMS]
    chosen += sorted(guessed.keys() & rows.keys() - set(chosen))[:_MOST_TERMS]
    table = np.array([rows[term] for term in chosen], np.float32).reshape(-1, 1 + len(CHANNELS))
    sequence = single_words(title + prose + code)
    unknown = [term for term in title if term not in frequencies and term not in ignored | weak]
    title_length = len(single_words(title))
    return Query(chosen, table[:, 0], table[:, 1:], sequence[:_LONGEST_SEQUENCE], title_length, unknown)
