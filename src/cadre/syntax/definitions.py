"""Turns the matches of a language's query into definitions. docs/languages.md lists the captures."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tree_sitter import Node

from cadre.model import Definition, Kind
from cadre.syntax.clipping import MAX_COMMENT, MAX_NAME, MAX_SIGNATURE, clip, one_line
from cadre.syntax.grammar import Captures, decode, first_line, last_line
from cadre.syntax.languages import Language
from cadre.syntax.trivia import Trivia

KINDS = {kind.value: kind for kind in Kind}

_TYPES = frozenset({Kind.CLASS, Kind.INTERFACE, Kind.STRUCT, Kind.ENUM, Kind.IMPL})
_CALLABLES = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.TEST})
_VALUES = frozenset({Kind.VARIABLE, Kind.FIELD, Kind.KEY})
_AS_MEMBER = {Kind.FUNCTION: Kind.METHOD, Kind.VARIABLE: Kind.FIELD}
_MAX_NESTING = 24
# No more than this is read for one signature, however many names share the declaration.
_SIGNATURE_BYTES = 4000
_GENERICS = re.compile(r"[<\[].*[>\]]|[*&\s]")


class Match(NamedTuple):
    kind: Kind
    node: Node
    captures: Captures


class _Container(NamedTuple):
    start: int
    end: int
    definition: Definition
    open: bool
    """Its members are exported unless they say otherwise."""


class DefinitionBuilder:
    def __init__(self, language: Language, source: bytes, trivia: Trivia, exports: Collection[str]) -> None:
        self._source = source
        self._trivia = trivia
        self._exports = exports
        self._public = re.compile(language.public) if language.public else None
        self._private = re.compile(language.private) if language.private else None

    def build(self, found: Iterable[Match]) -> tuple[Definition, ...]:
        definitions = []
        around: list[_Container] = []
        placed = [(match.node.start_byte, match.node.end_byte, match) for match in found]
        for start, end, match in sorted(placed, key=lambda entry: (entry[0], -entry[1])):
            # Two names of one declaration (`a, b = …`) are siblings.
            while around and (around[-1].end < end or (around[-1].start, around[-1].end) == (start, end)):
                around.pop()
            container = around[-1] if around else None
            is_local = container and match.kind is Kind.VARIABLE and container.definition.kind in _CALLABLES
            if is_local or len(around) >= _MAX_NESTING:
                continue
            definition = self._define(match, container)
            if definition.name:
                definitions.append(definition)
                is_open = match.kind in (Kind.INTERFACE, Kind.ENUM) or "open" in match.captures
                around.append(_Container(start, end, definition, is_open))
        return tuple(definitions)

    def _define(self, match: Match, container: _Container | None) -> Definition:
        kind, node, captures = match
        names = captures["name"]
        name = ".".join([self._name(part) for part in names])
        parent = container.definition.qualified if container else ""
        if container and container.definition.kind in _TYPES:
            kind = _AS_MEMBER.get(kind, kind)
        if "parent" in captures:
            owner = _GENERICS.sub("", self._name(captures["parent"][0])).replace("::", ".")
            parent = f"{parent}.{owner}" if parent else owner

        lead = self._trivia.lead(node)
        body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
        comment = (body and self._trivia.docstring(body.start_byte)) or lead.comment
        decorators = tuple([one_line(decorator, MAX_NAME) for decorator in lead.decorators])
        name_end = names[-1].end_byte
        head = decode(self._source[max(lead.declaration, name_end - MAX_NAME) : name_end])
        if decorators:
            head = " ".join([*(decorator.partition("(")[0] for decorator in decorators), head])
        return Definition(
            name,
            kind,
            parent,
            self._signature(kind, lead.declaration, node, body),
            lead.line,
            first_line(names[0]),
            last_line(node),
            self._is_exported(name, head, match, container),
            decorators,
            _tidy(comment) if comment else "",
        )

    def _name(self, node: Node) -> str:
        start = node.start_byte
        name = decode(self._source[start : min(node.end_byte, start + _SIGNATURE_BYTES)])
        if name.isidentifier() and len(name) <= MAX_NAME:
            return name
        if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'`":
            name = name[1:-1]
        return clip(" ".join(name.split()), MAX_NAME)

    def _signature(self, kind: Kind, start: int, node: Node, body: Node | None) -> str:
        end = body.start_byte if body else node.end_byte
        text = self._trivia.without_comments(start, min(end, start + _SIGNATURE_BYTES)).strip()
        if kind in _VALUES and not body and "\n" in text:
            return one_line(text.partition("\n")[0] + " …", MAX_SIGNATURE)
        return one_line(text.rstrip(":;,{=\\ \t\n"), MAX_SIGNATURE)

    def _is_exported(self, name: str, head: str, match: Match, container: _Container | None) -> bool:
        if container and (container.definition.kind in _CALLABLES or not container.definition.exported):
            return False
        if not container and name in self._exports:
            return True
        if match.kind is Kind.TEST or (self._private and self._private.search(head)):
            return False
        if self._public is None or "public" in match.captures or (container and container.open):
            return True
        return self._public.search(head) is not None


def _tidy(comment: str) -> str:
    lines = comment[: MAX_COMMENT * 8].split("\n")
    return clip("\n".join([line.strip() for line in lines]).strip(), MAX_COMMENT)
