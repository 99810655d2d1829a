"""The files, definitions and lines that the task names outright."""

import re
from itertools import pairwise

import numpy as np

from cadre.base.model import Role
from cadre.base.text.terms import STOP_TERMS, WHOLE_MARK, terms
from cadre.route.corpus import maxima, totals
from cadre.route.mentions import MOST_NAMES, module_parts
from cadre.route.signals.table import Table

_MOST_FRAMES = 60
_OPENING = 70
_NOT_A_LETTER = re.compile(r"\W|_")


def read_paths(table: Table) -> None:
    task, mentions = table.task, table.mentions
    frames = [frame.path for frame in mentions.frames if table.view.files[frame.path].role == Role.SOURCE]
    depths = {path: 1 / (1 + depth) for depth, path in enumerate(dict.fromkeys(reversed(frames)))}
    # Without its gaps, "bound field" holds the name of `boundfield.py`.
    text = _NOT_A_LETTER.sub("", f"{task.title}{task.prose}{task.code}".lower())
    stems = [_NOT_A_LETTER.sub("", module_parts(path)[-1].lower()).removesuffix("s") for path in table.paths]
    own_words = [set(terms(module_parts(path)[-1].partition(".")[0])) - STOP_TERMS for path in table.paths]
    own_words = [{term for term in words if not term.endswith(WHOLE_MARK)} for words in own_words]
    said = set(table.query.sequence[:_OPENING])
    table.files |= {
        "share of its name": np.array([len(words & said) / (len(words) + 0.5) for words in own_words]),
        "path named": np.maximum(table.by_path(mentions.paths), table.by_path(mentions.modules) / 4),
        "in the stack trace": table.by_path(depths),
        "file name spelled out": np.array([min(len(stem), 10) / 10 * (stem in text) for stem in stems]),
    }


def read_definitions(table: Table) -> None:
    corpus, task = table.corpus, table.task
    namesakes = totals(corpus.name_term, len(corpus.ids), table.wanted[corpus.definition_file])
    share = 1 / np.sqrt(np.maximum(namesakes[corpus.name_term], 1))
    named = table.is_named(task.names) * share
    pairs = [
        table.term_of(outer) * len(corpus.ids) + table.term_of(inner)
        for parts in task.dotted[:MOST_NAMES]
        for outer, inner in pairwise(parts)
        if min(table.term_of(outer), table.term_of(inner)) > 0
    ]
    own_pair = corpus.of_class(corpus.name_term) * len(corpus.ids) + corpus.of_owner(corpus.name_term)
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
        "named with its class": np.isin(own_pair, pairs).astype(np.float32),
    }


def read_lines(table: Table) -> None:
    """Line numbers in a report are often from another version, so nearness counts too."""
    corpus = table.corpus
    position = {path: file for file, path in enumerate(table.paths)}
    nearness = np.zeros(corpus.passages, np.float32)
    for frame in table.mentions.frames[-_MOST_FRAMES:]:
        if frame.line and frame.path in position:
            here = np.flatnonzero(corpus.passage_file == position[frame.path])
            distance = np.maximum(
                np.maximum(corpus.start[here] - frame.line, frame.line - corpus.end[here]), 0
            )
            nearness[here] = np.maximum(nearness[here], 1 / (1 + distance / 15))
    table.passages["line named"] = nearness
    shown = np.zeros(corpus.passages, np.float32)
    for (path, line), score in table.evidence.shown_text.items():
        here = (corpus.passage_file == position.get(path, -1)) & (corpus.start <= line) & (line <= corpus.end)
        shown[here] = np.maximum(shown[here], score)
    table.passages["shows matching text"] = shown
    table.files["shows matching text"] = table.best_in_file(shown)
