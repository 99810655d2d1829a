"""What each way into a briefing contributes: notes, and files with their reasons and lines."""

from collections.abc import Iterator, Sequence
from typing import Any

from cadre.base.model import Definition, Kind
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed
from cadre.features.briefing.request import Pin
from cadre.route.ranking import RankedFile, Ranking
from cadre.workspace.workspace import Workspace

Lines = tuple[int, int]

_CHARACTERS_PER_TOKEN = 4
_COMMENT_LINES = 8
_BODY_LINES = 4
_LONGEST_DECLARATION = 30
_SHORT_CALLER = 12
_NEARLY_AS_LIKELY = 5


def around(line: int, holder: Definition | None) -> Lines:
    """A use, with a few lines of what holds it; all of that if it is short."""
    if holder is None:
        return max(line - 1, 1), line + 2
    if holder.end - holder.start < _SHORT_CALLER:
        return holder.start, holder.end
    return max(line - 3, holder.start), min(line + 3, holder.end)


def outermost(definitions: Sequence[Definition]) -> list[Definition]:
    """A namespace around the whole file does not count."""
    names = {each.qualified for each in definitions if each.kind is not Kind.MODULE}
    return [
        each for each in definitions if each.parent not in names and each.kind not in (Kind.MODULE, Kind.IMPL)
    ]


def good_matches(ranking: Ranking | None) -> list[RankedFile]:
    files = ranking.files if ranking else ()
    return [file for file in files if file.chance * _NEARLY_AS_LIKELY >= files[0].chance]


def file_name(path: str) -> str:
    return shown(path.rpartition("/")[2])


class Leads:
    """What is added first gets room first."""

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

    def most(self, usually: int) -> int:
        """A limit, which is three times as high for `deep`."""
        return usually * (3 if self.deep else 1)

    def affordable(self, usually: int, tokens_each: int) -> int:
        """A limit for what takes its room before any code does."""
        return min(self.most(usually), max(self.budget // tokens_each, 2))

    def cost(self, path: str, lines: Lines) -> int:
        return len(self.workspace.source(path).excerpt(*lines)) // _CHARACTERS_PER_TOKEN

    def lines_of(self, path: str, definition: Definition, most_lines: int) -> Lines:
        """All of a short definition. Of a long one, the declaration with a few lines on either side."""
        if definition.end - definition.line < self.most(most_lines):
            return definition.start, definition.end
        last, depth = definition.line, 0
        for text in self.workspace.source(path).lines[last - 1 : last + _LONGEST_DECLARATION]:
            if (depth := depth + text.count("(") - text.count(")")) <= 0:
                break
            last += 1
        return max(definition.start, definition.line - _COMMENT_LINES), min(
            last + _BODY_LINES, definition.end
        )

    def show_definition(self, path: str, definition: Definition, most_lines: int) -> None:
        self.show(path, self.lines_of(path, definition, most_lines))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add(self, path: str, why: str, *subjects: str) -> None:
        """A file's subjects with the same `why` make one reason: `calls get, send`."""
        known = self._reasons.setdefault(path, {}).setdefault(why, {})
        known |= dict.fromkeys(subjects)

    def show(self, path: str, *ranges: Lines) -> None:
        """Lines of a file that was added."""
        if (info := self.view.files.get(path)) and not info.skip:
            self._lines += [
                (path, (first, min(last, info.lines))) for first, last in ranges if 0 < first <= info.lines
            ]

    def add_ranked(self, file: RankedFile) -> None:
        """Keeps a match for the task ahead of what is added later."""
        for reason in file.reasons[:2]:
            self.add(file.path, reason)
        self.show(file.path, file.best_lines)

    def _within(self, tokens: int) -> Iterator[tuple[str, Lines]]:
        for path, lines in self._lines:
            if (cost := self.cost(path, lines)) <= tokens:
                tokens -= cost
                yield path, lines

    def pins(self, tokens: int | None) -> list[Pin]:
        """With `tokens`, lines past about that many are not offered, and their file is only named."""
        reasons = {
            path: [f"{why} {listed(list(subjects), 4)}".strip() for why, subjects in whys.items()]
            for path, whys in self._reasons.items()
        }
        # A briefing shows two reasons for a file.
        named = [
            Pin(path, why)
            for path, (first, *more) in reasons.items()
            for why in (first, "; ".join(more))
            if why
        ]
        lines = self._lines if tokens is None else self._within(tokens)
        return named + [Pin(path, reasons[path][0], *span) for path, span in lines]
