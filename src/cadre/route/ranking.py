"""Ranks the files for a task, and gives each passage the probability that the task needs it."""

from collections.abc import Iterable, Mapping, Sequence
from threading import Thread
from typing import NamedTuple

import numpy as np

from cadre.base.model import ROLES_BY_INTENT, Role
from cadre.base.text import vocabulary
from cadre.route import vectors
from cadre.route.query import Floats, Ints, Query
from cadre.route.request import BriefingRequest, check_task
from cadre.route.signals.explicit import ASKED_FOR
from cadre.route.signals.extract import Signals, extract
from cadre.route.signals.table import Columns
from cadre.route.task import Form, Task, read_task
from cadre.route.weights import Weights, WeightTable, shipped, weighted
from cadre.store.view import View
from cadre.syntax.roles import family_of_copies

POOLED = "best passages"
_MOST_PASSAGES = 600


class RankedFile(NamedTuple):
    path: str
    role: Role
    chance: float
    parts: dict[str, float]
    """Each signal's part of the file's score."""
    reasons: tuple[str, ...]
    best_lines: tuple[int, int]
    """The first and last line of the file's likeliest passage, or (0, 0) for an empty file."""
    copies: int = 0
    """How many near copies matched too. They are not ranked."""


class RankedPassage(NamedTuple):
    path: str
    start: int
    end: int
    characters: int
    chance: float
    parts: Floats
    """The parts of the passage's score within its file, in the order of `Ranking.passage_signals`."""


class Ranking(NamedTuple):
    task: Task
    files: tuple[RankedFile, ...] = ()
    passages: tuple[RankedPassage, ...] = ()
    """The passages of all candidate files, likeliest first."""
    passage_signals: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """The words of the title that no file contains."""
    query: Query | None = None
    step_weights: Sequence[Mapping[str, float]] = ()


def _softmax(scores: Floats, groups: Ints | None = None) -> Floats:
    """Turn scores into probabilities, within each group if groups are given."""
    if groups is None:
        groups = np.zeros(len(scores), np.intp)
    best = np.full(groups.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(best, groups, scores)
    raised = np.exp(scores - best[groups])
    shares: Floats = raised / np.bincount(groups, raised)[groups]
    return shares


def own_columns(signals: Signals, passages: WeightTable) -> Columns:
    """Return the files' signals, and one more: a soft maximum of each file's passage scores."""
    scores = weighted(signals.passages, passages, signals.blend).sum(axis=1)
    totals = np.bincount(signals.passage_file, np.exp(2 * scores.astype(float)), len(signals.paths))
    return signals.files | {POOLED: np.log1p(totals) / 4}


def relatives_columns(signals: Signals, columns: Columns, files_alone: WeightTable) -> Columns:
    """Return the probability that each file receives from related files, since a change seldom stays in one."""
    scores = weighted(columns, files_alone, signals.blend).sum(axis=1) + sum(signals.set_for_files.values())
    probability = _softmax(scores)
    return {name: np.sqrt(probability @ links) for name, links in signals.relations.items()}


def _fold_copies(files: Iterable[RankedFile]) -> tuple[RankedFile, ...]:
    """Keep only the likeliest file of each family of near copies, and count the others in its `copies`."""
    first: dict[str, RankedFile] = {}
    for file in files:
        key = file.path if file.parts[ASKED_FOR] else family_of_copies(file.path) or file.path
        first[key] = first[key]._replace(copies=first[key].copies + 1) if key in first else file
    return tuple(first.values())


def score(signals: Signals, weights: Weights) -> Ranking:
    """Score the passages and then the files, because a file's best passages are one of its signals."""
    fitted = weighted(signals.passages, weights.passages, signals.blend)
    passage_parts = np.column_stack((fitted, *signals.set_for_passages.values()))
    columns = own_columns(signals, weights.passages)
    columns |= relatives_columns(signals, columns, weights.files_alone)
    fitted = weighted(columns, weights.files, signals.blend)
    file_parts = np.column_stack((fitted, *signals.set_for_files.values()))
    file_scores = file_parts.sum(axis=1)
    file_chance = _softmax(file_scores)
    chance_in_file = _softmax(passage_parts.sum(axis=1), signals.passage_file)
    chance = chance_in_file * file_chance[signals.passage_file]

    # An import block is often edited, but it is no place to send a reader.
    worst_first = np.argsort(chance_in_file * (1 - signals.passages["imports"]), kind="stable")
    best_row = dict(zip(signals.passage_file[worst_first].tolist(), worst_first.tolist(), strict=True))
    best_lines = {file: (int(signals.start[row]), int(signals.end[row])) for file, row in best_row.items()}
    names = [*columns, *signals.set_for_files]
    files = _fold_copies(
        RankedFile(
            signals.paths[file],
            signals.roles[file],
            float(file_chance[file]),
            dict(zip(names, file_parts[file].tolist(), strict=True)),
            signals.reasons[file],
            best_lines.get(file, (0, 0)),
        )
        for file in np.argsort(-file_scores, kind="stable").tolist()
        if signals.reasons[file]
    )
    passages = tuple(
        RankedPassage(
            signals.paths[signals.passage_file[row]],
            int(signals.start[row]),
            int(signals.end[row]),
            int(signals.characters[row]),
            float(chance[row]),
            passage_parts[row],
        )
        for row in np.argsort(-chance, kind="stable")[:_MOST_PASSAGES].tolist()
    )
    signal_names = (*signals.passages, *signals.set_for_passages)
    return Ranking(signals.task, files, passages, signal_names, signals.unknown, signals.query, weights.steps)


def rank(view: View, text: str, wanted: Role | None = None, guesses: Sequence[str] = ()) -> Ranking:
    """Rank the files for a task's text. `wanted` overrides the kind of file that the text seems to ask for."""
    task = read_task(text, guesses)
    task = task._replace(wanted=wanted or task.wanted)
    signals = extract(task, view)
    return score(signals, shipped()) if signals else Ranking(task)


def rank_request(view: View, request: BriefingRequest) -> Ranking:
    """Rank the files for a briefing. The ranking is empty if the request has pinned files or notes but no task."""
    if not request.task and (request.pins or request.notes):
        return Ranking(read_task(""))
    check_task(request.task)
    vocabulary.load_ahead()
    # Only a question needs the word vectors, which then load while the ranking runs.
    if read_task(request.task[:300]).form is not Form.CHANGE:
        Thread(target=vectors.table).start()
    wanted = next(iter(ROLES_BY_INTENT.get(request.intent, ())), None)
    return rank(view, request.task, wanted, request.terms)
