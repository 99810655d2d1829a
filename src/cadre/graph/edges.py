"""The graph: what a definition uses, and what uses it.

The index holds each file's names unresolved. An edge is worked out from them when it is first asked for, so a capture
never has to revisit the files that a change affects. A running server keeps the edges until a file changes.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from cadre.base.model import Definition, Endpoint, Kind, Role
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS, TYPE_KINDS, CodeFile
from cadre.graph.hierarchy import Hierarchy
from cadre.graph.links import Links, Placed, template_name
from cadre.graph.modules import Modules
from cadre.graph.names import Names
from cadre.graph.symbols import Symbol
from cadre.store.view import View
from cadre.syntax import name_table as table
from cadre.syntax.endpoints import frameworks
from cadre.syntax.roles import locale_of
from cadre.syntax.scoping import is_distinctive

CALLS = ("call", "job", "http", "route", "rpc", "procedure", "event", "template")
"""The kinds of edge along which the target runs."""
_MOST_GUESSES = 5
_LONGEST_STATEMENT = 60
_INLINE_FUNCTION = re.compile(r"=>|\bfunc(?:tion)?\b")
_RAILS_ACTIONS = re.compile(r"controllers/(.*)_controller\.rb$|mailers/(.*)\.rb$")


class Edge(NamedTuple):
    source: Symbol
    target: Symbol
    kind: str
    """call, use, extends, implementation, job, or an endpoint's channel."""
    line: int
    """In the source's file."""
    sure: bool = True
    label: str = ""
    """The route, event or key."""


