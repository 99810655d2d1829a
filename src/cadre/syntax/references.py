"""Turns the matches of a language's query into its table of names. docs/languages.md lists the captures."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count

from cadre.base.model import PackedNames
from cadre.syntax import name_table as table
from cadre.syntax.grammar import Captures
from cadre.syntax.name_table import UNKNOWN, Form, Operation

Span = tuple[int, int]

_ROLES = {"member": table.MEMBER, "called": table.CALLED, "label": table.LABEL, "quoted": table.QUOTED}
_FORMS = {
    "local": Form.LOCAL,
    "alias": Form.ALIAS,
    "attribute": Form.ATTRIBUTE,
    "declared": Form.DEFINED,
    "global": Form.GLOBAL,
}
_OPERATIONS = {operation.name.lower(): operation for operation in Operation}
_LISTED = ("reference", "ignored", "scope", "routine", "returned", "base", "callee", "string")
CAPTURES = frozenset((*_ROLES, *_FORMS, *_OPERATIONS, *_LISTED, "same", "call", "hoisted", "recursive"))
"""A pattern with any of these is about names, and not about definitions."""
_DECLARATION_PARTS = ("annotation", "value", "items", "initial")
_DEEPEST = 30
_LONGEST_NAME = 200
_AFTER_DOT = re.compile(rb"(?:(?<!\.)\.|->|::)\Z")


class TableBuilder:
    """Builds a file's table of names. Where several patterns match one node, the first in the query file wins."""

    def __init__(self, source: bytes, by_pattern: Iterable[Sequence[Captures]]) -> None:
        self._source = source
        self._listed: dict[str, list[Span]] = defaultdict(list)
        self._receivers: dict[Span, Span] = {}
        self._same: dict[Span, Span] = {}
        self._operations: dict[Span, tuple[Operation, Captures]] = {}
        self._declared: dict[tuple[Span, Form], Captures] = {}
        self._steps = array("i")
        for matches in by_pattern:
            self._take(matches)
        declared = {span for span, _ in self._declared}
        ignored = set(self._listed["ignored"]).difference(self._listed["member"], declared)
        spans = declared.union(*(self._listed[label] for label in ("reference", *_ROLES)))
        self._spans = sorted(span for span in spans - ignored if 0 < span[1] - span[0] <= _LONGEST_NAME)
        self._starts = [start for start, _ in self._spans]
        self._tokens = dict(zip(self._spans, count()))

    def _take(self, matches: Sequence[Captures]) -> None:
        """Records matches that have the same captures. Taking them at once is several times faster than singly."""

        def spans(label: str) -> list[Span]:
            return [captures[label][0].byte_range for captures in matches]

        labels = matches[0].keys()
        for label in labels & {*_LISTED, *_ROLES}:
            self._listed[label] += spans(label)
        if "receiver" in labels:
            name = "member" if "member" in labels else "label"
            self._receivers = dict(zip(spans(name), spans("receiver"), strict=True)) | self._receivers
        for label in labels & {"same", "call"}:
            inner = spans("inner" if "inner" in labels else "member")
            self._same = dict(zip(spans(label), inner, strict=True)) | self._same
            self._listed["callee"] += inner if label == "call" else ()
        for label in labels & _OPERATIONS.keys():
            for span, captures in zip(spans(label), matches, strict=True):
                if span not in self._same:
                    self._operations.setdefault(span, (_OPERATIONS[label], captures))
        for label in labels & _FORMS.keys():
            for span, captures in zip(spans(label), matches, strict=True):
                self._declared[span, _FORMS[label]] = captures | self._declared.get((span, _FORMS[label]), {})

    def _step(self, operation: Operation, inner: int = UNKNOWN, other: int = UNKNOWN) -> int:
        """Stores a step, and returns the negative number that stands for it as an expression."""
        self._steps.extend((operation, inner, other))
        return -1 - len(self._steps) // 3

    def _expression(self, span: Span, depth: int = 0) -> int:
        if (token := self._tokens.get(span)) is not None:
            return token
        if span not in self._operations:
            inner = self._same.get(span)
            return self._expression(inner, depth + 1) if inner and depth < _DEEPEST else UNKNOWN
        operation, captures = self._operations[span]
        if operation is Operation.LOADED:
            return self._step(operation, captures["loaded"][0].start_point[0] + 1)
        operands = (self._part(captures, label, depth + 1) for label in ("inner", "other"))
        return self._step(operation, *operands)

    def _part(self, captures: Captures, label: str, depth: int = 0) -> int:
        has_part = label in captures and depth < _DEEPEST
        return self._expression(captures[label][0].byte_range, depth) if has_part else UNKNOWN

    def _head(self, span: Span) -> int | None:
        """The token that names a callee or a base type, behind its qualifiers and type arguments."""
        for _ in range(_DEEPEST):
            if (token := self._tokens.get(span)) is not None:
                return token
            operation, captures = self._operations.get(span, (None, {}))
            is_wrapped = operation in (Operation.GENERIC, Operation.ITEM)
            if not (inner := captures["inner"][0].byte_range if is_wrapped else self._same.get(span)):
                break
            span = inner
        return None

    def _roles(self, defined: Collection[Span], imports: Iterable[Span], is_damaged: bool) -> bytearray:
        roles, tokens = bytearray(len(self._spans)), self._tokens
        marked = [(map(tokens.get, self._listed[label]), role) for label, role in _ROLES.items()]
        marked += [
            (map(self._head, self._listed["callee"]), table.CALLED),
            (map(self._head, self._listed["base"]), table.BASE),
            (map(tokens.get, defined), table.DEFINES),
            (map(tokens.get, (span for span, form in self._declared if form is Form.LOCAL)), table.DECLARES),
        ]
        for with_role, role in marked:
            for token in with_role:
                if token is not None:
                    roles[token] |= role
        for start, end in imports:
            for token in range(bisect_left(self._starts, start), bisect_left(self._starts, end)):
                roles[token] = table.IMPORTED
        # In a file with syntax errors, a name after a dot must still not pass for a bare name.
        for token, (start, end) in enumerate(self._spans if is_damaged else ()):
            roles[token] |= table.MEMBER * bool(_AFTER_DOT.search(self._source, max(start - 2, 0), start))
            roles[token] |= table.CALLED * self._source.startswith(b"(", end)
        return roles

    def _declarations(self, name_ids: Sequence[int]) -> Iterator[table.Declaration]:
        rows = sorted((span, form) for span, form in self._declared if span in self._tokens)
        spans, routines = [span for span, _ in rows], self._listed["routine"]
        blocks = _innermost(spans, self._listed["scope"] + routines)
        for (span, form), block, routine in zip(rows, blocks, _innermost(spans, routines), strict=True):
            if form is Form.LOCAL and (span, Form.ALIAS) in self._declared:
                continue
            captures, token = self._declared[span, form], self._tokens[span]
            scope = routine if "hoisted" in captures else block
            is_destructured = form is Form.ALIAS and "value" not in captures
            value = self._part(captures, "member" if is_destructured else "value")
            if "items" in captures:
                value = self._step(Operation.ITEM, self._part(captures, "items"))
            parts = () if "recursive" in captures else _DECLARATION_PARTS
            ends = (captures[label][0].end_byte for label in parts if label in captures)
            first, end = (bisect_left(self._starts, at) for at in scope) if scope else (-1, len(name_ids))
            complete = bisect_left(self._starts, max(span[1], *ends, 0))
            annotation = self._part(captures, "annotation")
            yield table.Declaration(name_ids[token], token, form, first, end, complete, annotation, value)

    def _returned(self, line_starts: Sequence[int]) -> Iterator[table.Declaration]:
        results = sorted(self._listed["returned"])
        for span, routine in zip(results, _innermost(results, self._listed["routine"]), strict=True):
            if routine:
                line = bisect_left(line_starts, routine[0] + 1)
                yield table.Declaration(-1, line, Form.RETURNED, 0, 0, 0, UNKNOWN, self._expression(span))

    def build(
        self, defined: Collection[Span], imports: Iterable[Span], comments: Iterable[Span], is_damaged: bool
    ) -> PackedNames:
        source, ids = self._source, defaultdict[bytes, int](count().__next__)
        name_ids = array("i", [ids[source[start:end].lstrip(b":")] for start, end in self._spans])
        spellings = [re.sub(rb"\s", b"", name) for name in ids] if b"\n" in b"".join(ids) else ids
        receivers = array("i", [UNKNOWN]) * len(name_ids)
        for span, receiver in self._receivers.items():
            if (token := self._tokens.get(span)) is not None:
                receivers[token] = self._expression(receiver)
        line_starts = list(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0))[:-1]
        declarations = sorted(chain(self._declarations(name_ids), self._returned(line_starts)))
        in_characters = _to_characters(source)
        return PackedNames(
            unicodedata.normalize("NFC", b"\n".join(spellings).decode(errors="replace")),
            name_ids.tobytes(),
            in_characters(self._starts),
            bytes(self._roles(defined, imports, is_damaged)),
            receivers.tobytes(),
            self._steps.tobytes(),
            array("i", chain.from_iterable(declarations)).tobytes(),
            in_characters(line_starts),
            in_characters(chain.from_iterable(comments)),
            in_characters(chain.from_iterable(self._listed["string"])),
        )


def _innermost(spans: Sequence[Span], scopes: Iterable[Span]) -> Iterator[Span | None]:
    """For each of the sorted spans, the smallest scope around it."""
    waiting, around = sorted(set(scopes), key=lambda scope: (-scope[0], scope[1])), list[Span]()
    for start, end in spans:
        while waiting and waiting[-1][0] <= start and waiting[-1] != (start, end):
            around.append(waiting.pop())
        while around and around[-1][1] <= start:
            around.pop()
        yield next((scope for scope in reversed(around) if scope[1] >= end), None)


def _to_characters(source: bytes) -> Callable[[Iterable[int]], bytes]:
    """A function that packs offsets in bytes as offsets in characters."""
    trailing = [] if source.isascii() else [byte.start() for byte in re.finditer(rb"[\x80-\xbf]", source)]
    return lambda offsets: array(
        "i", [at - bisect_left(trailing, at) for at in offsets] if trailing else offsets
    ).tobytes()
