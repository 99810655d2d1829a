"""Files that hold a query's words apart, ranked as for a briefing."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from cadre.base.errors import CadreError
from cadre.base.text.terms import WHOLE_MARK, keywords, terms
from cadre.features.search.listing import FileHits, Line, line_in
from cadre.features.search.matchers import snippet
from cadre.features.search.request import Search
from cadre.route.ranking import rank
from cadre.syntax.nesting import owners
from cadre.workspace.workspace import Workspace

_LINES = 3
MOST_PASSED_OVER = 50
"""Files that are opened in vain, as their words are in the wrong kind of definition or too far apart."""


def single_words(query: str) -> list[str]:
    return [term for term in keywords(query) if not term.endswith(WHOLE_MARK)]


def best_lines(
    workspace: Workspace, search: Search, path: str, span: tuple[int, int], worth: Mapping[str, float]
) -> list[Line]:
    """The lines whose terms are worth most, those within `span` first."""
    try:
        lines = workspace.source(path).lines
    except CadreError:  # It has gone since it was ranked.
        return []
    held = {
        number: total
        for number, text in enumerate(lines, 1)
        if (total := sum(worth[term] for term in sorted(worth.keys() & terms(text))))
    }
    info, around = workspace.view.files[path], owners(workspace.view.definitions(path), held)
    best = heapq.nsmallest(
        _LINES,
        (number for number in held if search.takes(info, around.get(number))),
        key=lambda number: (not span[0] <= number <= span[1], -held[number]),
    )
    return [line_in(around.get(number), number, snippet(lines[number - 1])) for number in best]


def _candidates(workspace: Workspace, search: Search) -> Iterator[tuple[str, tuple[int, int], Sequence[str]]]:
    view = workspace.view
    ranked = rank(view, search.query, next(iter(search.roles), None)).files
    for file in ranked:
        if search.may_take(view.files[file.path]):
            yield file.path, file.best_lines, file.reasons
    if search.scope:
        # The few dozen files that are ranked may all lie outside a narrowed search.
        seen = {file.path for file in ranked}
        for info, _ in sorted(view.search(single_words(search.query)), key=lambda row: -row[1]):
            if info.path not in seen and search.may_take(info):
                yield info.path, (0, 0), ["holds its words"]


def by_words(workspace: Workspace, search: Search, limit: int, all_words: bool) -> list[FileHits]:
    """With `all_words`, only files where one line holds them all."""
    worth = dict.fromkeys(single_words(search.query), 1.0)

    def findings() -> Iterator[FileHits]:
        for path, span, reasons in islice(_candidates(workspace, search), limit + MOST_PASSED_OVER):
            lines = best_lines(workspace, search, path, (0, 0) if all_words else span, worth)
            if all_words:
                lines = [line for line in lines if worth.keys() <= set(terms(line.text))]
            if lines:
                yield FileHits(path, lines, reasons)

    return list(islice(findings(), limit))
