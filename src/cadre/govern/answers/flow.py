"""Answers "what happens when" with the steps in order, and the bodies of the few steps that matter most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.paths import shown
from cadre.govern.answers.outline import (
    AnswerLine,
    Outline,
    lines_with_terms,
    quote_line,
    quote_signature,
    short_name,
)
from cadre.govern.packing import CONTAINERS, Span, cost_of
from cadre.graph.checkout import Checkout
from cadre.graph.edges import CALLS, Edge
from cadre.graph.symbols import Symbol
from cadre.route import steps
from cadre.route.guesses import are_guesses_confirmed, guessed_symbols
from cadre.route.ranking import Ranking

_STEP_SHARE_OF_BEST = 0.035
_LEAST_CHANCE = 0.012
_MOST_CALLED = 8
_MOST_EXPLAINED = 3
_TOKENS_PER_STEP = 36
_LONGEST_BODY = 150
_BODY_SHARE_OF_BEST = 0.04
_COST_EXPONENT = 0.3
_DEEPEST_INDENT = 7
_ROUTE_SHARE_OF_BEST = 0.1
_MOST_REQUESTS = 2
_ROUTE_TABLE_SIZE = 15
_REACHED_BY = {"implementation": "implements it", "job": "queued", "template": "rendered"}
# A step is a symbol, its depth in its tree, and the edge from its parent.
_Step = tuple[Symbol, int, Edge | None]


class _FlowLimits(NamedTuple):
    steps: int
    tokens: int
    least_tree_share: float
    """A tree of linked steps is kept if it has at least this share of the likeliest tree's probability."""


_UNGUIDED = _FlowLimits(steps=40, tokens=3_700, least_tree_share=0.02)
# With the caller's terms the likeliest steps are mostly right, and the others mostly noise.
_GUIDED = _FlowLimits(steps=28, tokens=3_400, least_tree_share=0.04)


def _edge_note(edge: Edge) -> str:
    if edge.kind in ("call", "use"):
        return "" if edge.sure else "  <- a guess by name"
    how = edge.label if edge.kind == "http" and edge.label else f"{edge.kind} {edge.label}".strip()
    return f"  <- {_REACHED_BY.get(edge.kind, how)}{'' if edge.sure else ', perhaps'}"


def _route_note(checkout: Checkout, symbol: Symbol, edge: Edge | None) -> str:
    """Say where an HTTP handler is routed. If no step leads to it, also give its route and who requests it."""
    graph = checkout.graph
    if edge and edge.kind == "use":
        edge = None  # A table of routes only names the handler.
    if edge and edge.kind not in ("http", "route"):
        return ""
    routes = [(path, offer) for path, offer in graph.offers_of(symbol) if offer.channel == "http"][:1]
    parts = ["  <- " + f"{offer.method} /{offer.key}".strip() for _, offer in routes if not edge]
    parts += [f"routed at {shown(path)}:{offer.line}" for path, offer in routes if path != symbol.path]
    if routes and not edge:
        links = [(link.source.path, link.line) for link in graph.links_to(symbol) if link.sure]
        places = [f"{shown(path)}:{line}" for path, line in links if graph.modules.role(path) is Role.SOURCE]
        if places:
            parts.append(f"asked for at {', '.join(places[:_MOST_REQUESTS])}")
    return (", " if edge and parts else "") + ", ".join(parts)


def _parents(chances: Mapping[Symbol, float], edges: Sequence[Edge]) -> dict[Symbol, Edge]:
    """Map each step to the edge from the likeliest step that reaches it, unless that edge would close a cycle."""
    parents: dict[Symbol, Edge] = {}
    # A table of routes names all handlers, and so says nothing of which belong together.
    use_counts = Counter(edge.source for edge in edges if edge.kind == "use")
    inside = [
        edge
        for edge in edges
        if edge.source in chances and edge.target in chances
        if edge.kind != "use" or use_counts[edge.source] < _ROUTE_TABLE_SIZE
    ]

    def doubt(edge: Edge) -> tuple[bool, bool, bool, float]:
        is_namesake = edge.source.definition.name == edge.target.definition.name
        return not edge.sure, is_namesake and not edge.sure, edge.kind == "use", -chances[edge.source]

    for edge in sorted(inside, key=doubt):
        ancestor = edge.source
        while ancestor in parents and ancestor != edge.target:
            ancestor = parents[ancestor].source
        if ancestor != edge.target:
            parents.setdefault(edge.target, edge)
    return parents


def _trees(chances: Mapping[Symbol, float], edges: Sequence[Edge]) -> list[list[_Step]]:
    """Arrange the steps in trees, likeliest first. Each tree lists its steps in the order in which they run."""
    parents, children = _parents(chances, edges), defaultdict(list)
    for edge in sorted(parents.values(), key=lambda edge: edge.line):
        children[edge.source].append(edge.target)

    def down_from(symbol: Symbol, depth: int) -> Iterator[_Step]:
        yield symbol, depth, parents.get(symbol)
        for child in children[symbol]:
            yield from down_from(child, depth + 1)

    trees = [list(down_from(root, 0)) for root in chances if root not in parents]
    return sorted(trees, key=lambda tree: -sum(chances[step[0]] for step in tree))


