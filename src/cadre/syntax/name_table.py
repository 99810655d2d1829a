"""Reading the names of one file, as capture took them from its parse tree. Nothing here is resolved yet.

A *token* is one occurrence of a name, and is known by its position in the file's list of tokens. An *expression* is
a number too: a token stands for the value of the name there, `UNKNOWN` for anything that was not understood, and a
lower number for a `Step`.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from cadre.base.model import PackedNames
from cadre.base.secrets.values import MASK

UNKNOWN = -1
# A token's roles are these bits.
MEMBER, CALLED, LABEL, DEFINES, IMPORTED, BASE, QUOTED, DECLARES = (1 << bit for bit in range(8))


class Operation(IntEnum):
    LITERAL = 0
    """A value or a type of the language itself, which has none of the project's members."""
    ITEM = 1
    """One item of the collection `inner`."""
    MANY = 2
    """A collection of `inner`."""
    GENERIC = 3
    """The type `inner` with the type argument `other`."""
    EITHER = 4
    LOADED = 5
    """The module that an import on the line `inner` loads."""


class Step(NamedTuple):
    operation: int
    inner: int
    other: int


class Form(IntEnum):
    """The kind of thing that a declaration declares."""

    LOCAL = 0
    ALIAS = 1
    """Another name for its value, as `save` is in `const { save } = cart`."""
    ATTRIBUTE = 2
    """An attribute that the type around it gets, as in `self.cart = Cart()`."""
    DEFINED = 3
    """Only the type or value of a definition, which has its own place in the index."""
    GLOBAL = 4
    """A statement that the name is not local in this scope."""
    RETURNED = 5
    """A value that a function returns. Its `token` is the function's first line."""


class Declaration(NamedTuple):
    name_id: int
    token: int
    form: int
    first: int
    end: int
    """Its scope is the tokens from `first` up to `end`. For the file's own scope, `first` is -1."""
    complete: int
    """The first token after the declaration. Those before it, such as its own value, do not see it."""
    annotation: int
    value: int


_WIDTH = len(Declaration._fields)


class NameTable:
    def __init__(self, packed: PackedNames) -> None:
        self._packed = packed
        self._names = packed.vocabulary.split("\n")
        self._name_ids, self._offsets = array("i", packed.name_ids), array("i", packed.offsets)
        self._line_starts = array("i", packed.line_starts)
        self._declarations = array("i", packed.declarations)
        self._scopes_by_name: dict[int, dict[tuple[int, int], list[Declaration]]] = {}
        self.receivers, self.roles = array("i", packed.receivers), packed.roles
        """For each token, the expression that it is a member of, and its roles."""

    def name(self, token: int) -> str:
        return self._names[self._name_ids[token]]

    def line(self, token: int) -> int:
        return bisect_right(self._line_starts, self._offsets[token])

    def column(self, token: int) -> int:
        return self._offsets[token] - self._line_starts[self.line(token) - 1]

    def on_lines(self, first: int, last: int) -> range:
        starts, count = self._line_starts, len(self._offsets)
        start, end = (
            bisect_left(self._offsets, starts[at]) if at < len(starts) else count for at in (first - 1, last)
        )
        return range(start, end)

    def names_on(self, first: int, last: int) -> Iterator[str]:
        return map(self.name, self.on_lines(first, last))

    def tokens_named(self, name: str) -> Iterator[int]:
        with suppress(ValueError):
            wanted, token = self._names.index(name), -1
            while True:
                yield (token := self._name_ids.index(wanted, token + 1))

    def tokens_with(self, role: int, among: range) -> list[int]:
        return [token for token in among if self.roles[token] & role]

    def step(self, expression: int) -> Step:
        at = 12 * (-2 - expression)
        return Step(*array("i", self._packed.steps[at : at + 12]))

    @cached_property
    def _declared_names(self) -> Sequence[int]:
        return self._declarations[::_WIDTH]

    def _declarations_of(self, name_id: int) -> list[Declaration]:
        rows = range(bisect_left(self._declared_names, name_id), bisect_right(self._declared_names, name_id))
        return list(map(self._declaration, rows))

    def _declaration(self, row: int) -> Declaration:
        return Declaration(*self._declarations[row * _WIDTH : (row + 1) * _WIDTH])

    def declarations(self, name: str) -> list[Declaration]:
        """The declarations of a name, in the order of the file."""
        return self._declarations_of(self._names.index(name)) if name in self._names else []

    def aliases(self) -> list[Declaration]:
        forms = self._declarations[Declaration._fields.index("form") :: _WIDTH]
        if Form.ALIAS not in forms:  # Most files have none, and this test is faster than the loop.
            return []
        return [self._declaration(row) for row, form in enumerate(forms) if form == Form.ALIAS]

    def returned(self, first: int, last: int) -> list[int]:
        """The expressions returned by the function that starts on these lines."""
        return [row.value for row in self._declarations_of(-1) if first <= row.token <= last]

    def visible(self, token: int, hoists: bool) -> list[Declaration]:
        """The declarations of a token's name in the innermost scope that has one. The one that applies is first."""
        name_id = self._name_ids[token]
        if (scopes := self._scopes_by_name.get(name_id)) is None:
            scopes = {}
            for row in sorted(self._declarations_of(name_id), key=lambda row: (-row.first, row.end)):
                if row.form in (Form.LOCAL, Form.ALIAS, Form.GLOBAL):
                    scopes.setdefault((row.first, row.end), []).append(row)
            self._scopes_by_name[name_id] = scopes
        for (first, end), rows in scopes.items():
            if first <= token < end:
                if any(row.form == Form.GLOBAL for row in rows):
                    continue
                earlier = [row for row in rows if row.complete <= token or row.token == token]
                later = [row for row in rows if row.token > token]
                if earlier or (later and hoists):
                    return earlier[::-1] + later
        return []

    def _realigned(self, offsets: Iterable[int], text: str) -> "array[int]":
        """The offsets in a text whose lines may have changed in length, as a secret was masked after it was parsed."""
        lengths = [len(line) for line in text.split("\n")]
        starts, moved = list(accumulate((length + 1 for length in lengths), initial=0)), array("i")
        for offset in offsets:
            row = min(bisect_right(self._line_starts, offset), len(lengths)) - 1
            moved.append(
                starts[row] + min(offset - self._line_starts[row], lengths[row]) if row >= 0 else offset
            )
        return moved

    def without_text(self, text: str, strings_too: bool = True) -> str:
        """The file's text with its comments blanked, and the insides of its strings. Lines and columns stay."""
        extents = array("i", self._packed.comments + (self._packed.strings if strings_too else b""))
        if MASK in text:
            extents = self._realigned(extents, text)
        parts, done = list[str](), 0
        for start, end in sorted(zip(extents[::2], extents[1::2], strict=True)):
            if end > (start := max(start, done)):
                parts += text[done:start], blank(text[start:end])
                done = end
        return "".join(parts) + text[done:]


def blank_matches(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: blank(match[0]), text)


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n")) if "\n" in text else " " * len(text)