class Graph:
    """Holds what one call has worked out."""

    def __init__(self, view: View, read: Callable[[str], str]) -> None:
        """`read` gives the text of a file."""
        self.view = view
        self.modules = Modules(view, read)
        self.file = self.modules.file
        self.names = Names(self.modules, self.view.remember("meanings", dict))
        self.modules.aliased = self.names.aliased
        self.hierarchy = Hierarchy(self.modules, self.names)
        self.links = Links(self.view)
        self._edges: dict[Symbol, list[Edge]] = self.view.remember("edges", dict)
        self._code_lines = cache(lambda path: self.modules.code(path).split("\n"))
        self.handlers = cache(self._handlers)

    def whole_file(self, path: str) -> Symbol:
        """What stands for a template, or for the code outside any definition."""
        name = path.rpartition("/")[2]
        return Symbol(
            path, Definition(name, Kind.MODULE, "", name, 1, 1, max(self.view.files[path].lines, 1), True)
        )

    def at(self, path: str, line: int) -> Symbol:
        around = self.file(path).around(line)
        return Symbol(path, around[0]) if around else self.whole_file(path)

    def step_at(self, path: str, line: int) -> Symbol:
        """Like `at`, but a local variable is a part of its function."""
        around = self.file(path).around(line)
        for each, outer in zip(around, [*around[1:], None], strict=False):
            is_value = each.kind in (Kind.VARIABLE, Kind.FIELD, Kind.KEY)
            if not is_value or not outer or outer.kind in (*OWNER_KINDS, Kind.KEY):
                return Symbol(path, each)
        return self.whole_file(path)

    def parents(self, symbol: Symbol) -> list[Symbol]:
        """The definitions in its file that it belongs to; several where they share a name."""
        return [Symbol(symbol.path, each) for each in self.file(symbol.path).owners(symbol.definition)]

    def with_members(self, symbol: Symbol) -> list[Symbol]:
        path, outer = symbol
        inside = (
            each
            for each in self.file(path).definitions
            if outer.start <= each.start and each.end <= outer.end
        )
        return (
            [symbol]
            if outer.kind in CALLABLE_KINDS
            else list(dict.fromkeys([symbol, *(Symbol(path, each) for each in inside)]))
        )

    def is_constructor(self, symbol: Symbol) -> bool:
        name, owner = symbol.definition.name, symbol.definition.parent.rpartition(".")[2]
        return name in self.file(symbol.path).scoping.constructors or (
            name == owner and symbol.definition.kind is Kind.METHOD
        )

    def called_as(self, symbol: Symbol) -> Symbol:
        """A constructor is called by the name of its class."""
        owners = self.parents(symbol) if self.is_constructor(symbol) else []
        return next((each for each in owners if each.definition.kind in TYPE_KINDS), symbol)

    def kind_of_use(self, file: CodeFile, token: int, target: Definition) -> str:
        roles, line = file.table.roles[token], file.table.line(token)
        if roles & table.IMPORTED:
            return "import"
        if roles & table.BASE and target.kind in OWNER_KINDS:
            return "extends"
        if (
            target.kind in CALLABLE_KINDS
            and not roles & table.CALLED
            and self.queues(file.path, line, target.name)
        ):
            return "job"
        is_run = target.kind in CALLABLE_KINDS and file.scoping.calls_without_brackets
        is_tag = target.kind is Kind.COMPONENT and file.is_embedding
        return "call" if roles & table.CALLED or is_run or is_tag else "use"

    def _own_stretches(self, symbol: Symbol) -> Iterator[tuple[int, int]]:
        """Its lines, without those of its members."""
        path, definition = symbol
        first = definition.start
        if definition.kind not in CALLABLE_KINDS:
            for each in self.file(path).definitions:
                is_inside = first <= each.start and each.end <= definition.end and each != definition
                if is_inside and each.kind in (*CALLABLE_KINDS, *TYPE_KINDS) and each.line > definition.line:
                    yield first, each.start - 1
                    first = each.end + 1
        yield first, definition.end

    def named_between(self, source: Symbol, first: int, last: int) -> Iterator[Edge]:
        """The edges from the names on these lines."""
        file = self.file(source.path)
        passed_over = table.LABEL | table.DEFINES | table.IMPORTED
        tokens = [
            token for token in file.table.on_lines(first, last) if not file.table.roles[token] & passed_over
        ]
        names = list(map(file.table.name, tokens))
        self.modules.look_up(names)
        for token, name in zip(tokens, names, strict=True):
            if name in file.bindings or self.modules.definers(name):
                meant, is_member = self.names.meaning(file, token), file.table.roles[token] & table.MEMBER
                may_guess = meant.is_open and (is_member or file.scoping.is_template)
                for target in meant.symbols or (self._guesses(file, name) if may_guess else ()):
                    kind = self.kind_of_use(file, token, target.definition)
                    yield Edge(source, target, kind, file.table.line(token), meant.sure)

    def _guesses(self, file: CodeFile, name: str) -> Sequence[Symbol]:
        members = (
            self.names.members_named(name, file.family, 2 * _MOST_GUESSES) if is_distinctive(name) else ()
        )
        found = [
            each
            for each in members
            if each.definition.kind in CALLABLE_KINDS and self.modules.role(each.path) is Role.SOURCE
        ]
        return found if len(found) <= _MOST_GUESSES else ()

    def outgoing(self, symbol: Symbol) -> list[Edge]:
        """In the order of its lines, and each target once."""
        if symbol not in self._edges:
            self._edges[symbol] = self._outgoing(symbol)
        return self._edges[symbol]

    def _outgoing(self, symbol: Symbol) -> list[Edge]:
        edges = list[Edge]()
        for first, last in self._own_stretches(symbol):
            edges += self.named_between(symbol, first, last)
            for asked in self.links.of(symbol.path):
                if not asked.offers and first <= asked.line <= last:
                    edges += self.linked(symbol, asked)
        edges += [job for edge in edges for job in self._jobs(edge)]
        edges += self._implied(symbol)
        found: dict[Symbol, Edge] = {}
        for edge in sorted(edges, key=lambda edge: (not edge.sure, edge.kind == "use")):
            if edge.target != symbol:
                found.setdefault(edge.target, edge)
        return sorted(found.values(), key=lambda edge: edge.line)

    def _jobs(self, edge: Edge) -> Iterator[Edge]:
        if edge.target.definition.kind is Kind.CLASS and self.queues(edge.source.path, edge.line):
            runs = (self.names.member(edge.target, name) for name in frameworks()["jobs"]["runs"])
            yield from (edge._replace(target=each, kind="job") for each in next(filter(None, runs), ()))

    def queues(self, path: str, line: int, besides: str = "") -> bool:
        names = self.file(path).table
        return not ({*map(names.name, names.on_lines(line, line))} - {besides}).isdisjoint(
            frameworks()["jobs"]["words"]
        )

    def _implied(self, symbol: Symbol) -> Iterator[Edge]:
        """What runs without being named: a constructor, an implementation, or a Rails action's view."""
        path, definition = symbol
        if definition.kind is Kind.CLASS:
            for each in self.file(path).definitions:
                if each.parent == definition.qualified and self.is_constructor(Symbol(path, each)):
                    yield Edge(symbol, Symbol(path, each), "call", definition.line)
        elif definition.kind is Kind.METHOD and (found := self.hierarchy.likely_overrides(symbol)):
            is_only = len(found) == 1 and self.hierarchy.is_abstract(symbol)
            yield from (Edge(symbol, each, "implementation", definition.line, is_only) for each in found)
        elif (acting := _RAILS_ACTIONS.search(path)) and definition.kind is Kind.METHOD:
            folder = acting[1] or acting[2]
            for view in self.links.templates(path, f"{folder}/{definition.name}"):
                yield Edge(symbol, self.whole_file(view), "template", definition.line)

    def linked(self, source: Symbol, asked: Endpoint) -> Iterator[Edge]:
        label = f"{asked.method} /{asked.key}".strip() if asked.channel == "http" else asked.key
        if asked.channel == "template":
            targets = list(map(self.whole_file, self.links.templates(source.path, asked.key)))
        elif asked.channel in ("rpc", "procedure", "key"):
            targets = self._by_name(source.path, asked)
        else:
            targets = [
                each for placed in self.links.answering(source.path, asked) for each in self.handlers(placed)
            ]
        is_sure = len(set(targets)) == 1 or asked.channel in ("event", "rpc")
        return (Edge(source, each, asked.channel, asked.line, is_sure, label) for each in targets)

    def _by_name(self, path: str, asked: Endpoint) -> list[Symbol]:
        name = asked.key.rpartition(".")[2]
        names = {name, name[:1].upper() + name[1:]} if asked.channel == "rpc" else {name}
        found = [
            each
            for each in map(Symbol._make, self.view.named(names))
            if self.modules.role(each.path) is not Role.TEST
        ]
        if asked.channel == "key":
            found.sort(key=lambda each: locale_of(each.path) not in ("", "en"))
            return [
                each
                for each in found
                if each.definition.kind is Kind.KEY
                and f".{each.definition.qualified}".endswith(f".{asked.key}")
            ][:1]
        if asked.channel == "rpc" and not any(each.path.endswith(".proto") for each in found):
            return []
        owner = asked.handler.partition("#")[0].lower().rstrip("s")
        return [
            each
            for each in found
            if each.definition.kind in CALLABLE_KINDS and not each.path.endswith(".proto")
            if owner in f"{each.path} {each.definition.parent}".lower()
            if asked.channel != "rpc" or (each.path != path and each.definition.kind is Kind.METHOD)
        ][:_MOST_GUESSES]

    def _handlers(self, placed: Placed) -> list[Symbol]:
        """What answers: the one that the convention names, the decorated or inline function, or the last argument."""
        path, offer = placed
        if offer.handler:
            owner, _, member = offer.handler.partition("#")
            return self._by_convention(self.file(path).family, owner, member)
        around = self.at(path, offer.line)
        if around.definition.line >= offer.line and around.definition.kind in (
            *CALLABLE_KINDS,
            Kind.VARIABLE,
        ):
            return [around]
        statement = self.statement(path, offer.line)
        named = [
            edge.target
            for edge in self.named_between(around, offer.line, offer.line + statement.count("\n"))
            if edge.target.definition.kind in (*CALLABLE_KINDS, Kind.CLASS)
        ]
        return named[-1:] if named and not _INLINE_FUNCTION.search(statement) else [around]

    def statement(self, path: str, line: int) -> str:
        """The code from a line to the one on which its brackets are closed."""
        lines = self._code_lines(path)[line - 1 : line + _LONGEST_STATEMENT]
        depths = accumulate(text.count("(") - text.count(")") for text in lines)
        return "\n".join(lines[: next((count for count, depth in enumerate(depths, 1) if depth <= 0), 1)])

    def _by_convention(self, language: str, owner: str, member: str) -> list[Symbol]:
        name = owner
        if "/" in owner:
            owner = re.sub("/+", "/", f"/controllers/{owner}_controller.rb")
            name = owner.rpartition("/")[2].removesuffix(".rb").title().replace("_", "")
            controllers = self.view.remember(
                "controllers", lambda: [path for path in self.view.files if "_controller." in path]
            )
            paths = [path for path in controllers if f"/{path}".endswith(owner)]
            types = [Symbol(path, each) for path in paths for each in self.file(path).named(name)]
        else:
            types = self.modules.types_named(name, language)
        return [each for found in types for each in self.names.member(found, member)]

    def links_to(self, symbol: Symbol) -> Iterator[Edge]:
        """The requests, events and names in strings that reach it."""
        path, definition = symbol
        for placed in self.offers_of(symbol):
            for (other, asked), is_sure in self.links.asking(*placed):
                label = f"{placed[1].method} /{asked.key}".strip() if asked.channel == "http" else asked.key
                yield Edge(self.at(other, asked.line), symbol, asked.channel, asked.line, is_sure, label)
        name = (template_name(path) if symbol == self.whole_file(path) else definition.name).lower()
        for other, asked in self.view.asking_for(name):
            if asked.channel in ("template", "rpc", "procedure", "key"):
                edges = self.linked(self.at(other, asked.line), asked)
                yield from (edge for edge in edges if edge.target == symbol)

    def offers_of(self, symbol: Symbol) -> Iterable[Placed]:
        """The routes and events that it answers."""
        path, definition = symbol
        holders = self.modules.holders(definition.name)
        naming = {other for other in holders if self.modules.role(other) is not Role.TEST}
        for channel in ("http", "route", "event"):
            for other, offer in self.links.all(channel, True):
                if offer.handler:
                    may_fit = offer.handler.endswith(f"#{definition.name}")
                else:
                    may_fit = (other == path and definition.start <= offer.line <= definition.end) or (
                        other in naming and self._names_near(other, offer.line, definition.name)
                    )
                if may_fit and symbol in self.handlers((other, offer)):
                    yield other, offer

    def _names_near(self, path: str, line: int, name: str) -> bool:
        names = self.file(path).table
        return name in map(names.name, names.on_lines(line, line + 3))
