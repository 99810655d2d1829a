"""The parts of an answer, before it is trimmed to the token budget."""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.model import Definition
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.govern.packing import Span
from cadre.graph.checkout import Checkout
from cadre.graph.symbols import Symbol
from cadre.route.expected import holders_of_rare_terms, rare_lines
from cadre.route.ranking import Ranking

_WIDTH = 110
_MOST_LINES_WITH_TERMS = 8
_MOST_FILES_NAMED = 10


class AnswerLine(NamedTuple):
    text: str
    path: str = ""
    """The file that it names, if any."""
    priority: float = 0.0
    """Among its kind."""


class Outline(NamedTuple):
    lead: Sequence[AnswerLine] = ()
    """What answers without code: the steps of a path, commands, or commits."""
    code: Sequence[Span] = ()
    """Best first."""
    explained: Sequence[Symbol] = ()
    """The definitions whose neighbours are listed."""
    others: Sequence[AnswerLine] = ()
    """Other likely places."""
    files: int = 0
    """How many of the ranked files are listed."""
    notes: Sequence[AnswerLine] = ()
    """Each stands below the code of its file."""


def place(checkout: Checkout, path: str, line: int, end: int = 0) -> str:
    """A location that a read accepts, and the text of its first line."""
    text = "".join(checkout.graph.modules.text(path).split("\n")[line - 1 : line]).strip()
    cut = text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
    mark = checkout.label(path).removeprefix(shown(path))
    return f"{shown(path)}:{line}{f'-{end}' if end > line else ''}{mark}  {cut}"


def signature(checkout: Checkout, symbol: Symbol) -> str:
    return place(checkout, symbol.path, symbol.definition.line, symbol.definition.end)


def lines_with_terms(checkout: Checkout, ranking: Ranking, code: Sequence[Span]) -> list[AnswerLine]:
    """What a search for the caller's rare terms would add to the code that is shown."""
    return [
        AnswerLine(place(checkout, path, line), path)
        for path, line in rare_lines(checkout.graph, ranking)
        if not any(span.path == path and span.start <= line <= span.end for span in code)
    ][:_MOST_LINES_WITH_TERMS]


def files_with_terms(checkout: Checkout, ranking: Ranking, code: Sequence[Span]) -> list[AnswerLine]:
    """Names or counts every file that holds one of the caller's rare terms, unless the code shows it there."""
    lines = []
    for term, places in holders_of_rare_terms(checkout.graph, ranking).items():
        unseen = [
            f"{shown(path)}:{line}"
            for path, line in places
            if not any(span.path == path and span.start <= line <= span.end for span in code)
        ]
        if unseen:
            lines.append(AnswerLine(f"{one_line(term, 60)} is also in {listed(unseen, _MOST_FILES_NAMED)}"))
    return lines


def title(definition: Definition) -> str:
    return one_line(
        ".".join(definition.qualified.split(".")[-2:]) if " " not in definition.name else definition.name, 80
    )
