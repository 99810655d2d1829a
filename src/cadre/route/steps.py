"""The definitions that a flow goes through: a walk of the graph from the best matches, and a score for each."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cadre.base.model import Kind, Role
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.graph import uses
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS
from cadre.graph.edges import Edge, Graph
from cadre.graph.symbols import Symbol
from cadre.route import vectors
from cadre.route.expected import expected
from cadre.route.query import GUESSED, TITLE, Floats, Query
from cadre.route.ranking import Ranking
from cadre.syntax.roles import is_migration, locale_of

_SEEDS = 40
_EXPANDED = 100
_TRACED_BACK = 12
_FILES_TRACED = 14
_NAMED_WORTH = 0.7
_ENTRANCES = 4
_PASSED_ON = 0.55
_CROSSINGS = ("http", "rpc", "procedure", "job", "event")


class Walk(NamedTuple):
    symbols: list[Symbol]
    edges: list[Edge]
    columns: dict[str, Floats]
    """What speaks for each symbol by itself."""


class _Matcher:
    """How much of the question, and of the caller's guesses, a piece of text holds."""

    def __init__(self, query: Query) -> None:
        self._shares = [
            dict(zip(query.terms, (column / max(column.sum(), 1)).tolist(), strict=True))
            for column in query.weights.T
        ]
        self._table = vectors.table()
        self._asked = self._table.vectors[
            self._table.rows_of(
                [term for term in query.sequence if term in self._shares[TITLE]] + query.unknown or [""]
            )
        ]
        self.terms = cache(lambda text: frozenset(terms(text)))
        self._nearness = cache(self._nearest)

    def share(self, text: str, channel: int = TITLE) -> float:
        shares = self._shares[channel]
        return math.fsum(shares[term] for term in self.terms(text) & shares.keys())

    def _nearest(self, term: str) -> float:
        row = self._table.rows.get(term, -1)
        return (
            1.0
            if self._shares[TITLE].get(term)
            else max(float((self._asked @ self._table.vectors[row]).max()), 0.0) ** 2
        )

    def likeness(self, name: str) -> float:
        """How near in meaning the words of a name are to those of the question."""
        words = [term for term in self.terms(name) if not term.endswith(WHOLE_MARK)]
        return math.fsum(map(self._nearness, words)) / (len(words) + 0.5)


