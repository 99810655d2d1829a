"""Collecting what each start contributes to a briefing: notes, and files with their reasons and lines."""

from collections.abc import Iterator, Sequence
from typing import Any

from cadre.base.model import Definition, Kind
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed
from cadre.route.ranking import RankedFile, Ranking
from cadre.route.request import Pin
from cadre.workspace.workspace import Workspace

Lines = tuple[int, int]

_CHARACTERS_PER_TOKEN = 4
_COMMENT_LINES = 8
_BODY_LINES = 4
_MAX_DECLARATION_LINES = 30
_SHORT_CALLER_LINES = 12
_MAX_CHANCE_RATIO = 5


def lines_around(line: int, enclosing: Definition | None) -> Lines:
    """Return the lines to show for a use: a few on either side, or the whole enclosing definition if it is short."""
    if enclosing is None:
        return max(line - 1, 1), line + 2
    if enclosing.end - enclosing.start < _SHORT_CALLER_LINES:
        return enclosing.start, enclosing.end
    return max(line - 3, enclosing.start), min(line + 3, enclosing.end)


def outermost(definitions: Sequence[Definition]) -> list[Definition]:
    """Return the top-level definitions. A namespace or module does not count as enclosing them."""
    names = {definition.qualified for definition in definitions if definition.kind is not Kind.MODULE}
    top_level = (definition for definition in definitions if definition.parent not in names)
    return [definition for definition in top_level if definition.kind not in (Kind.MODULE, Kind.IMPL)]


def good_matches(ranking: Ranking | None) -> list[RankedFile]:
    files = ranking.files if ranking else ()
    return [file for file in files if file.chance * _MAX_CHANCE_RATIO >= files[0].chance]


def file_name(path: str) -> str:
    return shown(path.rpartition("/")[2])


class Leads:
    """The notes, files and line ranges for a briefing. What is added first gets room in the budget first."""

    def __init__(self, workspace: Workspace, detail: str, budget: int) -> None:
        self.budget = budget
        self.workspace = workspace
        self.view = workspace.view
        self.deep = detail == "deep"
        self.notes: list[str] = []
        self.data: dict[str, Any] = {}
        self._reasons: dict[str, dict[str, dict[str, None]]] = {}
        self._lines: list[tuple[str, Lines]] = []

    def __bool__(self) -> bool:
        return bool(self.notes or self._reasons)

    def __contains__(self, path: str) -> bool:
        return path in self._reasons

    def limit(self, usual: int) -> int:
        """Scale a limit to the level of detail: it is three times as high for `deep`."""
        return usual * (3 if self.deep else 1)

    def limit_by_budget(self, usual: int, tokens_each: int) -> int:
        """Scale a limit to the detail and cap it by the budget, for items that get their room before any code."""
        return min(self.limit(usual), max(self.budget // tokens_each, 2))

    def cost(self, path: str, lines: Lines) -> int:
        return len(self.workspace.source(path).excerpt(*lines)) // _CHARACTERS_PER_TOKEN

    def lines_of(self, path: str, definition: Definition, max_lines: int) -> Lines:
        """Return all lines of a short definition, or a long one's declaration with a few lines on either side."""
        if definition.end - definition.line < self.limit(max_lines):
            return definition.start, definition.end
        last, open_brackets = definition.line, 0
        for text in self.workspace.source(path).lines[last - 1 : last + _MAX_DECLARATION_LINES]:
            if (open_brackets := open_brackets + text.count("(") - text.count(")")) <= 0:
                break
            last += 1
        first = max(definition.start, definition.line - _COMMENT_LINES)
        return first, min(last + _BODY_LINES, definition.end)

    def show_definition(self, path: str, definition: Definition, max_lines: int) -> None:
        self.show(path, self.lines_of(path, definition, max_lines))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add(self, path: str, why: str, *subjects: str) -> None:
        """Name a file with a reason. Subjects added with the same `why` make one reason: `calls get, send`."""
        self._reasons.setdefault(path, {}).setdefault(why, {}).update(dict.fromkeys(subjects))

    def show(self, path: str, *ranges: Lines) -> None:
        """Offer line ranges of a file, which must also be named with `add`."""
        if (info := self.view.files.get(path)) and not info.skip:
            self._lines += [
                (path, (first, min(last, info.lines))) for first, last in ranges if 0 < first <= info.lines
            ]

    def add_ranked(self, file: RankedFile) -> None:
        """Add a file that matches the task's words, so that it stays ahead of whatever is added later."""
        for reason in file.reasons[:2]:
            self.add(file.path, reason)
        self.show(file.path, file.best_lines)

    def _ranges_within(self, tokens: int) -> Iterator[tuple[str, Lines]]:
        for path, lines in self._lines:
            if (cost := self.cost(path, lines)) <= tokens:
                tokens -= cost
                yield path, lines

    def pins(self, tokens: int | None) -> list[Pin]:
        """Return the leads as pins. With `tokens`, ranges past about that many are dropped, and files only named."""
        file_pins, first_reason = [], {}
        for path, reasons in self._reasons.items():
            first, *others = (f"{why} {listed(list(names), 4)}".strip() for why, names in reasons.items())
            first_reason[path] = first
            # A briefing shows only two reasons for a file, so all after the first are joined.
            file_pins += [Pin(path, reason) for reason in (first, "; ".join(others)) if reason]
        lines = self._lines if tokens is None else self._ranges_within(tokens)
        return file_pins + [Pin(path, first_reason[path], *span) for path, span in lines]
