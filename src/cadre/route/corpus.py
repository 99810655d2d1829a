"""Holds the candidate files as flat arrays, so that all their passages are scored without a Python loop."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cadre.base.model import Document
from cadre.base.text.terms import LINE_BREAK, WHOLE_MARK
from cadre.route.query import Flags, Floats, Ints

Value = TypeVar("Value", bound=np.generic)

# Once glibc has freed a block this large, it reuses the memory of smaller ones. Otherwise it would get each of the
# arrays below from the system anew, which takes a sixth of a query's time.
np.empty(30 << 20, np.uint8)


def _unpack_rows(blobs: Sequence[bytes], columns: int) -> tuple[Ints, Ints]:
    """Return the rows packed in the files' blobs as one array, and the file number of each row."""
    rows = np.frombuffer(b"".join(blobs), np.int32).reshape(-1, columns).astype(np.intp)
    return rows, np.repeat(np.arange(len(blobs)), [len(blob) // (4 * columns) for blob in blobs])


def totals(groups: Ints, size: int, values: Flags | Floats | Ints | None = None) -> Floats:
    return np.bincount(groups, values, size).astype(np.float32)


def distinct(keys: Ints) -> Ints:
    """Return the distinct keys, sorted. This is several times faster than `np.unique`, which hashes first."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def maxima(groups: Ints, size: int, values: Floats) -> Floats:
    """Return the greatest value in each group, and at least 0."""
    best = np.zeros(size, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32))
    return best


class Corpus:
    """The terms, definitions and passages of some files, each identified by a number.

    Term 0 is the line break, and terms 1 to `width` are the query's. Every occurrence of a term lies in a slot. The
    slots are the files' paths, then the definitions' names, then the passages. A passage's owner is the definition
    that it belongs to.
    """

    def __init__(
        self, documents: Sequence[Document], query_terms: Sequence[str] = (), phrase: Sequence[str] = ()
    ) -> None:
        self.width = len(query_terms)
        self.ids: dict[str, int] = defaultdict(count().__next__)
        for term in (LINE_BREAK, *query_terms):
            _ = self.ids[term]
        self.sequence = np.fromiter(map(self.ids.__getitem__, phrase), np.intp)
        self.task_terms = len(self.ids)

        outline, self.definition_file = _unpack_rows([document.outline for document in documents], 5)
        passages, self.passage_file = _unpack_rows([document.passages for document in documents], 6)
        self.files, self.definitions, self.passages = len(documents), len(outline), len(passages)
        self._first_definition = first = np.searchsorted(self.definition_file, np.arange(self.files + 1))
        outer, self.kind, self.definition_start, self.definition_end, self.exported = outline.T
        self.start, self.end, owner, self.characters, self.comment_lines, self.import_lines = passages.T
        # "No definition" is stored as one past the last definition, so that it can index a padded array.
        self.outer = np.where(outer < 0, self.definitions, outer + first[self.definition_file])
        self.owner = np.where(owner < 0, self.definitions, owner + first[self.passage_file])
        self._read_terms(documents)

    def _read_terms(self, documents: Sequence[Document]) -> None:
        first_passage = np.searchsorted(self.passage_file, np.arange(self.files + 1))
        terms: tuple[list[Ints], ...] = ([], [], [])
        lengths: tuple[list[Ints], ...] = ([], [], [])
        for file, document in enumerate(documents):
            vocabulary = np.fromiter(map(self.ids.__getitem__, document.vocabulary.split(" ")), np.intp)
            stream = np.frombuffer(document.stream, np.uint32)
            is_break = stream == 0
            words, breaks = vocabulary.take(stream[~is_break]), np.append(is_break.nonzero(), len(stream))
            # The stream has a line for the path, a line for each name, and then the text.
            names = self._first_definition[file + 1] - self._first_definition[file]
            passage_ends = self.end[first_passage[file] : first_passage[file + 1]]
            last_lines = np.concatenate((np.arange(names + 1), names + passage_ends))
            # A line break's position, less the line breaks before it, is the number of words up to there.
            ends = np.append(0, breaks[last_lines] - last_lines)
            for kind, (first, last) in enumerate(pairwise((0, 1, names + 1, len(ends) - 1))):
                terms[kind].append(words[ends[first] : ends[last]])
                lengths[kind].append(ends[first + 1 : last + 1] - ends[first:last])
        length = np.concatenate([*chain(*lengths)])
        size = len(length)
        self.term, self.slot = np.concatenate([*chain(*terms)]), np.repeat(np.arange(size), length)
        self.path_length, self.name_length, self.passage_length = self.split(length.astype(np.float32))
        self._names_start, self._text_start = self.slot.searchsorted([self.files, size - self.passages])
        hits = np.flatnonzero(self.term <= self.width)
        cells = self.slot[hits] * self.width + self.term[hits] - 1
        counts = np.zeros(size * self.width, np.float32)
        np.add.at(counts, cells, np.float32(1))
        self.in_path, self.in_name, self.in_passage = self.split(counts.reshape(size, self.width))
        self.is_whole = np.fromiter((term[-1] == WHOLE_MARK for term in self.ids), bool, len(self.ids))

    def split(self, by_slot: Floats) -> list[Floats]:
        """Split an array with a row for each slot into the rows of paths, of names and of passages."""
        return np.split(by_slot, [self.files, self.files + self.definitions])

    @cached_property
    def name_term(self) -> Ints:
        """For each definition, the term that stands for its whole name, or 0 if there is none."""
        named = slice(self._names_start, self._text_start)
        name_terms = np.zeros(self.definitions, np.intp)
        name_terms[self.slot[named] - self.files] = self.term[named]
        return name_terms

    @cached_property
    def body(self) -> tuple[Ints, Ints]:
        """Two parallel arrays: every term in the files' text, and the passage in which it occurs."""
        return self.term[self._text_start :], self.slot[self._text_start :] - (self.files + self.definitions)

    def of_owner(self, by_definition: NDArray[Value]) -> NDArray[Value]:
        """Give each passage the value of the definition that it belongs to, or 0."""
        return _padded(by_definition)[self.owner]

    def of_class(self, by_definition: NDArray[Value]) -> NDArray[Value]:
        """Give each passage the value of the definition that encloses its owner, or 0."""
        return self.of_owner(_padded(by_definition)[self.outer])

    def best_of_owner(self, by_passage: Floats) -> Floats:
        """Give each passage the greatest value in its definition. A passage outside any keeps its value."""
        best = maxima(self.owner, self.definitions + 1, by_passage)[self.owner]
        return np.where(self.owner < self.definitions, best, by_passage)


def _padded(rows: NDArray[Value]) -> NDArray[Value]:
    return np.concatenate((rows, np.zeros((1, *rows.shape[1:]), rows.dtype)))


def summed_rows(groups: Ints, size: int, rows: Floats) -> Floats:
    """Add up the rows of a mostly empty table by group."""
    width = rows.shape[1]
    row, column = np.divmod(np.flatnonzero(rows != 0), width)
    return totals(groups[row] * width + column, size * width, rows[row, column]).reshape(size, width)


def bm25(
    counts: Floats, lengths: Floats, usual_length: float, weights: Floats, k: float = 1.2, b: float = 0.75
) -> Floats:
    """Return BM25 scores, with a row for each text and a column for each channel of the query."""
    damping = (k * (1 - b + b * lengths / usual_length)).astype(np.float32)
    scores: Floats = (counts / (counts + damping[:, None])) @ weights
    return scores
