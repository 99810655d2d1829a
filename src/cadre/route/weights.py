"""What each signal is worth. `benchmarks/fit.py` fits the numbers in `weights.json`."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cadre.route.query import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WeightTable = Mapping[str, Sequence[float]]

# The weights say what gets edited. A question wants what explains, so for it these count less or the other way.
_IN_A_QUESTION = {
    "changed lately": 0.3,
    "changed often": 0.3,
    "just changed": 0.0,
    "folder depth": 0.0,
    "used in matching docs": 0.0,
    "imports": -3.0,
    "declares a type": 0.3,
    "head of a definition": -1.0,
    "lines of code": 0.4,
    "exported": 0.0,
    "words in name": 5.0,
}


class Weights(NamedTuple):
    """For each signal, its weight in a one-line task and in a full report. Tasks in between get a blend."""

    files: WeightTable
    passages: WeightTable


@cache
def shipped() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def weighted(columns: Mapping[str, Floats], table: WeightTable, length: float, question: bool) -> Floats:
    """A row for each item and a column for each signal: its part of the score."""
    short, long = np.array([table[name] for name in columns], np.float32).T
    weights = short + length * (long - short)
    if question:
        weights *= [_IN_A_QUESTION.get(name, 1.0) for name in columns]
    parts: Floats = np.stack(list(columns.values()), axis=1, dtype=np.float32) * weights
    return parts
