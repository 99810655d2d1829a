"""Turns the matches of a language's query into definitions. docs/languages.md lists the captures."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from cadre.base.model import Definition, Kind
from cadre.syntax.clipping import MAX_COMMENT, MAX_NAME, MAX_SIGNATURE, clip, one_line
from cadre.syntax.grammar import Captures, decode, first_line, text_of
from cadre.syntax.languages import Language
from cadre.syntax.trivia import Trivia

_KINDS = {kind.value: kind for kind in Kind}
_TYPES = frozenset({Kind.CLASS, Kind.INTERFACE, Kind.STRUCT, Kind.ENUM, Kind.IMPL})
_CALLABLES = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.TEST})
_VALUES = frozenset({Kind.VARIABLE, Kind.FIELD, Kind.KEY, Kind.MACRO})
_AS_MEMBER = {Kind.FUNCTION: Kind.METHOD, Kind.VARIABLE: Kind.FIELD}
_MAX_NESTING = 24
# Data files can hold any number of keys. Their queries list the outer ones first, so those are kept.
_MAX_KEYS = 300
# No more than this is read for one signature, however many names share the declaration.
_SIGNATURE_BYTES = 2000
_GENERICS = re.compile(r"[<\[].*[>\]]|[*&\s]")
_SCOPED = re.compile(r"(?!operator\b)(\w+)(?:<[^:]*>)? ?:: ?")


class _Match(NamedTuple):
    start: int
    end: int
    kind: Kind | None
    """None for a keyword that sets the visibility of the members after it."""
    node: Node
    captures: Captures


@dataclass(slots=True)
class _Container:
    start: int
    end: int
    definition: Definition
    open: bool
    """Whether the members are exported unless they say otherwise."""
    section: bool | None = None
    """Whether the last visibility keyword, such as `public:`, exports the members that follow. None before any."""


class DefinitionBuilder:
    def __init__(self, language: Language, source: bytes, trivia: Trivia) -> None:
        self._source = source
        self._trivia = trivia
        self.name_spans: list[tuple[int, int]] = []
        """The byte ranges of the definitions' names. `build` fills this in."""
        self._exports: set[str] = set()
        self._public = re.compile(language.public) if language.public else None
        self._private = re.compile(language.private) if language.private else None

    def build(self, by_pattern: list[tuple[int, Captures]]) -> tuple[Definition, ...]:
        self._exports = {text_of(c["export"][0], self._source) for _, c in by_pattern if "export" in c}
        definitions = []
        around: list[_Container] = []
        for match in self._in_file_order(by_pattern):
            start, end, kind, _, captures = match
            # Two names of one declaration (`a, b = …`) are siblings.
            while around and (around[-1].end < end or (around[-1].start == start and around[-1].end == end)):
                around.pop()
            container = around[-1] if around else None
            if kind is None:
                if container:
                    container.section = "shows" in captures
                continue
            is_inner = container is not None and container.definition.kind in _CALLABLES
            if len(around) >= _MAX_NESTING or (is_inner and (kind is Kind.VARIABLE or "outer" in captures)):
                continue
            definition = self._define(kind, match, container)
            if definition.name and (definition.name != "_" or kind is not Kind.VARIABLE):
                definitions.append(definition)
                if kind not in (Kind.IMPL, Kind.TEST):
                    name = captures["name"][-1]
                    self.name_spans.append((name.child_by_field_name("name") or name).byte_range)
                is_open = kind is Kind.INTERFACE or kind is Kind.ENUM or "open" in captures
                around.append(_Container(start, end, definition, is_open))
        return tuple(definitions)

    def _in_file_order(self, by_pattern: list[tuple[int, Captures]]) -> list[_Match]:
        """Sorts the matches by position. Where several patterns match one name, the first in the query file wins."""
        matches = []
        named: dict[int, Captures] = {}
        for _, captures in sorted(by_pattern, key=lambda entry: entry[0]):
            if "name" in captures:
                named.setdefault(captures["name"][0].start_byte, captures)
            elif keywords := captures.get("shows") or captures.get("hides"):
                matches.append(_Match(*keywords[0].byte_range, None, keywords[0], captures))
        stages = sorted(captures["stage"][0].start_byte for captures in named.values() if "stage" in captures)
        stages.append(len(self._source))
        for rank, captures in enumerate(named.values()):
            for label, (node, *_) in captures.items():
                if label in _KINDS and (label != "key" or rank < _MAX_KEYS):
                    start, end = node.byte_range
                    end = stages[bisect_right(stages, start)] if "stage" in captures else end
                    end = captures["tail"][0].end_byte if "tail" in captures else end
                    matches.append(_Match(start, end, _KINDS[label], node, captures))
        return sorted(matches, key=lambda match: (match.start, -match.end))

    def _define(self, kind: Kind, match: _Match, container: _Container | None) -> Definition:
        node, captures = match.node, match.captures
        names = captures["name"]
        name = self._name(names[0]) if len(names) == 1 else ".".join(map(self._name, names))
        owners = [container.definition.qualified] if container else []
        if container and container.definition.kind in _TYPES:
            kind = _AS_MEMBER.get(kind, kind)
        if "parent" in captures:
            owners.append(_GENERICS.sub("", self._name(captures["parent"][0])))
        if "dotted" in captures:
            *outer, name = name.split(".")
            owners += outer
        while "::" in name and kind not in (Kind.TEST, Kind.KEY) and (scope := _SCOPED.match(name)):
            owners.append(scope[1])
            name, kind = name[scope.end() :], _AS_MEMBER.get(kind, kind)

        lead = self._trivia.lead(node)
        body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
        comment = (body and self._trivia.docstring(body.start_byte)) or lead.comment
        decorators = tuple([one_line(decorator, MAX_NAME) for decorator in lead.decorators])
        name_end = names[-1].end_byte
        head = decode(self._source[max(lead.declaration, name_end - MAX_NAME) : name_end])
        if decorators:
            head = " ".join([*(decorator.partition("(")[0] for decorator in decorators), head])
        line = first_line(names[0])
        return Definition(
            name,
            kind,
            ".".join(owners),
            self._signature(kind, lead.declaration, node, body) or name,
            min(lead.line, line),
            line,
            max(self._trivia.last_code_line(node, match.end), line),
            self._is_exported(name, head, match, container),
            decorators,
            _tidy(comment) if comment else "",
        )

    def _name(self, node: Node) -> str:
        start, end = node.byte_range
        name = decode(self._source[start : min(end, start + _SIGNATURE_BYTES)])
        if name.isidentifier() and len(name) <= MAX_NAME:
            return name
        is_quoted = len(name) > 1 and name[0] == name[-1] and name[0] in "\"'`"
        return clip(" ".join((name[1:-1] if is_quoted else name.lstrip(":")).split()), MAX_NAME)

    def _signature(self, kind: Kind, start: int, node: Node, body: Node | None) -> str:
        end = body.start_byte if body else node.end_byte
        limit = start + _SIGNATURE_BYTES
        text = self._trivia.without_comments(start, min(end, limit)).strip()
        if kind in _VALUES and not body and "\n" in text:
            return one_line(text.partition("\n")[0] + " …", MAX_SIGNATURE)
        return one_line(text + " …" if end > limit else text.rstrip(":;,{=\\ \t\n"), MAX_SIGNATURE)

    def _is_exported(self, name: str, head: str, match: _Match, container: _Container | None) -> bool:
        if container and (container.definition.kind in _CALLABLES or not container.definition.exported):
            return False
        if container and container.section is not None and "public" not in match.captures:
            return container.section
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
