"""What a caller asks of one file, and the file opened for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cadre.base.errors import UsageError
from cadre.base.model import Definition, Parsed
from cadre.base.reply import Block
from cadre.base.text import paths, tokens
from cadre.base.text.anchors import file_hash
from cadre.base.text.quoting import counted, listed
from cadre.features.read.modes import Mode
from cadre.graph import symbols
from cadre.graph.source import Source
from cadre.graph.symbols import Symbol
from cadre.workspace.workspace import Workspace


class ReadRequest(NamedTuple):
    path: str
    mode: Mode | None = None
    symbols: tuple[str, ...] = ()
    start: int | None = None
    end: int | None = None
    context: bool = False
    known_hash: str = ""
    is_numbered: bool = False
    """Whether lines get numbers, as in a briefing. Set for a location such as `a.py:10-40`."""

    @property
    def has_lines(self) -> bool:
        return self.start is not None or self.end is not None


class Reading(NamedTuple):
    mode: str
    """The mode that was used: a shorter one than the requested mode, if that was over budget."""
    blocks: list[Block]


class SelectedSymbols(NamedTuple):
    definitions: list[Definition]
    notes: list[Block]
    """A note for each symbol that was not found, or that matches several definitions."""


@dataclass(frozen=True)
class OpenFile:
    workspace: Workspace
    request: ReadRequest
    source: Source
    room: int
    """The tokens that this file may take."""

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def parsed(self) -> Parsed:
        return symbols.parsed(self.workspace, self.path)

    @cached_property
    def is_committed(self) -> bool:
        """Whether the bytes on disk are those of HEAD. Finding that out does not wait for `git status`."""
        info = self.workspace.index.files.get(self.path)
        return info is not None and info.sha256 == self.source.sha256

    def title(self, what: str) -> str:
        label = paths.shown(self.path) if self.is_committed else self.workspace.label(self.path)
        return f"{label}: {what} ({counted(len(self.source.lines), 'line')}, hash={file_hash(self.source.sha256)})"

    def fits(self, text: str) -> bool:
        return tokens.count(text, stop_after=self.room) <= self.room

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last line asked for."""
        start, end, length = self.request.start, self.request.end, len(self.source.lines)
        first = 1 if start is None else start
        if first < 1 or (end is not None and end < first):
            raise UsageError("Lines count from 1, and the last cannot come before the first.")
        if first > max(length, 1):
            raise UsageError(
                f"{paths.shown(self.path)} has only {counted(length, 'line')}. Start at an earlier one."
            )
        return first, min(end or length, length)

    @cached_property
    def selected(self) -> SelectedSymbols:
        """The definitions that the request names. Raises if none of them exists."""
        in_file = [Symbol(self.path, definition) for definition in self.parsed.definitions]
        by_name = {
            name: [symbol.definition for symbol in symbols.matching(in_file, name)]
            for given in self.request.symbols
            for name in ([given] if symbols.matching(in_file, given) else split_names(given))
        }
        missing = [name for name, matches in by_name.items() if not matches]
        errors = [symbols.no_such_symbol(self.workspace, name, self.path, in_file) for name in missing]
        if len(missing) == len(by_name):
            raise errors[0]
        notes = [str(error) for error in errors]
        for name, matches in by_name.items():
            if len(matches) > 1:
                places = listed([f"{match.qualified}:{match.line}" for match in matches], 20)
                notes.append(f"{name} can mean {len(matches)} definitions: {places}")
        definitions = list(dict.fromkeys(match for matches in by_name.values() for match in matches))
        return SelectedSymbols(definitions, [Block((f"[{note}]",), priority=1) for note in notes])


def split_names(given: str) -> list[str]:
    return [name.strip() for name in given.split(",") if name.strip()] or [given]


def names_in(symbol: str | list[str]) -> tuple[str, ...]:
    """The names in a tool's `symbol` argument, which is a string or a list. Blank names are dropped."""
    return tuple(filter(str.strip, [symbol] if isinstance(symbol, str) else symbol))
