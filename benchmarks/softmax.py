"""Fitting a linear model that picks the right rows out of each group, by Newton's method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# How hard weights are pulled to 0, and a signal's three weights to each other.
_SHRINK, _TIE, _LOOSE_TIE = 1.0, 10.0, 2.0


class Group(NamedTuple):
    signals: np.ndarray
    offsets: np.ndarray
    right: np.ndarray
    blend: tuple[float, float, float]
    repo: str
    weight: float = 1.0


class Model:
    def __init__(self, groups: Sequence[Group]) -> None:
        sizes = [len(group.signals) for group in groups]
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._group = np.repeat(np.arange(len(groups)), sizes)
        self._rows = np.vstack(
            [np.hstack([each.signals * share for share in each.blend]) for each in groups],
            dtype=np.float32,
        )
        self._offsets = np.concatenate([group.offsets for group in groups])
        self._targets = np.concatenate([group.right / group.right.sum() for group in groups])
        self._repos = np.array([group.repo for group in groups])
        self._weights = np.array([group.weight for group in groups])
        one = np.eye(self._rows.shape[1] // 3)
        ties = _TIE * np.array([[1, -1, 0], [-1, 1, 0], [0, 0, 0]]) + _LOOSE_TIE * np.array(
            [[1, 0, -1], [0, 0, 0], [-1, 0, 1]]
        )
        self._penalty = _SHRINK * np.eye(3 * len(one)) + np.kron(ties, one)
        self._on_all = self._fitted(np.zeros(len(self._penalty)), self._weights)

    def weights(self, without: str = "") -> np.ndarray:
        """A row for each signal: its weight in a one-line task, in a report and in a question."""
        return self._fitted(self._on_all, self._weights * (self._repos != without)).reshape(3, -1).T

    def _chances(self, weights: np.ndarray) -> np.ndarray:
        scores = self._rows @ weights.astype(np.float32) + self._offsets
        raised = np.exp(scores - np.maximum.reduceat(scores, self._starts)[self._group])
        return raised / np.add.reduceat(raised, self._starts)[self._group]

    def _loss(self, weights: np.ndarray, counts: np.ndarray) -> float:
        surprise = -self._targets * np.log(self._chances(weights) + 1e-12)
        return surprise @ counts[self._group] + weights @ self._penalty @ weights / 2

    def _step(self, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
        chances, rows = self._chances(weights).astype(np.float32), self._rows
        by_row = counts[self._group].astype(np.float32)
        slope = rows.T @ ((chances - self._targets.astype(np.float32)) * by_row) + self._penalty @ weights
        centred = rows - np.add.reduceat(rows * chances[:, None], self._starts)[self._group]
        centred *= np.sqrt(chances * by_row)[:, None]
        return np.linalg.solve(centred.T @ centred + self._penalty, slope)

    def _fitted(self, weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The loss is convex, so the start only decides how long this takes."""
        loss = self._loss(weights, counts)
        while True:
            step = self._step(weights, counts)
            while (after := self._loss(weights - step, counts)) > loss + 1e-3:
                step /= 2
            weights, gain, loss = weights - step, loss - after, after
            if gain < 0.02:
                return weights
