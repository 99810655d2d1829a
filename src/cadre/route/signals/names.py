"""Signals for the files, definitions and lines that the task names explicitly."""

import re
from itertools import pairwise

import numpy as np

from cadre.base.model import Role
from cadre.base.text.terms import STOP_TERMS, terms
from cadre.route.corpus import maxima, totals
from cadre.route.mentions import MOST_NAMES, module_parts
from cadre.route.query import single_words
from cadre.route.signals.table import Table

_MOST_FRAMES = 60
_OPENING_WORDS = 70
_NOT_A_LETTER = re.compile(r"\W|_")


def add_path_signals(table: Table) -> None:
    task, mentions = table.task, table.mentions
    frames = [frame.path for frame in mentions.frames if table.view.files[frame.path].role == Role.SOURCE]
    depths = {path: 1 / (1 + depth) for depth, path in enumerate(dict.fromkeys(reversed(frames)))}
    # Without its spaces, "bound field" contains the name of `boundfield.py`.
    text = _NOT_A_LETTER.sub("", f"{task.title}{task.prose}{task.code}".lower())
    modules = [module_parts(path)[-1] for path in table.paths]
    stems = [_NOT_A_LETTER.sub("", module.lower()).removesuffix("s") for module in modules]
    name_words = [set(single_words(terms(module.partition(".")[0]))) - STOP_TERMS for module in modules]
    opening = set(table.query.sequence[:_OPENING_WORDS])
    table.files |= {
        "share of its name": np.array([len(words & opening) / (len(words) + 0.5) for words in name_words]),
        "path named": np.maximum(table.by_path(mentions.paths), table.by_path(mentions.modules) / 4),
        "in the stack trace": table.by_path(depths),
        "file name spelled out": np.array([min(len(stem), 10) / 10 * (stem in text) for stem in stems]),
    }


def add_definition_signals(table: Table) -> None:
    corpus, task = table.corpus, table.task
    namesakes = totals(corpus.name_term, len(corpus.ids), table.wanted[corpus.definition_file])
    share = 1 / np.sqrt(np.maximum(namesakes[corpus.name_term], 1))
    named = table.is_named(task.names) * share
    task_pairs = [
        table.term_of(outer) * len(corpus.ids) + table.term_of(inner)
        for parts in task.dotted[:MOST_NAMES]
        for outer, inner in pairwise(parts)
        if min(table.term_of(outer), table.term_of(inner)) > 0
    ]
    passage_pairs = corpus.of_class(corpus.name_term) * len(corpus.ids) + corpus.of_owner(corpus.name_term)
    table.files |= {
        "defines a name in the title": np.log1p(2 * table.by_path(table.evidence.title_names)),
        "defines a name": maxima(corpus.definition_file, corpus.files, named),
        "defines a guessed name": np.log1p(table.by_path(table.evidence.guesses)),
        "defines a word of the title": np.log1p(table.by_path(table.evidence.words)),
    }
    table.passages |= {
        "named in the title": corpus.of_owner(table.is_named(task.title_names) * share),
        "named": corpus.of_owner(named),
        "guessed by name": corpus.of_owner(table.is_named(task.guessed_names) * share),
        "named with its class": np.isin(passage_pairs, task_pairs).astype(np.float32),
    }


def add_line_signals(table: Table) -> None:
    """Score passages by the lines that the task names. Nearness counts, as a report may be about another version."""
    corpus = table.corpus
    nearness = np.zeros(corpus.passages, np.float32)
    for frame in table.mentions.frames[-_MOST_FRAMES:]:
        if frame.line and frame.path in table.file_numbers:
            rows = np.flatnonzero(corpus.passage_file == table.file_numbers[frame.path])
            distance = np.maximum(corpus.start[rows] - frame.line, frame.line - corpus.end[rows]).clip(0)
            nearness[rows] = np.maximum(nearness[rows], 1 / (1 + distance / 15))
    table.passages["line named"] = nearness
    shown = np.zeros(corpus.passages, np.float32)
    for (path, line), score in table.evidence.visible_text.items():
        on_line = table.passages_at(path, line)
        shown[on_line] = np.maximum(shown[on_line], score)
    table.passages["shows matching text"] = shown
    table.files["shows matching text"] = table.best_in_file(shown)
