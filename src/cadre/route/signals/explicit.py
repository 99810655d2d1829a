"""Scores what a task asks for explicitly. These scores are fixed, because the fitting tasks ask only for source."""

import numpy as np

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.route.query import Floats
from cadre.route.signals.table import Columns, Table

KIND_OF_FILE = "kind of file"
ASKED_FOR = "asked for by name"
TEST_AMONG_SOURCE = "a test among source"
_NAMED_BONUS = 10.0
_ROLE_PENALTIES = {
    Role.SOURCE: -4.0,
    Role.EXAMPLE: -3.0,
    Role.VENDORED: -3.0,
    Role.CONFIG: -4.0,
    Role.CHANGELOG: -7.0,
    Role.DATA: -6.0,
}
_DEFAULT_PENALTY = -5.0
# The keys are (wanted role, file's role). Settings are often declared in code, and decision records are docs too.
_NEARLY_WANTED = {
    (Role.CONFIG, Role.SOURCE): -0.5,
    (Role.CONFIG, Role.DOC): -3.0,
    (Role.DOC, Role.ADR): 0.0,
    (Role.ADR, Role.DOC): -2.0,
}


def _role_score(table: Table, path: str, role: Role) -> float:
    task = table.task
    if role == task.wanted or path in table.mentions.in_title:
        return 0.0
    # Where only an example defines what the task speaks of, the task is about that example.
    defining = table.evidence.words
    is_defining_example = role == Role.EXAMPLE and not task.is_report and path in defining
    if is_defining_example and all(table.view.files[other].role != task.wanted for other in defining):
        return -_ROLE_PENALTIES[role]
    # A question about "dependabot" is about `dependabot.yml`.
    name_terms = set(terms(path.rpartition("/")[2].lstrip(".").partition(".")[0]))
    if task.is_question and role == Role.CONFIG and name_terms and name_terms <= set(terms(task.title)):
        return 0.0
    return _NEARLY_WANTED.get((task.wanted, role), _ROLE_PENALTIES.get(role, _DEFAULT_PENALTY))


def _symbol_passages(table: Table) -> Floats:
    """If the task is only a name, give 1 to each passage that begins a definition of that name."""
    symbol, scores = table.task.symbol, np.zeros(table.corpus.passages, np.float32)
    named = table.view.named(symbol[-1:]) if symbol else []
    namesakes = [(path, definition) for path, definition in named if path in table.file_numbers]
    in_class = [pair for pair in namesakes if (*pair[1].parent.split("."), pair[1].name)[-2:] == symbol[-2:]]
    for path, definition in in_class or namesakes:
        scores[table.passages_at(path, definition.line)] = 1
    return scores


def _inline_test_penalties(table: Table) -> Floats:
    """Penalise Rust's inline tests in a question: a change may edit them, but they do not explain the code."""
    corpus, task = table.corpus, table.task
    is_module = corpus.kind == list(Kind).index(Kind.MODULE)
    holds_tests = (table.is_named(["tests"]) & is_module).astype(np.float32)
    inside: Floats = np.maximum(corpus.of_owner(holds_tests), corpus.of_class(holds_tests))
    return inside * (_DEFAULT_PENALTY if task.is_question and task.wanted == Role.SOURCE else 0.0)


def fixed_scores(table: Table) -> tuple[Columns, Columns]:
    """Return the unweighted parts of the files' scores, and those of the passages' scores."""
    mentions = table.mentions
    by_passage = _symbol_passages(table)
    for place in mentions.frames:
        if place.in_title and place.path in table.file_numbers:
            by_passage[table.passages_at(place.path, place.line)] = 1
    # A report's title may name a file that only shows the fault; a one-line task means the file that it names.
    in_title = {path: mentions.paths.get(path, 0) for path in mentions.in_title if not table.task.is_report}
    by_file = np.maximum(table.best_in_file(by_passage), table.by_path(in_title) / 2)
    kinds = [_role_score(table, path, role) for path, role in zip(table.paths, table.roles, strict=True)]
    files: Columns = {KIND_OF_FILE: np.array(kinds, np.float32), ASKED_FOR: _NAMED_BONUS * by_file}
    return files, {ASKED_FOR: _NAMED_BONUS * by_passage, TEST_AMONG_SOURCE: _inline_test_penalties(table)}
