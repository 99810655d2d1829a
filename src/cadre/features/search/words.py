"""Finding the files that hold a query's words anywhere, ranked as for a briefing."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from cadre.base.errors import CadreError
from cadre.base.text.terms import WHOLE_MARK, keywords, terms
from cadre.features.search.listing import FileHits, Line, line_with_scope
from cadre.features.search.matchers import snippet
from cadre.features.search.request import Search
from cadre.route.ranking import rank
from cadre.syntax.nesting import Nesting
from cadre.workspace.workspace import Workspace

_LINES_PER_FILE = 3
MOST_REJECTED_FILES = 50
"""How many files may be opened in vain because their words are too far apart or in the wrong kind of definition."""


def single_words(query: str) -> list[str]:
    return [term for term in keywords(query) if not term.endswith(WHOLE_MARK)]


def best_lines(
    workspace: Workspace, search: Search, path: str, span: tuple[int, int], weights: Mapping[str, float]
) -> list[Line]:
    """The few lines whose terms have the greatest total weight. Lines within `span` come first."""
    try:
        lines = workspace.source(path).lines
    except CadreError:  # The file has been deleted since it was ranked.
        return []
    scores = {
        number: total
        for number, text in enumerate(lines, 1)
        if (total := sum(weights[term] for term in sorted(weights.keys() & terms(text))))
    }
    info, nesting = workspace.view.files[path], Nesting(workspace.view.definitions(path))
    best = heapq.nsmallest(
        _LINES_PER_FILE,
        (number for number in scores if search.accepts(info, nesting.innermost(number))),
        key=lambda number: (not span[0] <= number <= span[1], -scores[number]),
    )
    return [line_with_scope(nesting.innermost(number), number, snippet(lines[number - 1])) for number in best]


def _candidates(workspace: Workspace, search: Search) -> Iterator[tuple[str, tuple[int, int], Sequence[str]]]:
    view = workspace.view
    ranked = rank(view, search.query, next(iter(search.roles), None)).files
    for file in ranked:
        if search.may_accept(view.files[file.path]):
            yield file.path, file.best_lines, file.reasons
    if search.scope:
        # The few dozen files that are ranked may all lie outside a narrowed search.
        seen = {file.path for file in ranked}
        for info, _ in sorted(view.search(single_words(search.query)), key=lambda row: -row[1]):
            if info.path not in seen and search.may_accept(info):
                yield info.path, (0, 0), ["holds its words"]


def by_words(workspace: Workspace, search: Search, limit: int, all_words: bool) -> list[FileHits]:
    """The best files for the query's words. With `all_words`, a file needs one line that holds them all."""
    weights = dict.fromkeys(single_words(search.query), 1.0)

    def results() -> Iterator[FileHits]:
        for path, span, reasons in islice(_candidates(workspace, search), limit + MOST_REJECTED_FILES):
            lines = best_lines(workspace, search, path, (0, 0) if all_words else span, weights)
            if all_words:
                lines = [line for line in lines if weights.keys() <= set(terms(line.text))]
            if lines:
                yield FileHits(path, lines, reasons)

    return list(islice(results(), limit))
