"""Signals for the code that the best passages use, and for the files that change with the best tests."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from cadre.base.model import Role
from cadre.route.corpus import distinct, totals
from cadre.route.query import Flags, Floats
from cadre.route.signals.table import Table

_MOST_BEST_FILES = 6


def _softmax(scores: Floats, members: Flags, sharpness: float) -> Floats:
    if not members.any():
        return np.zeros(len(scores), np.float32)
    raised = np.exp(sharpness * np.minimum(scores - scores[members].max(), 0)) * members
    shares: Floats = raised / raised.sum()
    return shares


def _best_files(table: Table, scores: Floats, members: Flags) -> dict[str, float]:
    probabilities = _softmax(scores, members, 2.0)
    best = np.argsort(-probabilities, kind="stable")[:_MOST_BEST_FILES]
    return {table.paths[file]: float(probabilities[file]) for file in best if probabilities[file] > 0.02}


def _changes_with(table: Table, leaders: Mapping[str, float]) -> Floats:
    history = table.view.history
    churn = history.churn(table.paths)
    scores: dict[str, float] = defaultdict(float)
    for leader, probability in leaders.items():
        for path, shared in history.changed_with(leader).items():
            if path in churn:
                usual = ((churn[leader].commits + 2) * (churn[path].commits + 2)) ** 0.5
                scores[path] += probability * shared / usual
    return np.sqrt(table.by_path(scores))


def _used_by(table: Table, probability: Floats) -> Floats:
    """Score each definition by the probability of the passages that use its name."""
    corpus, size = table.corpus, len(table.corpus.ids)
    terms, passage = corpus.body
    is_name = np.zeros(size, bool)
    is_name[corpus.name_term[table.wanted[corpus.definition_file]]] = True
    uses = np.flatnonzero(is_name[terms])
    uses = uses[terms[uses] != corpus.of_owner(corpus.name_term)[passage[uses]]]
    user, used = np.divmod(distinct(passage[uses] * size + terms[uses]), size)
    common = np.maximum(totals(corpus.name_term, size), 1) ** 0.5 * np.maximum(totals(used, size), 1) ** 0.25
    return np.sqrt((totals(used, size, probability[user]) / common)[corpus.name_term])


def add_link_signals(table: Table) -> None:
    """Add the signals of links. They build on those of `words.py` and `names.py`, which must be added first."""
    corpus, files, passages = table.corpus, table.files, table.passages
    match = passages["words"] + passages["title words"]
    by_file = (
        table.among_files(files["words"])
        + files["title words"]
        + table.best_in_file(match)
        + files["phrases"]
        + files["title phrases"]
        + 0.5 * files["words in path"]
        + 0.5 * files["defines a name"]
        + 0.3 * files["defines a name in the title"]
    )
    by_passage = match + 0.5 * passages["named in the title"] + 0.3 * by_file[corpus.passage_file]
    is_test = np.array([role == Role.TEST for role in table.roles]) & ~table.wanted
    by_definition = _used_by(table, _softmax(by_passage, table.wanted[corpus.passage_file], 6))
    passages["used by likely code"] = corpus.of_owner(by_definition)
    files["changes with matching tests"] = _changes_with(table, _best_files(table, by_file, is_test))