def _step(checkout: Checkout, symbol: Symbol, edges: Sequence[Edge], chances: Mapping[Symbol, float]) -> str:
    """Quote a step's signature, or for code outside any definition (a route table) the line that leads on."""
    onward = [edge for edge in edges if edge.source == symbol and edge.target in chances]
    if onward and symbol == checkout.graph.whole_file(symbol.path):
        return quote_line(checkout, symbol.path, max(onward, key=lambda edge: chances[edge.target]).line).text
    return quote_signature(checkout, symbol).text


def _bodies(checkout: Checkout, chances: Mapping[Symbol, float], tokens: float) -> dict[Symbol, Span]:
    """Choose the bodies to show, likeliest first. A short one goes before a long one that is a little likelier."""
    costs, bodies = {}, {}
    for symbol in chances:
        path, definition = symbol
        lines = definition.end - definition.line
        if definition.kind not in CONTAINERS and 0 < lines < _LONGEST_BODY:
            text = checkout.source(path).excerpt(definition.start, definition.end)
            costs[symbol] = cost_of(len(text), lines)
    for symbol in sorted(costs, key=lambda symbol: -chances[symbol] / costs[symbol] ** _COST_EXPONENT):
        if costs[symbol] <= tokens:
            tokens -= costs[symbol]
            path, definition = symbol
            has_decorators = definition.decorators and definition.line - definition.start < 5
            start = definition.start if has_decorators else definition.line
            bodies[symbol] = Span(path, start, definition.end)
    return bodies


def _likely_steps(walk: steps.Walk, ranking: Ranking, limits: _FlowLimits) -> dict[Symbol, float]:
    """Return the functions on the call path that was asked about, with their probabilities, likeliest first."""
    probability = steps.probabilities(walk, ranking.step_weights).tolist()
    best = sorted(zip(walk.symbols, probability, strict=True), key=lambda pair: -pair[1])[: limits.steps]
    least = min(_STEP_SHARE_OF_BEST * best[0][1], _LEAST_CHANCE) if best else 0
    chances = {symbol: chance for symbol, chance in best if chance >= least}
    trees = [[symbol for symbol, _, _ in tree] for tree in _trees(chances, walk.edges)]
    totals = [sum(chances[symbol] for symbol in tree) for tree in trees]
    kept: set[Symbol] = set()
    for tree, total in zip(trees, totals, strict=True):
        if total >= limits.least_tree_share * totals[0]:
            kept.update(tree)
    return {symbol: chance for symbol, chance in chances.items() if symbol in kept}


def _also_called(checkout: Checkout, symbol: Symbol, listed: set[Symbol]) -> str:
    """Say where the functions that a step calls are defined, to spare a search, and add them to `listed`."""
    called = [
        edge.target
        for edge in checkout.graph.outgoing(symbol)
        if edge.sure and edge.kind in CALLS and edge.target not in listed
        if checkout.graph.modules.role(edge.target.path) is Role.SOURCE
        if edge.target.definition.kind not in (Kind.STRUCT, Kind.TYPE)
    ]
    by_path: dict[str, list[str]] = defaultdict(list)
    for path, definition in called[:_MOST_CALLED]:
        by_path[path].append(f"{definition.name}:{definition.line}")
    listed.update(called[:_MOST_CALLED])
    more = f"; {len(called) - _MOST_CALLED} more" if len(called) > _MOST_CALLED else ""
    return "; ".join(f"{shown(path)} {' '.join(names)}" for path, names in by_path.items()) + more


def for_a_flow(checkout: Checkout, ranking: Ranking, deep_budget: int) -> Outline:
    graph = checkout.graph
    walk = steps.walk(graph, ranking)
    limits = _GUIDED if are_guesses_confirmed(graph, ranking) and not deep_budget else _UNGUIDED
    chances = _likely_steps(walk, ranking, limits)
    best_chance = max(chances.values(), default=0)
    lead, others = list[AnswerLine](), list[AnswerLine]()
    for tree in _trees(chances, walk.edges):
        for symbol, depth, edge in tree:
            text = " " * min(depth, _DEEPEST_INDENT) + _step(checkout, symbol, walk.edges, chances)
            if edge:
                text += _edge_note(edge)
            if chances[symbol] >= _ROUTE_SHARE_OF_BEST * best_chance:
                text += _route_note(checkout, symbol, edge)
            (lead if len(tree) > 1 else others).append(AnswerLine(text, symbol.path, chances[symbol]))
    if lead:
        heading = "Path, in order. An indented step is reached from the one above it:"
        lead.insert(0, AnswerLine(heading, priority=2))
    guessed = guessed_symbols(graph, ranking)
    unlisted = [symbol for symbol in guessed if chances.keys().isdisjoint(graph.with_members(symbol))]
    others += [quote_signature(checkout, symbol) for symbol in unlisted]
    least = 0 if deep_budget else _BODY_SHARE_OF_BEST * best_chance
    likely = {symbol: chance for symbol, chance in chances.items() if chance >= least}
    bodies = _bodies(checkout, likely, deep_budget or limits.tokens - _TOKENS_PER_STEP * len(chances))
    others += lines_with_terms(checkout, ranking, list(bodies.values()))
    listed, notes = {*chances, *unlisted}, []
    for symbol in [symbol for symbol in chances if symbol in bodies][:_MOST_EXPLAINED]:
        if called := _also_called(checkout, symbol, listed):
            notes.append(AnswerLine(f"{short_name(symbol.definition)} also calls {called}", symbol.path))
    return Outline(lead, list(bodies.values()), (), others, notes=notes)
