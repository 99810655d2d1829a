"""Finds the definitions that a flow goes through, by walking the graph from the best matches and scoring each."""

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
from cadre.route.corpus import maxima, totals
from cadre.route.guesses import guessed_symbols
from cadre.route.query import GUESSED, TITLE, Floats, Query, single_words
from cadre.route.ranking import Ranking
from cadre.syntax.roles import is_migration, locale_of

_SEEDS = 40
_MOST_EXPANDED = 100
_MOST_TRACED_BACK = 12
_FILES_TRACED, _USES_TRACED = 9, 14
_GUESSED_PRIORITY = 0.7
_MOST_METHODS = 4
_INHERITED_SHARE = 0.55
_REMOTE_KINDS = ("http", "rpc", "procedure", "job", "event")


class Walk(NamedTuple):
    symbols: list[Symbol]
    edges: list[Edge]
    columns: dict[str, Floats]
    """The signals that do not depend on other steps, each with a value for every symbol."""


class _Matcher:
    """Measures how much of the question, or of the caller's guesses, a piece of text contains."""

    def __init__(self, query: Query) -> None:
        self._shares = [
            dict(zip(query.terms, (column / max(column.sum(), 1)).tolist(), strict=True))
            for column in query.weights.T
        ]
        self._table = vectors.table()
        words = [term for term in query.sequence if term in self._shares[TITLE]] + query.unknown
        self._question_vectors = self._table.vectors[self._table.rows_of(words or [""])]
        self.terms = cache(lambda text: frozenset(terms(text)))
        self._nearness = cache(self._nearest)

    def share(self, text: str, channel: int = TITLE) -> float:
        shares = self._shares[channel]
        return math.fsum(shares[term] for term in self.terms(text) & shares.keys())

    def _nearest(self, term: str) -> float:
        if self._shares[TITLE].get(term):
            return 1.0
        vector = self._table.vectors[self._table.rows.get(term, -1)]
        return max(float((self._question_vectors @ vector).max()), 0.0) ** 2

    def likeness(self, name: str) -> float:
        """Return how near in meaning the words of a name are to those of the question."""
        words = single_words(self.terms(name))
        return math.fsum(map(self._nearness, words)) / (len(words) + 0.5)


def _step_chances(graph: Graph, ranking: Ranking) -> dict[Symbol, float]:
    chances: dict[Symbol, float] = defaultdict(float)
    for passage in ranking.passages:
        if _may_be_a_step(graph, passage.path):
            middle = (passage.start + passage.end) // 2
            chances[graph.enclosing_symbol(passage.path, middle)] += passage.chance
    return chances


def _may_be_a_step(graph: Graph, path: str) -> bool:
    is_code = graph.modules.role(path) in (Role.SOURCE, Role.EXAMPLE)
    return is_code and not is_migration(path) and not locale_of(path)


def _continues_flow(edge: Edge) -> bool:
    if edge.kind == "use":
        return edge.target.definition.kind in (*CALLABLE_KINDS, Kind.COMPONENT)
    return edge.kind not in ("extends", "key")


def _explore(
    graph: Graph, chances: Mapping[Symbol, float], match: _Matcher, guessed: Sequence[Symbol]
) -> tuple[list[Symbol], list[Edge]]:
    """Search best first. A symbol inherits part of its neighbour's priority, more if its name fits the question."""
    seeds = heapq.nlargest(_SEEDS, chances, key=chances.__getitem__)
    priority = {seed: (chances[seed] / chances[seeds[0]]) ** 0.4 for seed in seeds}
    for owner in guessed:
        members = graph.with_members(owner)[1:]
        methods = [member for member in members if member.definition.kind in CALLABLE_KINDS]
        for symbol in [owner, *[method for method in methods if method.definition.exported][:_MOST_METHODS]]:
            priority[symbol] = max(priority.get(symbol, 0), _GUESSED_PRIORITY)
    edges: dict[tuple[Symbol, Symbol], Edge] = {}
    waiting, done = dict(priority), set[Symbol]()

    def reach(edge: Edge, other: Symbol, inherited: float) -> None:
        if _may_be_a_step(graph, other.path) and edge.source != edge.target:
            edges[edge[:2]] = edge if edge.label else edges.get(edge[:2], edge)
            name = other.definition.qualified
            fit = match.share(name) + match.share(name, GUESSED) + match.likeness(other.definition.name) / 2
            share = min(_INHERITED_SHARE + fit / 2 + 0.3 * (edge.kind not in ("call", "use")), 0.95)
            priority[other] = max(priority.get(other, 0), inherited * share)
            if other not in done:
                waiting[other] = priority[other]

    while len(done) < _MOST_EXPANDED and waiting:
        symbol = max(waiting, key=waiting.__getitem__)
        del waiting[symbol]
        done.add(symbol)
        for edge in filter(_continues_flow, graph.outgoing(symbol)):
            reach(edge, edge.target, priority[symbol] * (1 if edge.sure else 0.8))
        if len(done) <= _MOST_TRACED_BACK and symbol.definition.kind in CALLABLE_KINDS:
            local_uses = [use for use in uses.all_uses(graph, symbol, _FILES_TRACED)[0] if not use.is_remote]
            for use in local_uses[:_USES_TRACED]:
                if use.kind != "import":
                    user = graph.enclosing_symbol(use.site.path, use.site.line)
                    edge = Edge(user, symbol, use.kind, use.site.line, use.site.sure)
                    reach(edge, user, 0.8 * priority[symbol])
    return list(priority), list(edges.values())


