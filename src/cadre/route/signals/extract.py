"""Computes the named signals of each candidate file and passage. `weights.json` holds their weights."""

import math
from typing import NamedTuple

from cadre.base.model import Role
from cadre.route import candidates
from cadre.route.corpus import Corpus
from cadre.route.mentions import find_mentions, path_lookup
from cadre.route.query import Ints, Query, build_query
from cadre.route.signals import names, shape, words
from cadre.route.signals.explicit import fixed_scores
from cadre.route.signals.history import add_history_signals
from cadre.route.signals.links import add_link_signals
from cadre.route.signals.reasons import reasons, spellings
from cadre.route.signals.relations import relations
from cadre.route.signals.table import Columns, Table
from cadre.route.task import Task
from cadre.store.view import View

_WORDS_IN_A_LINE = 12
_WORDS_IN_A_REPORT = 60


class Signals(NamedTuple):
    task: Task
    length: float
    """The task's length, from 0 for one line to 1 for a full report."""
    unknown: tuple[str, ...]
    """The words of the title that no file contains."""
    paths: list[str]
    roles: list[Role]
    reasons: list[tuple[str, ...]]
    files: Columns
    passages: Columns
    set_for_files: Columns
    """The fixed parts of the files' scores, which are not multiplied by a weight."""
    set_for_passages: Columns
    passage_file: Ints
    start: Ints
    end: Ints
    characters: Ints
    relations: Columns
    query: Query

    @property
    def blend(self) -> tuple[float, float, float]:
        """The shares to which the task is a one-line request, an issue report and a question."""
        return (0, 0, 1) if self.task.is_question else (1 - self.length, self.length, 0)


def extract(task: Task, view: View) -> Signals | None:
    """Choose the candidate files and compute their signals. Return None if no file matches the task at all."""
    candidates.search_ahead(task, view)
    lookup = path_lookup(view)
    query = build_query(task, view, lookup)
    mentions = find_mentions(task, view, lookup)
    evidence = candidates.gather_evidence(task, query, mentions, view)
    paths = candidates.choose_paths(task, query, mentions, evidence, view)
    if not paths:
        return None
    documents = view.documents(paths)
    corpus = Corpus([documents[path] for path in paths], query.terms, query.sequence)
    table = Table(task, query, mentions, evidence, view, paths, corpus)
    words.add_file_signals(table, max(lookup.source_terms / max(lookup.sources, 1), 300))
    words.add_passage_signals(table)
    words.add_phrase_signals(table)
    names.add_path_signals(table)
    names.add_definition_signals(table)
    names.add_line_signals(table)
    shape.add_file_signals(table)
    shape.add_passage_signals(table)
    add_history_signals(table)
    add_link_signals(table)
    spelled = spellings(task)
    length = math.log(max(len(query.sequence) / _WORDS_IN_A_LINE, 1), _WORDS_IN_A_REPORT / _WORDS_IN_A_LINE)
    return Signals(
        task,
        min(length, 1.0),
        tuple(dict.fromkeys(spelled.get(term, term) for term in query.unknown)),
        paths,
        table.roles,
        reasons(table, spelled),
        table.files,
        table.passages,
        *fixed_scores(table),
        corpus.passage_file,
        corpus.start,
        corpus.end,
        corpus.characters,
        relations(table),
        query,
    )
