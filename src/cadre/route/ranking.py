"""Files for a task, best first, and the probability that the task needs each passage."""

from collections.abc import Iterable, Mapping, Sequence
from threading import Thread
from typing import NamedTuple

import numpy as np

from cadre.base.model import ROLES_BY_INTENT, Role
from cadre.base.text import vocabulary
from cadre.route import vectors
from cadre.route.query import Floats, Ints, Query
from cadre.route.request import BriefingRequest, check_task
from cadre.route.signals.asked import ASKED_FOR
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
    """Each named part of its score."""
    reasons: tuple[str, ...]
    best_lines: tuple[int, int]
    """Its likeliest passage; (0, 0) for an empty file."""
    copies: int = 0
    """How many near copies matched too. They are not ranked."""


class RankedPassage(NamedTuple):
    path: str
    start: int
    end: int
    characters: int
    chance: float
    parts: Floats
    """The parts of its score within its file, in the order of `Ranking.passage_signals`."""


class Ranking(NamedTuple):
    task: Task
    files: tuple[RankedFile, ...] = ()
    passages: tuple[RankedPassage, ...] = ()
    """Likeliest first."""
    passage_signals: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """Words of the title that no file holds."""
    query: Query | None = None
    step_weights: Sequence[Mapping[str, float]] = ()


def _shares(scores: Floats, groups: Ints) -> Floats:
    """A softmax within each group."""
    best = np.full(groups.max(initial=0) + 1, -np.inf, np.float32)
    np.maximum.at(best, groups, scores)
    raised = np.exp(scores - best[groups])
    shares: Floats = raised / np.bincount(groups, raised)[groups]
    return shares


def pooled(passage_scores: Floats, passage_file: Ints, files: int) -> Floats:
    """A soft maximum of each file's passage scores."""
    return np.log1p(np.bincount(passage_file, np.exp(2 * passage_scores.astype(float)), files)) / 4


def own_columns(signals: Signals, passages: WeightTable) -> Columns:
    scores = weighted(signals.passages, passages, signals.blend).sum(axis=1)
    return signals.files | {POOLED: pooled(scores, signals.passage_file, len(signals.paths))}


def relatives_columns(signals: Signals, own: Columns, files_alone: WeightTable) -> Columns:
    """A change seldom stays in one file, so each file passes a share of its probability to related ones."""
    scores = weighted(own, files_alone, signals.blend).sum(axis=1) + sum(signals.set_for_files.values())
    probability = _shares(scores, np.zeros(len(scores), np.intp))
    return {name: np.sqrt(probability @ ties) for name, ties in signals.relations.items()}


def _folded(files: Iterable[RankedFile]) -> tuple[RankedFile, ...]:
    """The likeliest of some near copies stands for them all."""
    first: dict[str, RankedFile] = {}
    for file in files:
        key = file.path if file.parts[ASKED_FOR] else family_of_copies(file.path) or file.path
        first[key] = first[key]._replace(copies=first[key].copies + 1) if key in first else file
    return tuple(first.values())


def score(signals: Signals, weights: Weights) -> Ranking:
    """Passages are scored first, since the best of them are a signal for their file."""
    fitted = weighted(signals.passages, weights.passages, signals.blend)
    passage_parts = np.column_stack((fitted, *signals.set_for_passages.values()))
    columns = own_columns(signals, weights.passages)
    columns |= relatives_columns(signals, columns, weights.files_alone)
    file_parts = np.column_stack(
        (weighted(columns, weights.files, signals.blend), *signals.set_for_files.values())
    )
    file_scores = file_parts.sum(axis=1)
    file_chance = _shares(file_scores, np.zeros(len(file_scores), np.intp))
    within = _shares(passage_parts.sum(axis=1), signals.passage_file)
    chance = within * file_chance[signals.passage_file]

    # An import block is often edited, but it is no place to send a reader.
    places = np.argsort(within * (1 - signals.passages["imports"]), kind="stable")
    best_row = dict(zip(signals.passage_file[places].tolist(), places.tolist(), strict=True))
    names = [*columns, *signals.set_for_files]
    files = _folded(
        RankedFile(
            signals.paths[file],
            signals.roles[file],
            float(file_chance[file]),
            dict(zip(names, file_parts[file].tolist(), strict=True)),
            signals.reasons[file],
            (int(signals.start[best_row[file]]), int(signals.end[best_row[file]]))
            if file in best_row
            else (0, 0),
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
    return Ranking(
        signals.task,
        files,
        passages,
        (*signals.passages, *signals.set_for_passages),
        signals.unknown,
        signals.query,
        weights.steps,
    )


def rank(view: View, text: str, wanted: Role | None = None, guesses: Sequence[str] = ()) -> Ranking:
    """`wanted` overrides the kind of file that the text seems to ask for."""
    task = read_task(text, guesses)
    task = task._replace(wanted=wanted or task.wanted)
    signals = extract(task, view)
    return score(signals, shipped()) if signals else Ranking(task)


def rank_request(view: View, request: BriefingRequest) -> Ranking:
    """The ranking for a briefing. It is empty where the request has only pinned files or notes, and no task."""
    if not request.task and (request.pins or request.notes):
        return Ranking(read_task(""))
    check_task(request.task)
    vocabulary.load_ahead()
    # Only a question needs the word vectors, which then load beside the ranking.
    if read_task(request.task[:300]).form is not Form.CHANGE:
        Thread(target=vectors.table).start()
    wanted = next(iter(ROLES_BY_INTENT.get(request.intent, ())), None)
    return rank(view, request.task, wanted, request.terms)
