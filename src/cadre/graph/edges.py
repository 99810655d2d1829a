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
"""The kinds of edge that make their target run."""
_WITH_BODY = (*CALLABLE_KINDS, *TYPE_KINDS)
_REMOTE_CALLS = ("rpc", "procedure")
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
    """The line of the use, in the source's file."""
    sure: bool = True
    label: str = ""
    """The route, event or key."""


def _label(request: Endpoint, method: str) -> str:
    return f"{method} /{request.key}".strip() if request.channel == "http" else request.key


class Graph:
    """The entry to the graph for one call. It caches what that call has resolved."""

    def __init__(self, view: View, read: Callable[[str], str]) -> None:
        """`read` gives the text of a file."""
        self.view = view
        self.modules = Modules(view, read)
        self.file, self.parents = self.modules.file, self.modules.parents
        self.names = Names(self.modules, self.view.remember("meanings", dict))
        self.modules.aliased = self.names.aliased
        self.hierarchy = Hierarchy(self.modules, self.names)
        self.links = Links(self.view)
        self._edges: dict[Symbol, list[Edge]] = self.view.remember("edges", dict)
        self.handlers = cache(self._handlers)

    def whole_file(self, path: str) -> Symbol:
        """A symbol for a whole file. It stands for a template, or for the code outside any definition."""
        name, end = path.rpartition("/")[2], max(self.view.files[path].lines, 1)
        return Symbol(path, Definition(name, Kind.MODULE, "", name, 1, 1, end, True))

    def at(self, path: str, line: int) -> Symbol:
        """The innermost definition around a line, or the whole file if there is none."""
        around = self.file(path).around(line)
        return Symbol(path, around[0]) if around else self.whole_file(path)

    def enclosing_symbol(self, path: str, line: int) -> Symbol:
        """The innermost definition around a line, where a local variable counts as part of its function."""
        around = self.file(path).around(line)
        for inner, outer in zip(around, [*around[1:], None], strict=False):
            is_value = inner.kind in (Kind.VARIABLE, Kind.FIELD, Kind.KEY)
            if not is_value or not outer or outer.kind in (*OWNER_KINDS, Kind.KEY):
                return Symbol(path, inner)
        return self.whole_file(path)

    def with_members(self, symbol: Symbol) -> list[Symbol]:
        path, outer = symbol
        if outer.kind in CALLABLE_KINDS:
            return [symbol]
        definitions = self.file(path).definitions
        members = (inner for inner in definitions if outer.start <= inner.start and inner.end <= outer.end)
        return list(dict.fromkeys([symbol, *(Symbol(path, member) for member in members)]))

    def _is_constructor(self, symbol: Symbol) -> bool:
        name, owner = symbol.definition.name, symbol.definition.parent.rpartition(".")[2]
        is_named_after_class = name == owner and symbol.definition.kind is Kind.METHOD
        return is_named_after_class or name in self.file(symbol.path).scoping.constructors

    def called_as(self, symbol: Symbol) -> Symbol:
        """The symbol that callers name: the class for a constructor, and otherwise the symbol itself."""
        owners = self.parents(symbol) if self._is_constructor(symbol) else []
        return next((owner for owner in owners if owner.definition.kind in TYPE_KINDS), symbol)

    def kind_of_use(self, file: CodeFile, token: int, target: Definition) -> str:
        roles, line = file.table.roles[token], file.table.line(token)
        if roles & table.IMPORTED:
            return "import"
        if roles & table.BASE and target.kind in OWNER_KINDS:
            return "extends"
        is_callable = target.kind in CALLABLE_KINDS
        if is_callable and not roles & table.CALLED and self.queues_job(file.path, line, target.name):
            return "job"
        is_run = is_callable and file.scoping.calls_without_brackets
        is_tag = target.kind is Kind.COMPONENT and file.is_embedding
        return "call" if roles & table.CALLED or is_run or is_tag else "use"

    def _own_lines(self, symbol: Symbol) -> Iterator[tuple[int, int]]:
        """The ranges of a definition's lines that lie outside its methods and inner types."""
        path, definition = symbol
        first = definition.start
        if definition.kind not in CALLABLE_KINDS:
            for inner in self.file(path).definitions:
                is_inside = first <= inner.start and inner.end <= definition.end
                if is_inside and inner.kind in _WITH_BODY and inner.line > definition.line:
                    yield first, inner.start - 1
                    first = inner.end + 1
        yield first, definition.end

    def _edges_on_lines(self, source: Symbol, first: int, last: int) -> Iterator[Edge]:
        file = self.file(source.path)
        roles, not_uses = file.table.roles, table.LABEL | table.DEFINES | table.IMPORTED
        tokens = [token for token in file.table.on_lines(first, last) if not roles[token] & not_uses]
        names = list(map(file.table.name, tokens))
        self.modules.look_up(names)
        for token, name in zip(tokens, names, strict=True):
            if name in file.bindings or self.modules.definers(name):
                meaning, is_member = self.names.meaning(file, token), roles[token] & table.MEMBER
                may_guess = meaning.is_open and (is_member or file.scoping.is_template)
                for target in meaning.symbols or (self._guesses(file, name) if may_guess else ()):
                    kind = self.kind_of_use(file, token, target.definition)
                    yield Edge(source, target, kind, file.table.line(token), meaning.sure)

    def _guesses(self, file: CodeFile, name: str) -> Sequence[Symbol]:
        """The methods that an unresolved name may call. Empty if the name is common or too many methods have it."""
        if not is_distinctive(name):
            return ()
        methods = [
            member
            for member in self.names.members_named(name, file.family, 2 * _MOST_GUESSES)
            if member.definition.kind in CALLABLE_KINDS and self.modules.role(member.path) is Role.SOURCE
        ]
        return methods if len(methods) <= _MOST_GUESSES else ()

    def outgoing(self, symbol: Symbol) -> list[Edge]:
        """The edges to what a definition uses, in the order of its lines, with one edge for each target."""
        if symbol not in self._edges:
            self._edges[symbol] = self._outgoing(symbol)
        return self._edges[symbol]

    def _outgoing(self, symbol: Symbol) -> list[Edge]:
        edges = list[Edge]()
        for first, last in self._own_lines(symbol):
            edges += self._edges_on_lines(symbol, first, last)
            for request in self.links.of(symbol.path):
                if not request.offers and first <= request.line <= last:
                    edges += self.linked(symbol, request)
        edges += [job for edge in edges for job in self._jobs(edge)]
        edges += self._implied(symbol)
        by_target: dict[Symbol, Edge] = {}
        for edge in sorted(edges, key=lambda edge: (not edge.sure, edge.kind == "use")):
            if edge.target != symbol:
                by_target.setdefault(edge.target, edge)
        return sorted(by_target.values(), key=lambda edge: edge.line)

    def _jobs(self, edge: Edge) -> Iterator[Edge]:
        """If an edge queues a job class, the edges to the method that runs the job."""
        if edge.target.definition.kind is Kind.CLASS and self.queues_job(edge.source.path, edge.line):
            runners = (self.names.member(edge.target, name) for name in frameworks()["jobs"]["runs"])
            for method in next(filter(None, runners), ()):
                yield edge._replace(target=method, kind="job")

    def queues_job(self, path: str, line: int, ignored_name: str = "") -> bool:
        """Whether a line has a word by which a framework queues a job, such as `delay`."""
        names = set(self.file(path).table.names_on(line, line)) - {ignored_name}
        return not names.isdisjoint(frameworks()["jobs"]["words"])

    def _implied(self, symbol: Symbol) -> Iterator[Edge]:
        """The edges to what runs without being named: a constructor, an implementation, or a Rails action's view."""
        path, definition = symbol
        if definition.kind is Kind.CLASS:
            for child in self.file(path).children(definition):
                if self._is_constructor(member := Symbol(path, child)):
                    yield Edge(symbol, member, "call", definition.line)
        elif definition.kind is Kind.METHOD and (overrides := self.hierarchy.likely_overrides(symbol)):
            is_only = len(overrides) == 1 and self.hierarchy.is_abstract(symbol)
            for override in overrides:
                yield Edge(symbol, override, "implementation", definition.line, is_only)
        elif (controller := _RAILS_ACTIONS.search(path)) and definition.kind is Kind.METHOD:
            for view in self.links.templates(path, f"{controller[1] or controller[2]}/{definition.name}"):
                yield Edge(symbol, self.whole_file(view), "template", definition.line)

    def linked(self, source: Symbol, request: Endpoint) -> Iterator[Edge]:
        """The edges to whatever answers a request, an event, or the name of a template or a key."""
        if request.channel == "template":
            targets = list(map(self.whole_file, self.links.templates(source.path, request.key)))
        elif request.channel in ("rpc", "procedure", "key"):
            targets = self._named_in_request(source.path, request)
        else:
            offers = self.links.answering(source.path, request)
            targets = [handler for offer in offers for handler in self.handlers(offer)]
        is_sure = len(set(targets)) == 1 or request.channel in ("event", "rpc")
        label = _label(request, request.method)
        return (Edge(source, target, request.channel, request.line, is_sure, label) for target in targets)

    def _named_in_request(self, path: str, request: Endpoint) -> list[Symbol]:
        """The definitions that an RPC, a procedure call or a translation key names in a string."""
        name, is_rpc = request.key.rpartition(".")[2], request.channel == "rpc"
        names = {name, name[:1].upper() + name[1:]} if is_rpc else {name}
        candidates = self.modules.outside_tests(map(Symbol._make, self.view.named(names)))
        if request.channel == "key":
            keys = [key for key in candidates if key.definition.kind is Kind.KEY]
            keys = [key for key in keys if f".{key.definition.qualified}".endswith(f".{request.key}")]
            return sorted(keys, key=lambda key: locale_of(key.path) not in ("", "en"))[:1]
        if is_rpc and not any(symbol.path.endswith(".proto") for symbol in candidates):
            return []
        owner = request.handler.partition("#")[0].lower().rstrip("s")
        return [
            symbol
            for symbol in candidates
            if symbol.definition.kind in CALLABLE_KINDS and not symbol.path.endswith(".proto")
            if owner in f"{symbol.path} {symbol.definition.parent}".lower()
            if not is_rpc or (symbol.path != path and symbol.definition.kind is Kind.METHOD)
        ][:_MOST_GUESSES]

    def _handlers(self, placed: Placed) -> list[Symbol]:
        """An offer's handler: named by convention, decorated or inline, or the statement's last argument."""
        path, offer = placed
        if offer.handler:
            owner, _, member = offer.handler.partition("#")
            return self._handlers_by_convention(self.file(path).family, owner, member)
        around = self.at(path, offer.line)
        is_decorated = around.definition.line >= offer.line
        if is_decorated and around.definition.kind in (*CALLABLE_KINDS, Kind.VARIABLE):
            return [around]
        statement = self.statement(path, offer.line)
        named = [
            edge.target
            for edge in self._edges_on_lines(around, offer.line, offer.line + statement.count("\n"))
            if edge.target.definition.kind in (*CALLABLE_KINDS, Kind.CLASS)
        ]
        return named[-1:] if named and not _INLINE_FUNCTION.search(statement) else [around]

    def statement(self, path: str, line: int) -> str:
        """The code from a line to the one on which its brackets are closed."""
        lines = self.modules.code_lines(path)[line - 1 : line + _LONGEST_STATEMENT]
        depths = accumulate(text.count("(") - text.count(")") for text in lines)
        return "\n".join(lines[: next((count for count, depth in enumerate(depths, 1) if depth <= 0), 1)])

    def _handlers_by_convention(self, language: str, owner: str, action: str) -> list[Symbol]:
        """The methods that `owner#action` names. The owner is a type's name, or the path of a Rails controller."""
        if "/" in owner:
            ending = re.sub("/+", "/", f"/controllers/{owner}_controller.rb")
            name = ending.rpartition("/")[2].removesuffix(".rb").title().replace("_", "")
            controllers = self.view.remember(
                "controllers", lambda: [path for path in self.view.files if "_controller." in path]
            )
            types = self.modules.defined_in(
                name, (path for path in controllers if f"/{path}".endswith(ending))
            )
        else:
            types = self.modules.types_named(owner, language)
        return [method for controller in types for method in self.names.member(controller, action)]

    def links_to(self, symbol: Symbol) -> Iterator[Edge]:
        """The edges that reach a symbol by a request, an event or a name in a string."""
        path, definition = symbol
        for offer_path, offer in self.offers_of(symbol):
            for (other, request), is_sure in self.links.asking(offer_path, offer):
                source, label = self.at(other, request.line), _label(request, offer.method)
                yield Edge(source, symbol, request.channel, request.line, is_sure, label)
        is_file = symbol == self.whole_file(path)
        name = (template_name(path) if is_file else definition.name).lower()
        # Only a remote call can name a function in a string.
        channels = _REMOTE_CALLS if definition.kind in CALLABLE_KINDS else (*_REMOTE_CALLS, "template", "key")
        for other, request in self.view.asking_for(name, channels):
            edges = self.linked(self.at(other, request.line), request)
            yield from (edge for edge in edges if edge.target == symbol)

    def offers_of(self, symbol: Symbol) -> Iterable[Placed]:
        """The routes and events that a symbol handles."""
        (path, definition), name = symbol, symbol.definition.name
        holders = self.modules.holders(name)
        for channel in ("http", "route", "event"):
            for other, offer in self.links.all(channel, True):
                line = offer.line
                if offer.handler:
                    may_fit = offer.handler.endswith(f"#{name}")
                elif other == path and definition.start <= line <= definition.end:
                    may_fit = True
                else:
                    may_name_it = other in holders and self.modules.role(other) is not Role.TEST
                    may_fit = may_name_it and name in self.file(other).table.names_on(line, line + 3)
                if may_fit and symbol in self.handlers((other, offer)):
                    yield other, offer