def _chances(graph: Graph, ranking: Ranking) -> dict[Symbol, float]:
    found: dict[Symbol, float] = defaultdict(float)
    for passage in ranking.passages:
        if _may_be_a_step(graph, passage.path):
            found[graph.step_at(passage.path, (passage.start + passage.end) // 2)] += passage.chance
    return found


def _may_be_a_step(graph: Graph, path: str) -> bool:
    return graph.modules.role(path) in (Role.SOURCE, Role.EXAMPLE) and not (
        is_migration(path) or locale_of(path)
    )


def _leads_on(edge: Edge) -> bool:
    kind = edge.target.definition.kind
    return edge.kind not in ("extends", "key") and (
        kind in (*CALLABLE_KINDS, Kind.COMPONENT) or edge.kind != "use"
    )


def _explore(
    graph: Graph, chances: Mapping[Symbol, float], match: _Matcher, named: Sequence[Symbol]
) -> tuple[list[Symbol], list[Edge]]:
    """Best first. A definition is worth a share of what reaches it, and more if its name fits the question."""
    seeds = heapq.nlargest(_SEEDS, chances, key=chances.__getitem__)
    worth = {each: (chances[each] / chances[seeds[0]]) ** 0.4 for each in seeds}
    for whole in named:
        entrances = [each for each in graph.with_members(whole)[1:] if each.definition.kind in CALLABLE_KINDS]
        for each in [whole, *[each for each in entrances if each.definition.exported][:_ENTRANCES]]:
            worth[each] = max(worth.get(each, 0), _NAMED_WORTH)
    edges: dict[tuple[Symbol, Symbol], Edge] = {}
    done: set[Symbol] = set()

    def reach(edge: Edge, other: Symbol, passed: float) -> None:
        if _may_be_a_step(graph, other.path) and edge.source != edge.target:
            edges[edge[:2]] = edge if edge.label else edges.get(edge[:2], edge)
            name = other.definition.qualified
            fit = match.share(name) + match.share(name, GUESSED) + match.likeness(other.definition.name) / 2
            worth[other] = max(
                worth.get(other, 0),
                passed * min(_PASSED_ON + fit / 2 + 0.3 * (edge.kind not in ("call", "use")), 0.95),
            )

    while len(done) < _EXPANDED and (waiting := [each for each in worth if each not in done]):
        symbol = max(waiting, key=worth.__getitem__)
        done.add(symbol)
        for edge in filter(_leads_on, graph.outgoing(symbol)):
            reach(edge, edge.target, worth[symbol] * (1 if edge.sure else 0.8))
        if len(done) <= _TRACED_BACK and symbol.definition.kind in CALLABLE_KINDS:
            for use in [use for use in uses.all_of(graph, symbol, _FILES_TRACED)[0] if not use.is_remote][
                :_FILES_TRACED
            ]:
                if use.kind != "import":
                    user = graph.step_at(use.site.path, use.site.line)
                    reach(
                        Edge(user, symbol, use.kind, use.site.line, use.site.sure), user, 0.8 * worth[symbol]
                    )
    return list(worth), list(edges.values())


def walk(graph: Graph, ranking: Ranking) -> Walk:
    if not ranking.query or not (chances := _chances(graph, ranking)):
        return Walk([], [], {})
    match = _Matcher(ranking.query)
    symbols, edges = _explore(graph, chances, match, expected(graph, ranking))
    files, guessed = (
        {file.path: file.chance for file in ranking.files},
        {*map(str.lower, ranking.task.guessed_names)},
    )
    entered = {edge.target for edge in edges if edge.kind in _CROSSINGS}
    leaving = {edge.source for edge in edges if edge.kind in _CROSSINGS}
    names = {each: (terms(each.definition.name) or [""])[-1] for each in symbols}
    holders, lines = (
        graph.view.frequencies(set(names.values())),
        cache(lambda path: graph.modules.text(path).split("\n")),
    )

    def signals(symbol: Symbol) -> dict[str, float]:
        path, each = symbol
        body, length = (
            "\n".join(lines(path)[each.start - 1 : min(each.end, each.line + 150)]),
            each.end - each.line + 1,
        )
        return {
            "its passages": math.log(chances.get(symbol, 0) + 2e-4) / 2,
            "its file": math.log(files.get(path, 0) + 1e-3) / 2,
            "words in name": match.share(each.name) ** 0.5,
            "words in place": match.share(f"{path} {each.parent}") ** 0.5,
            "words in body": match.share(body) ** 0.5,
            "name alike in meaning": match.likeness(each.name),
            "place alike in meaning": match.likeness(
                f"{path.rpartition('/')[2].partition('.')[0]} {each.parent}"
            ),
            "guessed by name": each.name.lower() in guessed,
            "guessed words in name": match.share(each.name, GUESSED) ** 0.5,
            "guessed words in place": match.share(f"{path} {each.parent}", GUESSED) ** 0.5,
            "guessed words in body": match.share(body, GUESSED) ** 0.5,
            "named in the question": each.name in ranking.task.names,
            "a function": each.kind in CALLABLE_KINDS,
            "a type": each.kind in OWNER_KINDS,
            "a constructor": graph.called_as(symbol) != symbol,
            "only declared": graph.hierarchy.is_abstract(symbol),
            "length": math.log(min(length, 80)) / 2,
            "common name": math.log1p(holders.get(names[symbol], (0, 0))[1])
            / 3
            * names[symbol].endswith(WHOLE_MARK),
            "answers a request or a job": symbol in entered,
            "makes a request or a job": symbol in leaving,
            "constant": 1.0,
        }

    rows = list(map(signals, symbols))
    return Walk(symbols, edges, {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]})


def neighbours_columns(found: Walk, probability: Floats) -> dict[str, Floats]:
    """A flow is connected, so a step gains by likely ones before and after it."""
    position = {each: row for row, each in enumerate(found.symbols)}
    ties, crossings = np.zeros((2, len(position), len(position)), np.float32)
    for edge in found.edges:
        ties[position[edge.source], position[edge.target]] = 1 if edge.sure else 0.7
        crossings[position[edge.source], position[edge.target]] = edge.kind not in ("call", "use")
    onward = ties / np.sqrt(np.maximum(ties.sum(axis=1, keepdims=True), 1))
    backward = ties.T / np.sqrt(np.maximum(ties.sum(axis=0), 1))[:, None]
    before, after = (probability[:, None] * ties).max(axis=0), (probability[:, None] * backward).max(axis=0)
    paths = np.array([each.path for each in found.symbols])
    same_file = (paths[:, None] == paths) & ~np.eye(len(paths), dtype=bool)
    return {
        "after a likely step": np.sqrt(before),
        "the few after a likely step": np.sqrt((probability[:, None] * onward).max(axis=0)),
        "two after a likely step": np.sqrt(
            ((probability[:, None] * onward).max(axis=0)[:, None] * onward).max(axis=0)
        ),
        "before a likely step": np.sqrt(after),
        "before many likely steps": np.sqrt(probability @ backward),
        "two before a likely step": np.sqrt((after[:, None] * backward).max(axis=0)),
        "between likely steps": np.sqrt(before * after),
        "across from a likely step": np.sqrt((probability[:, None] * (crossings + crossings.T)).max(axis=0)),
        "in a file of likely steps": np.sqrt((probability[:, None] * same_file).max(axis=0)),
        "used by many": np.log1p(ties.sum(axis=0)),
        "uses many": np.log1p(ties.sum(axis=1)),
    }


def probabilities(found: Walk, rounds: Sequence[Mapping[str, float]]) -> Floats:
    """The probability of each symbol. Each round has its own weights, and sees the results of the round before."""
    columns, probability = found.columns, np.zeros(len(found.symbols), np.float32)
    for number, weights in enumerate(rounds if found.symbols else ()):
        columns = found.columns | neighbours_columns(found, probability) if number else columns
        probability = 1 / (
            1 + np.exp(-sum((weights[name] * column for name, column in columns.items()), 0 * probability))
        )
    return probability
