"""The named signals of each candidate file and passage. `weights.json` says what each is worth."""

import math
from typing import NamedTuple

from cadre.base.model import Role
from cadre.route import candidates
from cadre.route.corpus import Corpus
from cadre.route.mentions import find_mentions, path_lookup
from cadre.route.query import Ints, Query, weigh
from cadre.route.signals import names, shape, words
from cadre.route.signals.asked import read_asked
from cadre.route.signals.links import read_links
from cadre.route.signals.past import read_history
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
    """0 for a one-line task, up to 1 for a full report."""
    unknown: tuple[str, ...]
    """Words of the title that no file holds."""
    paths: list[str]
    roles: list[Role]
    reasons: list[tuple[str, ...]]
    files: Columns
    passages: Columns
    set_for_files: Columns
    """Parts of the score that take no weight."""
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
        return (0, 0, 1) if self.task.question else (1 - self.length, self.length, 0)


def extract(task: Task, view: View) -> Signals | None:
    """None if no file has anything to do with the task."""
    candidates.search_ahead(task, view)
    lookup = path_lookup(view)
    query = weigh(task, view, (lookup.captured, lookup.sources))
    mentions = find_mentions(task, view, lookup)
    evidence = candidates.gather_evidence(task, query, mentions, view)
    paths = candidates.choose(task, query, mentions, evidence, view)
    if not paths:
        return None
    documents = view.documents(paths)
    table = Table(
        task,
        query,
        mentions,
        evidence,
        view,
        paths,
        Corpus([documents[path] for path in paths], query.terms, query.sequence),
    )
    words.read_files(table, max(lookup.source_terms / max(lookup.sources, 1), 300))
    words.read_passages(table)
    words.read_phrases(table)
    names.read_paths(table)
    names.read_definitions(table)
    names.read_lines(table)
    shape.read_files(table)
    shape.read_passages(table)
    read_history(table)
    read_links(table)
    spelled, corpus = spellings(table), table.corpus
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
        *read_asked(table),
        corpus.passage_file,
        corpus.start,
        corpus.end,
        corpus.characters,
        relations(table),
        query,
    )
