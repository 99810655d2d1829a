"""Editing a file's text and encoding it again, so that its encoding, BOM, line ends and secrets stay as they are."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask
from cadre.base.secrets.values import MASK
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.graph.source import LARGEST_READ, Source

# The longer byte order marks come first, because UTF-32's mark starts with UTF-16's.
_BOMS = {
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
    """The file before the change. None for a new file."""
    data: bytes
    text: str
    """The new text, with its secrets masked."""
    places: int


class _Secret(NamedTuple):
    start: int
    """Where the secret's mask starts in the masked text."""
    value: str


def unmasked_lines(source: Source) -> list[str]:
    """The file's lines with their secrets, for language servers, which count real columns. Never show these lines."""
    return split_lines(Editable(source).plain) if MASK in source.text else source.lines


def secret_values(source: Source) -> set[str]:
    """The secrets that are masked in the file. Never show them."""
    return {secret.value for secret in Editable(source).secrets}


def line_starts(text: str) -> list[int]:
    """The offset at which each line starts, followed by the length of the text."""
    starts = accumulate((len(line) + 1 for line in split_lines(text)), initial=0)
    return [min(start, len(text)) for start in starts]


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
        self._shown_path = paths.shown(source.path)
        self._bom = next((bom for bom in _BOMS if source.data.startswith(bom)), b"")
        self._codec = _BOMS.get(self._bom, source.encoding)
        self._raw = source.data[len(self._bom) :].decode(self._codec, "replace")
        self.plain = unix_newlines(self._raw)
        """The file's text with LF line ends, and with its secrets unmasked."""

    @cached_property
    def secrets(self) -> list[_Secret]:
        if self.plain == self.source.text:
            return []
        secrets = []
        starts = line_starts(self.source.text)
        for offset, masked, real in zip(starts, self.source.lines, split_lines(self.plain), strict=False):
            first, *others = masked.split(MASK)
            masked_at = real_at = len(first)
            for number, piece in enumerate(others, 1):
                end = len(real) - len(piece) if number == len(others) else real.find(piece, real_at + 1)
                if real[real_at:end] != MASK:
                    secrets.append(_Secret(offset + masked_at, real[real_at:end]))
                masked_at, real_at = masked_at + len(MASK) + len(piece), end + len(piece)
        return secrets

    def change_masked(self, splices: Iterable[Splice]) -> Change:
        """Apply splices whose offsets are in the masked text. A pattern run on the real text could probe secrets."""
        starts = [secret.start for secret in self.secrets]
        shifts = list(accumulate((len(secret.value) - len(MASK) for secret in self.secrets), initial=0))

        def unmasked(offset: int) -> int:
            masks_before = bisect_left(starts, offset)
            if masks_before and offset < starts[masks_before - 1] + len(MASK):
                raise CadreError(f"The edit cuts into a masked secret in {self._shown_path}. Edit around it.")
            return offset + shifts[masks_before]

        return self.change([Splice(unmasked(start), unmasked(end), text) for start, end, text in splices])

    def change(self, splices: Iterable[Splice]) -> Change:
        """Apply splices whose offsets are in `plain`. Refuses an edit that would damage the file or uncover a
        secret.
        """
        ordered = sorted(splices, key=lambda splice: splice[:2])
        if sum(len(splice.text) for splice in ordered) > LARGEST_READ:
            raise CadreError(f"The edit would add over {LARGEST_READ >> 20} MiB to {self._shown_path}.")
        if self._encoded(self._raw, "replace") != self.source.data:
            raise CadreError(
                f"{self._shown_path} is not clean {self._codec}, so writing it would change other bytes. "
                "Name its encoding in the setting `encodings`."
            )
        raw = self._spliced(ordered)
        refuse_masks(self.source.path, self._raw, raw)
        values = {secret.value for secret in self.secrets}
        text = mask(unix_newlines(raw), text_kind_of(self.source.path), self._known_from_other_files(values))
        for value in values:
            if text.count(value) > self.source.text.count(value):
                raise CadreError(
                    f"The edit would uncover a secret that is masked in {self._shown_path}. Leave it to the user."
                )
        try:
            data = self._encoded(raw, "strict")
        except UnicodeEncodeError as error:
            raise CadreError(
                f"{self._shown_path} is saved as {self._codec}, which has no {error.object[error.start]!r}. "
                "Use an escape."
            ) from error
        self._require_sure_encoding(raw)
        return Change(self.source.path, self.source, data, text, len(ordered))

    def _known_from_other_files(self, values: set[str]) -> set[str]:
        """The values that no rule finds in this file, and that are masked only because another file holds them."""
        by_rule = mask(self.plain, text_kind_of(self.source.path)) if values else ""
        return {value for value in values if by_rule.count(value) > self.source.text.count(value)}

    def _require_sure_encoding(self, raw: str) -> None:
        """Refuse to add a new non-ASCII character to a file whose encoding is only a guess."""
        if self._codec.lower().startswith("utf") or "".join(set(raw) - set(self._raw)).isascii():
            return
        if not ((decoded := decode(self.source.data, self._encodings)) and decoded.is_sure):
            raise CadreError(
                f"{self._shown_path} has too little text outside ASCII to be sure that it is {self._codec}. "
                "Use an escape, or name its encoding in the setting `encodings`."
            )

    def _encoded(self, raw: str, errors: str) -> bytes:
        return self._bom + raw.encode(self._codec, errors)

    def _spliced(self, splices: list[Splice]) -> str:
        # Each CRLF is one character in `plain` and two in the raw text, so it shifts the offsets after it.
        crlf_offsets = [match.start() - number for number, match in enumerate(re.finditer("\r\n", self._raw))]
        parts: list[str] = []
        position = 0
        for splice in splices:
            start, end = (offset + bisect_left(crlf_offsets, offset) for offset in splice[:2])
            if start < position:
                line = self.plain.count("\n", 0, splice.start) + 1
                raise CadreError(f"Two patches overlap at {self._shown_path}:{line}. Join them into one.")
            parts += self._raw[position:start], self._with_line_ends(splice.text, start, end)
            position = end
        return "".join(parts) + self._raw[position:]

    def _with_line_ends(self, text: str, start: int, end: int) -> str:
        """Give each line of `text` the line end of the line that it replaces between `start` and `end`."""
        *lines, last = text.split("\n")
        if not lines:
            return last
        old = re.findall(r"([^\n]*?)(\r?\n)", self._raw[start:end])
        ends = [self._line_end_at(start)] * len(lines)
        if len({line_end for _, line_end in old}) > 1:
            matcher = SequenceMatcher(None, [line for line, _ in old], lines)
            for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
                for number in range(new_start, new_stop):
                    old_number = min(old_start + number - new_start, max(old_stop - 1, 0))
                    ends[number] = old[old_number][1]
        return "".join(map(str.__add__, lines, ends)) + last

    def _line_end_at(self, offset: int) -> str:
        """The line end of the line at this offset. A file may mix several kinds."""
        if (at := self._raw.find("\n", offset)) < 0 and (at := self._raw.rfind("\n")) < 0:
            return "\r" if "\r" in self._raw else "\n"
        return "\r\n" if self._raw.endswith("\r", 0, at) else "\n"