def walk(graph: Graph, ranking: Ranking) -> Walk:
    if not ranking.query or not (chances := _step_chances(graph, ranking)):
        return Walk([], [], {})
    match = _Matcher(ranking.query)
    symbols, edges = _explore(graph, chances, match, guessed_symbols(graph, ranking))
    files = {file.path: file.chance for file in ranking.files}
    guessed = {*map(str.lower, ranking.task.guessed_names)}
    handlers = {edge.target for edge in edges if edge.kind in _REMOTE_KINDS}
    senders = {edge.source for edge in edges if edge.kind in _REMOTE_KINDS}
    name_terms = {symbol: (terms(symbol.definition.name) or [""])[-1] for symbol in symbols}
    frequencies = graph.view.frequencies(set(name_terms.values()))

    def signals(symbol: Symbol) -> dict[str, float]:
        path, definition = symbol
        end = min(definition.end, definition.line + 150)
        body = "\n".join(graph.modules.lines(path)[definition.start - 1 : end])
        file_stem = path.rpartition("/")[2].partition(".")[0]
        _, files_with_name = frequencies.get(name_terms[symbol], (0, 0))
        return {
            "its passages": math.log(chances.get(symbol, 0) + 2e-4) / 2,
            "its file": math.log(files.get(path, 0) + 1e-3) / 2,
            "words in name": match.share(definition.name) ** 0.5,
            "words in place": match.share(f"{path} {definition.parent}") ** 0.5,
            "words in body": match.share(body) ** 0.5,
            "name alike in meaning": match.likeness(definition.name),
            "place alike in meaning": match.likeness(f"{file_stem} {definition.parent}"),
            "guessed by name": definition.name.lower() in guessed,
            "guessed words in name": match.share(definition.name, GUESSED) ** 0.5,
            "guessed words in place": match.share(f"{path} {definition.parent}", GUESSED) ** 0.5,
            "guessed words in body": match.share(body, GUESSED) ** 0.5,
            "named in the question": definition.name in ranking.task.names,
            "a function": definition.kind in CALLABLE_KINDS,
            "a type": definition.kind in OWNER_KINDS,
            "a constructor": graph.called_as(symbol) != symbol,
            "only declared": graph.hierarchy.is_abstract(symbol),
            "length": math.log(min(definition.end - definition.line + 1, 80)) / 2,
            "common name": math.log1p(files_with_name) / 3 * name_terms[symbol].endswith(WHOLE_MARK),
            "answers a request or a job": symbol in handlers,
            "makes a request or a job": symbol in senders,
            "constant": 1.0,
        }

    rows = list(map(signals, symbols))
    return Walk(symbols, edges, {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]})


def neighbours_columns(walked: Walk, probability: Floats) -> dict[str, Floats]:
    """Return the signals that come from neighbours: a flow is connected, so a step gains from likely ones near it."""
    position = {symbol: row for row, symbol in enumerate(walked.symbols)}
    size = len(position)
    sources = np.array([position[edge.source] for edge in walked.edges], np.intp)
    targets = np.array([position[edge.target] for edge in walked.edges], np.intp)
    strength = np.array([1 if edge.sure else 0.7 for edge in walked.edges], np.float32)
    crosses = np.array([edge.kind not in ("call", "use") for edge in walked.edges], bool)
    outgoing, incoming = totals(sources, size, strength), totals(targets, size, strength)
    onward = strength / np.sqrt(np.maximum(outgoing, 1))[sources]
    backward = strength / np.sqrt(np.maximum(incoming, 1))[targets]
    after_likely = maxima(targets, size, probability[sources] * strength)
    before_likely = maxima(sources, size, probability[targets] * backward)
    after_few = maxima(targets, size, probability[sources] * onward)
    crossings = np.zeros((size, size), np.float32)
    crossings[sources, targets] = crosses
    files = np.unique([symbol.path for symbol in walked.symbols], return_inverse=True)[1]
    same_file = files[:, None] == files
    np.fill_diagonal(same_file, False)
    return {
        "after a likely step": np.sqrt(after_likely),
        "the few after a likely step": np.sqrt(after_few),
        "two after a likely step": np.sqrt(maxima(targets, size, after_few[sources] * onward)),
        "before a likely step": np.sqrt(before_likely),
        "before many likely steps": np.sqrt(totals(sources, size, probability[targets] * backward)),
        "two before a likely step": np.sqrt(maxima(sources, size, before_likely[targets] * backward)),
        "between likely steps": np.sqrt(after_likely * before_likely),
        "across from a likely step": np.sqrt((probability[:, None] * (crossings + crossings.T)).max(axis=0)),
        "in a file of likely steps": np.sqrt((probability[:, None] * same_file).max(axis=0)),
        "used by many": np.log1p(incoming),
        "uses many": np.log1p(outgoing),
    }


def probabilities(walked: Walk, rounds: Sequence[Mapping[str, float]]) -> Floats:
    """Return each symbol's probability of being a step. Each round has its weights, and builds on the one before."""
    probability = np.zeros(len(walked.symbols), np.float32)
    for number, weights in enumerate(rounds if walked.symbols else ()):
        columns = walked.columns | (neighbours_columns(walked, probability) if number else {})
        log_odds = sum((weights[name] * column for name, column in columns.items()), 0 * probability)
        probability = 1 / (1 + np.exp(-log_odds))
    return probability
