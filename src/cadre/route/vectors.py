"""Word vectors: terms that mean much the same point the same way. `benchmarks/word_vectors.py` makes the table."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cadre.base.text.terms import STOP_TERMS
from cadre.route.query import Floats

_TABLE_FILE = Path(__file__).with_name("vectors.npz")


class Table(NamedTuple):
    terms: list[str]
    rows: dict[str, int]
    vectors: Floats
    """Unit vectors, or zeros for a stop word such as `the`. A last row of zeros stands for any unknown term."""
    rarity: Floats
    """How informative each term is: from near 0 for one that is in most code, to just over 1."""

    def rows_of(self, wanted: Sequence[str]) -> list[int]:
        return [self.rows.get(term, -1) for term in wanted]


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return scaled


@cache
def table() -> Table:
    with np.load(_TABLE_FILE) as stored:
        known = stored["terms"].tobytes().decode().split(" ")
        vectors = np.pad(stored["vectors"], ((0, 1), (0, 0))).astype(np.float32)
        rarity = np.append(stored["rarity"], stored["rarity"].max()).astype(np.float32)
    # In place, because `unit` would make two more copies of the whole table.
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    rows = dict(zip(known, count()))
    vectors[[rows[term] for term in STOP_TERMS & rows.keys()]] = 0
    return Table(known, rows, vectors, rarity)
