"""Files that hold a query's words apart, ranked as for a briefing."""

from cadre.route.ranking import rank
from cadre.search.exact import line_of, owners
from cadre.search.listing import Finding, Line
from cadre.search.matchers import Hit, snippet
from cadre.search.request import Search
from cadre.text.terms import WHOLE_MARK, keywords, terms
from cadre.workspace.workspace import Workspace

_LINES = 3


def _best_lines(workspace: Workspace, path: str, span: tuple[int, int], wanted: set[str]) -> list[Line]:
    lines = workspace.source(path).lines
    held = {number: len(wanted & set(terms(text))) for number, text in enumerate(lines, 1)}
    best = sorted(
        filter(held.get, held), key=lambda number: (not span[0] <= number <= span[1], -held[number])
    )
    around = owners(workspace.view.definitions(path), best[:_LINES])
    return [line_of(Hit(number, snippet(lines[number - 1])), around.get(number)) for number in best[:_LINES]]


def by_words(workspace: Workspace, search: Search, limit: int, all_words: bool) -> list[Finding]:
    wanted = {term for term in keywords(search.query) if not term.endswith(WHOLE_MARK)}
    found: list[Finding] = []
    for file in rank(workspace.view, search.query).files:
        if len(found) < limit and search.covers(file.path):
            lines = _best_lines(workspace, file.path, file.best_lines, wanted)
            if lines and (not all_words or wanted <= set(terms(lines[0].text))):
                found.append(Finding(file.path, lines, file.reasons))
    return found


def by_meaning(workspace: Workspace, search: Search, limit: int) -> list[Finding]:
    return by_words(workspace, search, limit, all_words=False)
