"""A file's text for editing, and the way back to its bytes: encoding, BOM, line ends and secrets stay as they are."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.secrets.files import context_of
from cadre.base.secrets.masking import mask
from cadre.base.secrets.values import MASK
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.graph.source import LARGEST_READ, Source

# The longer marks come first, as that of UTF-32 starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Splice(NamedTuple):
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Change(NamedTuple):
    path: str
    before: Source | None
    """None for a new file."""
    data: bytes
    text: str
    """The new text as it may be shown."""
    places: int


class _Secret(NamedTuple):
    start: int
    """Where its mask starts in the masked text."""
    value: str


def unmasked_lines(source: Source) -> list[str]:
    """For language servers, whose columns count the real characters. Never show them."""
    return split_lines(Editable(source).plain) if MASK in source.text else source.lines


def secret_values(source: Source) -> set[str]:
    """What the file's masks stand for. Never show them."""
    return {secret.value for secret in Editable(source).secrets}


def line_starts(text: str) -> list[int]:
    """The offset of each line, and then that of the end."""
    return [
        min(start, len(text))
        for start in accumulate((len(line) + 1 for line in split_lines(text)), initial=0)
    ]


def refuse_masks(path: str, before: str, after: str) -> None:
    if after.count(MASK) > before.count(MASK):
        raise CadreError(
            f"The edit would write the mask {MASK} into {paths.shown(path)}, in place of a secret. "
            "Edit around the masked value."
        )


class Editable:
    def __init__(self, source: Source, encodings: Sequence[str] = ()) -> None:
        self._encodings = encodings
        self.source = source
        self._shown = paths.shown(source.path)
        self._mark = next((mark for mark in _MARKS if source.data.startswith(mark)), b"")
        self._codec = _MARKS.get(self._mark, source.encoding)
        self._raw = source.data[len(self._mark) :].decode(self._codec, "replace")
        self.plain = unix_newlines(self._raw)
        """With LF line ends, and with its secrets."""

    @cached_property
    def secrets(self) -> list[_Secret]:
        if self.plain == self.source.text:
            return []
        found = []
        starts = line_starts(self.source.text)
        for offset, shown, real in zip(starts, self.source.lines, split_lines(self.plain), strict=False):
            first, *others = shown.split(MASK)
            masked_at = real_at = len(first)
            for number, piece in enumerate(others, 1):
                end = len(real) - len(piece) if number == len(others) else real.find(piece, real_at + 1)
                if real[real_at:end] != MASK:
                    found.append(_Secret(offset + masked_at, real[real_at:end]))
                masked_at, real_at = masked_at + len(MASK) + len(piece), end + len(piece)
        return found

    def change_as_shown(self, splices: Iterable[Splice]) -> Change:
        """The splices count in the masked text: a pattern that could match a secret could also spell it out."""
        starts = [secret.start for secret in self.secrets]
        shifts = list(accumulate((len(secret.value) - len(MASK) for secret in self.secrets), initial=0))

        def unmasked(offset: int) -> int:
            passed = bisect_left(starts, offset)
            if passed and offset < starts[passed - 1] + len(MASK):
                raise CadreError(f"The edit cuts into a masked secret in {self._shown}. Edit around it.")
            return offset + shifts[passed]

        return self.change([Splice(unmasked(start), unmasked(end), text) for start, end, text in splices])

    def change(self, splices: Iterable[Splice]) -> Change:
        """The splices count in `plain`."""
        ordered = sorted(splices, key=lambda splice: splice[:2])
        if sum(len(splice.text) for splice in ordered) > LARGEST_READ:
            raise CadreError(f"The edit would add over {LARGEST_READ >> 20} MiB to {self._shown}.")
        if self._encoded(self._raw, "replace") != self.source.data:
            raise CadreError(
                f"{self._shown} is not clean {self._codec}, so writing it would change other bytes. "
                "Name its encoding in the setting `encodings`."
            )
        raw = self._spliced(ordered)
        refuse_masks(self.source.path, self._raw, raw)
        values = {secret.value for secret in self.secrets}
        text = mask(unix_newlines(raw), context_of(self.source.path), self._repeated(values))
        for value in values:
            if text.count(value) > self.source.text.count(value):
                raise CadreError(
                    f"The edit would uncover a secret that is masked in {self._shown}. Leave it to the user."
                )
        try:
            data = self._encoded(raw, "strict")
        except UnicodeEncodeError as error:
            raise CadreError(
                f"{self._shown} is saved as {self._codec}, which has no {error.object[error.start]!r}. Use an escape."
            ) from error
        self._require_sure_encoding(raw)
        return Change(self.source.path, self.source, data, text, len(ordered))

    def _repeated(self, values: set[str]) -> set[str]:
        """Those that are masked here only because they are known from another file."""
        by_rule = mask(self.plain, context_of(self.source.path)) if values else ""
        return {value for value in values if by_rule.count(value) > self.source.text.count(value)}

    def _require_sure_encoding(self, raw: str) -> None:
        """A character that the file lacks would be written in whatever encoding was guessed."""
        if self._codec.lower().startswith("utf") or "".join(set(raw) - set(self._raw)).isascii():
            return
        if not ((decoded := decode(self.source.data, self._encodings)) and decoded.is_sure):
            raise CadreError(
                f"{self._shown} has too little text outside ASCII to be sure that it is {self._codec}. "
                "Use an escape, or name its encoding in the setting `encodings`."
            )

    def _encoded(self, raw: str, errors: str) -> bytes:
        return self._mark + raw.encode(self._codec, errors)

    def _spliced(self, splices: list[Splice]) -> str:
        pairs = [found.start() - number for number, found in enumerate(re.finditer("\r\n", self._raw))]
        parts: list[str] = []
        done = 0
        for splice in splices:
            start, end = (offset + bisect_left(pairs, offset) for offset in splice[:2])
            if start < done:
                line = self.plain.count("\n", 0, splice.start) + 1
                raise CadreError(f"Two patches overlap at {self._shown}:{line}. Join them into one.")
            parts += self._raw[done:start], self._with_line_ends(splice.text, start, end)
            done = end
        return "".join(parts) + self._raw[done:]

    def _with_line_ends(self, text: str, start: int, end: int) -> str:
        """Each line that stays, or stands where another stood, keeps that line's end."""
        *lines, last = text.split("\n")
        old = re.findall(r"([^\n]*?)(\r?\n)", self._raw[start:end]) if lines else []
        ends = [self._line_end(start)] * len(lines) if lines else []
        if len({line_end for _, line_end in old}) > 1:
            for _, first, stop, new_first, new_stop in SequenceMatcher(
                None, [line for line, _ in old], lines
            ).get_opcodes():
                for number in range(new_first, new_stop):
                    ends[number] = old[min(first + number - new_first, max(stop - 1, 0))][1]
        return "".join(map(str.__add__, lines, ends)) + last

    def _line_end(self, offset: int) -> str:
        """That of the line at this offset, so that a file with mixed ends stays as it is."""
        if (at := self._raw.find("\n", offset)) < 0 and (at := self._raw.rfind("\n")) < 0:
            return "\r" if "\r" in self._raw else "\n"
        return "\r\n" if self._raw.endswith("\r", 0, at) else "\n"
