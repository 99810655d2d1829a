"""Comments, docstrings and decorators: what stands around a declaration and belongs to it."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from string import ascii_letters
from typing import NamedTuple

from tree_sitter import Node

from cadre.syntax.grammar import decode, first_line, last_line

TRIVIA_CAPTURES = ("comment", "docstring", "decorator", "modifier")

_WORDS = (ascii_letters + "0123456789_ \t").encode()
_LONGEST_GAP = 400
_FILE_HEAD = 2_000
_ABOUT_THE_FILE = re.compile(
    rb"coding[:=]|-\*-|\bvim?:|frozen_string_literal|# *(?:typed|mypy|pyright|ruff|flake8|pylint|fmt):|shellcheck shell"
    rb"|@ts-(?:no)?check|@flow|@jsx|eslint-(?:disable|env)(?!-)|<reference |go:build|SPDX-"
    rb"|(?i:copyright\b|@license|licen[cs]ed under)"
)
_BLANK = re.compile(rb"\s*")
_LINE_END = re.compile(rb"[ \t\r]*(?:\n|\Z)")
_MARKERS = re.compile(r"^[ \t]*(?:/\*+!?|//+!?|\*+(?!\S)|#+:?|--+|=begin|=end)|\*/[ \t]*$", re.MULTILINE)


class _Span(NamedTuple):
    start: int
    end: int
    kind: str
    node: Node


def _span(kind: str, node: Node) -> _Span:
    start, end = node.byte_range
    # Python's grammar counts a comment on a decorator's line as part of the decorator.
    if kind == "decorator" and node.child_count > 1 and node.children[-1].is_extra:
        end = node.children[-2].end_byte
    return _Span(start, end, kind, node)


class Lead(NamedTuple):
    """What comes before a declaration's first keyword."""

    line: int
    declaration: int
    """The offset at which the declaration proper starts."""
    decorators: list[str]
    comment: str


class Trivia:
    def __init__(self, source: bytes, nodes: Iterable[tuple[str, Node]]) -> None:
        self._source = source
        self._spans: list[_Span] = []
        self._starts: list[int] = []
        spans = [_span(kind, node) for kind, node in nodes]
        for span in sorted(spans, key=lambda span: span.start):
            if not self._spans or span.start >= self._spans[-1].end:
                self._spans.append(span)
                self._starts.append(span.start)

    def comment_lines(self) -> tuple[tuple[int, int], ...]:
        """The ranges of lines that hold only comment or docstring, with neighbours joined."""
        ranges: list[tuple[int, int]] = []
        for span in self._spans:
            if span.kind not in ("comment", "docstring"):
                continue
            first = first_line(span.node) + (not self._starts_line(span))
            last = last_line(span.node) - (not self._ends_line(span))
            if first > last:
                continue
            if ranges and ranges[-1][1] + 1 >= first:
                first = ranges.pop()[0]
            ranges.append((first, last))
        return tuple(ranges)

    def lead(self, node: Node) -> Lead:
        """The comments, decorators and modifiers of a declaration, whether the grammar puts them inside or before."""
        source, spans = self._source, self._spans
        start = node.start_byte
        index = bisect_left(self._starts, start)
        floor = max(spans[index - 1].end if index else 0, start - 80)
        before = source[floor:start]
        start -= len(before[len(before.rstrip(_WORDS)) :].lstrip())
        leading = self._before(index, start)
        line = first_line(leading[0].node if leading else node)
        while index < len(spans) and spans[index].start == start:
            leading.append(spans[index])
            blank = _BLANK.match(source, spans[index].end)
            start = blank.end() if blank else start
            index += 1
        if not leading:
            return Lead(line, start, [], "")
        start = next((span.start for span in leading if span.kind == "modifier"), start)
        decorators = [decode(source[span.start : span.end]) for span in leading if span.kind == "decorator"]
        comments = [decode(source[span.start : span.end]) for span in leading if span.kind == "comment"]
        return Lead(line, start, decorators, _MARKERS.sub("", "\n".join(c.rstrip() for c in comments)))

    def last_code_line(self, node: Node, end: int) -> int:
        """The line on which a definition ends, without blank lines and outdented comments before the next."""
        source, (row, _) = self._source, node.end_point
        start, offset = node.start_byte, end
        index = bisect_left(self._starts, offset)
        while offset > start:
            if source[offset - 1] in b" \t\n":
                offset -= 1
                continue
            span = self._spans[index - 1] if index else None
            if not span or span.end < offset or span.kind != "comment" or span.start < start:
                break
            if span.node.start_point[1] > node.start_point[1]:
                break
            offset, index = span.start, index - 1
        shift = source.count(b"\n", node.end_byte, offset) - source.count(b"\n", offset, node.end_byte)
        return row + 1 + shift

    def docstring(self, offset: int) -> str:
        """The text of the docstring that starts exactly here, if one does."""
        index = bisect_left(self._starts, offset)
        if index == len(self._spans):
            return ""
        span = self._spans[index]
        if span.start != offset or span.kind != "docstring":
            return ""
        literal = decode(self._source[span.start : span.end]).lstrip(ascii_letters)
        quotes = 3 if literal.startswith(('"""', "'''")) else 1
        return literal[quotes:-quotes]

    def without_comments(self, start: int, end: int) -> str:
        pieces = []
        for span in self._spans[bisect_left(self._starts, start) : bisect_left(self._starts, end)]:
            if span.kind == "comment":
                pieces.append(self._source[start : span.start])
                start = span.end
        pieces.append(self._source[start:end])
        return decode(b" ".join(pieces))

    def _before(self, index: int, offset: int) -> list[_Span]:
        """The unbroken run of decorators and comments that ends at `offset`."""
        source = self._source
        run: list[_Span] = []
        while index:
            index -= 1
            span = self._spans[index]
            if offset - span.end > _LONGEST_GAP or source[span.end : offset].strip():
                break
            if span.kind not in ("decorator", "modifier") and not self._introduces(span, offset):
                # A comment at the end of a decorator's line does not break the run.
                previous = self._spans[index - 1]
                if not index or previous.kind != "decorator" or self._starts_line(span):
                    break
                if source[previous.end : span.start].strip():
                    break
            else:
                run.append(span)
            offset = span.start
        return run[::-1]

    def _introduces(self, span: _Span, offset: int) -> bool:
        """Whether a comment is about what follows it, and not about the file or the code to its left."""
        may_stand_apart = self._source.startswith(b"/**", span.start) and span.start > 0
        return (
            span.kind == "comment"
            and self._source.count(b"\n", span.end - 1, offset) <= 1 + may_stand_apart
            and self._starts_line(span)
            and not self._source.startswith((b"#!", b"//!"), span.start)
            and not (span.start < _FILE_HEAD and _ABOUT_THE_FILE.search(self._source, span.start, span.end))
        )

    def _starts_line(self, span: _Span) -> bool:
        column = span.node.start_point[1]
        return column <= _LONGEST_GAP and not self._source[span.start - column : span.start].strip()

    def _ends_line(self, span: _Span) -> bool:
        return _LINE_END.match(self._source, span.end) is not None or self._source[span.end - 1] == ord("\n")
