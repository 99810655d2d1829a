"""What a task asks for in so many words. These scores are set, not fitted: the fitting tasks only ask for source."""

import numpy as np

from cadre.base.model import Kind, Role
from cadre.base.text.terms import terms
from cadre.route.query import Floats
from cadre.route.signals.table import Columns, Table

KIND_OF_FILE = "kind of file"
ASKED_FOR = "asked for by name"
TEST_AMONG_SOURCE = "a test among source"
_BY_NAME = 10.0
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


def _kind_of_file(table: Table, path: str, role: Role) -> float:
    task = table.task
    if role == task.wanted or path in table.mentions.in_title:
        return 0.0
    # Where only an example defines what the task speaks of, the task is about that example.
    defining = table.evidence.words
    is_defining_example = role == Role.EXAMPLE and not task.is_report and path in defining
    if is_defining_example and all(table.view.files[other].role != task.wanted for other in defining):
        return -_UNWANTED[role]
    # A question about "dependabot" is about `dependabot.yml`.
    own_name = set(terms(path.rpartition("/")[2].lstrip(".").partition(".")[0]))
    if task.question and role == Role.CONFIG and own_name and own_name <= set(terms(task.title)):
        return 0.0
    return _NEARLY_WANTED.get((task.wanted, role), _UNWANTED.get(role, _UNWANTED_OTHERWISE))


def _bare_symbol(table: Table) -> Floats:
    """For each passage: 1 if it begins a definition of the name that is the whole task."""
    corpus, symbol = table.corpus, table.task.symbol
    found = np.zeros(corpus.passages, np.float32)
    position = {path: file for file, path in enumerate(table.paths)}
    namesakes = [pair for pair in table.view.named(symbol[-1:]) if pair[0] in position] if symbol else []
    owned = [pair for pair in namesakes if (*pair[1].parent.split("."), pair[1].name)[-2:] == symbol[-2:]]
    for path, definition in owned or namesakes:
        here = corpus.passage_file == position[path]
        found[here & (corpus.start <= definition.line) & (definition.line <= corpus.end)] = 1
    return found


def _inline_tests(table: Table) -> Floats:
    """Rust keeps tests beside the code. A change may edit them, but they answer no question about that code."""
    corpus, task = table.corpus, table.task
    is_module = corpus.kind == list(Kind).index(Kind.MODULE)
    holds_tests = (table.is_named(["tests"]) & is_module).astype(np.float32)
    inside: Floats = np.maximum(corpus.of_owner(holds_tests), corpus.of_class(holds_tests))
    return inside * (_UNWANTED_OTHERWISE if task.question and task.wanted == Role.SOURCE else 0.0)


def read_asked(table: Table) -> tuple[Columns, Columns]:
    """Parts of the files' scores, and of the passages'."""
    corpus, mentions = table.corpus, table.mentions
    by_passage = _bare_symbol(table)
    for place in mentions.frames:
        if place.in_title and place.path in table.paths:
            here = corpus.passage_file == table.paths.index(place.path)
            by_passage[here & (corpus.start <= place.line) & (place.line <= corpus.end)] = 1
    # A report's title may name a file that only shows the fault; a one-line task means the file that it names.
    in_title = {path: mentions.paths.get(path, 0) for path in mentions.in_title if not table.task.is_report}
    by_file = np.maximum(table.best_in_file(by_passage), table.by_path(in_title) / 2)
    kinds = [_kind_of_file(table, path, role) for path, role in zip(table.paths, table.roles, strict=True)]
    files: Columns = {KIND_OF_FILE: np.array(kinds, np.float32), ASKED_FOR: _BY_NAME * by_file}
    return files, {ASKED_FOR: _BY_NAME * by_passage, TEST_AMONG_SOURCE: _inline_tests(table)}
