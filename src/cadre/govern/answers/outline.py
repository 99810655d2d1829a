"""The parts of an answer, before it is trimmed to the token budget."""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.model import Definition
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.govern.packing import Span, covers
from cadre.graph.checkout import Checkout
from cadre.graph.symbols import Symbol
from cadre.route.guesses import holders_of_rare_terms, rare_lines
from cadre.route.ranking import Ranking

_WIDTH = 110
_MOST_LINES_WITH_TERMS = 8
_MOST_FILES_NAMED = 10


class AnswerLine(NamedTuple):
    text: str
    path: str = ""
    """The file that the line names, if any."""
    priority: float = 0.0
    """Orders the lines of `Outline.lead` when the budget cannot hold them all."""


class Outline(NamedTuple):
    lead: Sequence[AnswerLine] = ()
    """The lines that come before any code: the steps of a flow, constants, commands or commits."""
    code: Sequence[Span] = ()
    """The code to show, best first."""
    explained: Sequence[Symbol] = ()
    """The definitions whose neighbours are listed."""
    others: Sequence[AnswerLine] = ()
    """Other likely places."""
    files: int = 0
    """How many of the ranked files are listed."""
    notes: Sequence[AnswerLine] = ()
    """Lines that are each shown below the code of their file."""


def quote_line(checkout: Checkout, path: str, line: int, end: int = 0, priority: float = 0.0) -> AnswerLine:
    """Give a location in a form that the read tools accept, followed by the text of its first line."""
    text = "".join(checkout.graph.modules.lines(path)[line - 1 : line]).strip()
    cut = text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
    mark = checkout.label(path).removeprefix(shown(path))
    return AnswerLine(f"{shown(path)}:{line}{f'-{end}' if end > line else ''}{mark}  {cut}", path, priority)


def quote_signature(checkout: Checkout, symbol: Symbol) -> AnswerLine:
    return quote_line(checkout, symbol.path, symbol.definition.line, symbol.definition.end)


def lines_with_terms(checkout: Checkout, ranking: Ranking, code: Sequence[Span]) -> list[AnswerLine]:
    """Return the lines that a search for the caller's rare terms would find outside the code that is shown."""
    return [
        quote_line(checkout, path, line)
        for path, line in rare_lines(checkout.graph, ranking)
        if not covers(code, path, line)
    ][:_MOST_LINES_WITH_TERMS]


def files_with_terms(checkout: Checkout, ranking: Ranking, code: Sequence[Span]) -> list[AnswerLine]:
    """Name or count every file that contains one of the caller's rare terms outside the code that is shown."""
    lines = []
    for term, places in holders_of_rare_terms(checkout.graph, ranking).items():
        unseen = [f"{shown(path)}:{line}" for path, line in places if not covers(code, path, line)]
        if unseen:
            lines.append(AnswerLine(f"{one_line(term, 60)} is also in {listed(unseen, _MOST_FILES_NAMED)}"))
    return lines


def short_name(definition: Definition) -> str:
    """Return the name with its class, such as `Basket.total`. A name with spaces, such as a heading, stays bare."""
    name = definition.name if " " in definition.name else ".".join(definition.qualified.split(".")[-2:])
    return one_line(name, 80)
