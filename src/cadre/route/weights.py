"""Loads and applies the weights of the signals. `benchmarks/fit.py` fits the numbers in `weights.json`."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cadre.route.query import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WeightTable = Mapping[str, Sequence[float]]


class Weights(NamedTuple):
    """For each signal, its weight in a one-line task, in a full report and in a question.

    Files are scored with `files_alone`, and then with `files`, which also weighs the first scores of related files.
    `steps` has one set of weights for each round of scoring a flow's steps.
    """

    passages: WeightTable
    files_alone: WeightTable
    files: WeightTable
    steps: Sequence[Mapping[str, float]] = ()


@cache
def shipped() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def weighted(columns: Mapping[str, Floats], table: WeightTable, blend: Sequence[float]) -> Floats:
    """Return each signal's part of each item's score, with a row for each item and a column for each signal."""
    weights = np.array([table[name] for name in columns], np.float32) @ np.array(blend, np.float32)
    parts: Floats = np.stack(list(columns.values()), axis=1, dtype=np.float32) * weights
    return parts
