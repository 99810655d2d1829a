"""What each way into a briefing contributes: notes, and files with their reasons and lines."""

from collections.abc import Iterator
from typing import Any

from cadre.briefing.request import Pin
from cadre.model import Definition
from cadre.route.ranking import RankedFile
from cadre.text.paths import shown
from cadre.text.quoting import listed
from cadre.workspace.workspace import Workspace

Lines = tuple[int, int]

_CHARACTERS_PER_TOKEN = 4
_HEAD_LINES = 8
_SHORT_CALLER = 12


def whole(definition: Definition) -> Lines:
    return definition.start, definition.end


def head(definition: Definition) -> Lines:
    """The declaration with the end of its comment, and the first lines below it."""
    first = max(definition.start, definition.line - _HEAD_LINES)
    return first, min(definition.end, definition.line + _HEAD_LINES)


def whole_or_head(definition: Definition, most_lines: int) -> Lines:
    return whole(definition) if definition.end - definition.line < most_lines else head(definition)


def around(line: int, holder: Definition | None) -> Lines:
    """A use, with a few lines of what holds it; all of that if it is short."""
    if holder is None:
        return max(line - 1, 1), line + 2
    if holder.end - holder.start < _SHORT_CALLER:
        return whole(holder)
    return max(line - 3, holder.start), min(line + 3, holder.end)


def file_name(path: str) -> str:
    return shown(path.rpartition("/")[2])


class Leads:
    """What is added first gets room first."""

    def __init__(self, workspace: Workspace, detail: str) -> None:
        self.workspace = workspace
        self.view = workspace.view
        self.deep = detail == "deep"
        self.notes: list[str] = []
        self.data: dict[str, Any] = {}
        self._reasons: dict[str, dict[str, list[str]]] = {}
        self._lines: list[tuple[str, Lines]] = []

    def __bool__(self) -> bool:
        return bool(self.notes or self._reasons)

    def __contains__(self, path: str) -> bool:
        return path in self._reasons

    def most(self, usually: int) -> int:
        """A limit, which is three times as high for `deep`."""
        return usually * (3 if self.deep else 1)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add(self, path: str, why: str, *subjects: str) -> None:
        """A file's subjects with the same `why` make one reason: `calls get, send`."""
        known = self._reasons.setdefault(path, {}).setdefault(why, [])
        known += [subject for subject in dict.fromkeys(subjects) if subject not in known]

    def show(self, path: str, *ranges: Lines) -> None:
        """Lines of a file that was added."""
        if (info := self.view.files.get(path)) and not info.skip:
            self._lines += [
                (path, (first, min(last, info.lines))) for first, last in ranges if 0 < first <= info.lines
            ]

    def add_ranked(self, file: RankedFile) -> None:
        """Keeps a good match for the task ahead of what is added later."""
        for reason in file.reasons[:2]:
            self.add(file.path, reason)
        self.show(file.path, file.best_lines)

    def _within(self, tokens: int) -> Iterator[tuple[str, Lines]]:
        for path, (first, last) in self._lines:
            cost = len(self.workspace.source(path).excerpt(first, last)) // _CHARACTERS_PER_TOKEN
            if cost <= tokens:
                tokens -= cost
                yield path, (first, last)

    def pins(self, tokens: int | None) -> list[Pin]:
        """With `tokens`, lines past about that many are not offered, and their file is only named."""
        reasons = {
            path: [f"{why} {listed(subjects, 4)}".strip() for why, subjects in whys.items()]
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
