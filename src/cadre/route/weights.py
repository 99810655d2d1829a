"""What each signal is worth. `benchmarks/fit.py` fits the numbers in `weights.json`."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cadre.model import Role
from cadre.route.query import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Table = Mapping[str, tuple[float, float]]

# These are set, not fitted: the tasks that weights are fitted on only ever ask for source files.
_UNWANTED = {
    Role.SOURCE: -4.0,
    Role.EXAMPLE: -3.0,
    Role.VENDORED: -3.0,
    Role.CONFIG: -4.0,
    Role.CHANGELOG: -7.0,
    Role.DATA: -6.0,
}
_UNWANTED_OTHERWISE = -5.0
# Settings are as often declared in code, and decisions are docs too.
_NEARLY_WANTED = {
    (Role.CONFIG, Role.SOURCE): -0.5,
    (Role.CONFIG, Role.DOC): -3.0,
    (Role.DOC, Role.ADR): 0.0,
    (Role.ADR, Role.DOC): -2.0,
}
ASKED_BY_NAME = 10.0


class Weights(NamedTuple):
    """For each signal, its weight in a one-line task and in a full report. Tasks in between get a blend."""

    files: Table
    passages: Table


@cache
def shipped() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def weighted(columns: Mapping[str, Floats], table: Table, length: float) -> Floats:
    """A row for each item and a column for each signal: its part of the score."""
    short, long = np.array([table.get(name, (0, 0)) for name in columns], np.float32).T
    parts: Floats = np.stack(list(columns.values()), axis=1, dtype=np.float32) * (
        short + length * (long - short)
    )
    return parts


def role_offset(wanted: Role, role: Role) -> float:
    if role == wanted:
        return 0.0
    return _NEARLY_WANTED.get((wanted, role), _UNWANTED.get(role, _UNWANTED_OTHERWISE))
