"""The table of signals, together with the inputs that they are computed from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cadre.base.model import Role
from cadre.base.text.terms import terms
from cadre.route.candidates import Evidence
from cadre.route.corpus import Corpus, maxima, summed_rows
from cadre.route.mentions import Mentions
from cadre.route.query import Flags, Floats, Query
from cadre.route.task import Task
from cadre.store.view import View

Columns = dict[str, Floats]


@dataclass
class Table:
    """`files` maps each signal to a value for each of `paths`, and `passages` to a value for each passage."""

    task: Task
    query: Query
    mentions: Mentions
    evidence: Evidence
    view: View
    paths: list[str]
    corpus: Corpus
    files: Columns = field(default_factory=dict)
    passages: Columns = field(default_factory=dict)

    @cached_property
    def roles(self) -> list[Role]:
        return [self.view.files[path].role for path in self.paths]

    @cached_property
    def file_numbers(self) -> dict[str, int]:
        return {path: file for file, path in enumerate(self.paths)}

    @cached_property
    def wanted(self) -> Flags:
        """Which files are of the kind that the task asks for."""
        return np.array([role == self.task.wanted for role in self.roles])

    @cached_property
    def in_file(self) -> Floats:
        """How often each file contains each term of the query."""
        return summed_rows(self.corpus.passage_file, self.corpus.files, self.corpus.in_passage)

    def by_path(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(path, 0) for path in self.paths], np.float32)

    def passages_at(self, path: str, line: int) -> Flags:
        corpus, file = self.corpus, self.file_numbers.get(path, -1)
        matches: Flags = (corpus.passage_file == file) & (corpus.start <= line) & (line <= corpus.end)
        return matches

    def best_in_file(self, by_passage: Floats) -> Floats:
        return maxima(self.corpus.passage_file, self.corpus.files, by_passage)

    def among_files(self, by_file: Floats) -> Floats:
        """Scale the values so that the best file of the wanted kind has 1."""
        return _relative(by_file, self.wanted)

    def among_passages(self, by_passage: Floats) -> Floats:
        return _relative(by_passage, self.wanted[self.corpus.passage_file])

    def within_file(self, by_passage: Floats) -> Floats:
        return by_passage / np.maximum(self.best_in_file(by_passage), 1e-6)[self.corpus.passage_file]

    def term_of(self, name: str) -> int:
        """Return the number of the corpus's term for a whole name, or -1."""
        return next((self.corpus.ids.get(term, -1) for term in terms(name)[-1:]), -1)

    def is_named(self, names: Iterable[str]) -> Flags:
        """Return for each definition whether it has one of these names, in any case or spelling."""
        return np.isin(self.corpus.name_term, np.array([self.term_of(name) for name in names], np.intp))


def _relative(values: Floats, among: Flags) -> Floats:
    best = (values[among] if among.any() else values).max(initial=0)
    return np.minimum(values / best, 1.5) if best > 0 else values
