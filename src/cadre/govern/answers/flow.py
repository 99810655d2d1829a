"""The answer to "what happens when": the steps in order, and the bodies of the few that matter most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.paths import shown
from cadre.govern.answers.outline import (
    AnswerLine,
    Outline,
    lines_with_terms,
    place,
    signature,
    title,
)
from cadre.govern.packing import CONTAINERS, Span, cost_of
from cadre.graph.checkout import Checkout
from cadre.graph.edges import CALLS, Edge
from cadre.graph.symbols import Symbol
from cadre.route import steps
from cadre.route.expected import expected, is_borne_out
from cadre.route.ranking import Ranking

_OF_THE_BEST = 0.035
_LEAST_CHANCE = 0.012
_MOST_CALLED = 8
_EXPLAINED = 3
_TOKENS_PER_STEP = 36
_LONGEST_BODY = 150
_BODY_OF_THE_BEST = 0.04
_PER_TOKEN = 0.3
_DEEPEST = 7
_ENTRANCE_OF_THE_BEST = 0.1
_MOST_ASKING = 2
_TABLE_ENTRIES = 15
_REACHED_BY = {"implementation": "implements it", "job": "queued", "template": "rendered"}


class Extent(NamedTuple):
    steps: int
    tokens: int
    of_the_best_tree: float
    """Steps that are linked to each other must together be this likely, against the likeliest such group."""


_UNGUIDED = Extent(steps=40, tokens=3_700, of_the_best_tree=0.02)
# With the caller's terms the likeliest steps are mostly right, and the others mostly noise.
_GUIDED = Extent(steps=28, tokens=3_400, of_the_best_tree=0.04)


def _how(edge: Edge) -> str:
    if edge.kind in ("call", "use"):
        return "" if edge.sure else "  <- a guess by name"
    how = _REACHED_BY.get(edge.kind) or (
        edge.label if edge.kind == "http" and edge.label else f"{edge.kind} {edge.label}".strip()
    )
    return f"  <- {how}{'' if edge.sure else ', perhaps'}"


def _entrance(checkout: Checkout, symbol: Symbol, edge: Edge | None) -> str:
    """Where a handler is routed, and for the first step of a path, what asks for it."""
    graph = checkout.graph
    if edge and edge.kind == "use":
        edge = None  # A table of routes only names it.
    if edge and edge.kind not in ("http", "route"):
        return ""
    routes = [(path, offer) for path, offer in graph.offers_of(symbol) if offer.channel == "http"][:1]
    parts = ["  <- " + f"{offer.method} /{offer.key}".strip() for _, offer in routes if not edge]
    parts += [f"routed at {shown(path)}:{offer.line}" for path, offer in routes if path != symbol.path]
    asking = (each for each in graph.links_to(symbol) if each.sure) if routes and not edge else ()
    places = [
        f"{shown(each.source.path)}:{each.line}"
        for each in asking
        if graph.modules.role(each.source.path) is Role.SOURCE
    ]
    parts += [f"asked for at {', '.join(places[:_MOST_ASKING])}"] if places else []
    return (", " if edge and parts else "") + ", ".join(parts)


def _parents(chances: Mapping[Symbol, float], edges: Sequence[Edge]) -> dict[Symbol, Edge]:
    """Each step hangs from the likeliest one that reaches it, unless that would close a circle."""
    found: dict[Symbol, Edge] = {}
    # A table of routes names all handlers, and so says nothing of which belong together.
    named = Counter(edge.source for edge in edges if edge.kind == "use")
    inside = [
        edge
        for edge in edges
        if edge.source in chances and edge.target in chances
        if edge.kind != "use" or named[edge.source] < _TABLE_ENTRIES
    ]

    def doubt(edge: Edge) -> tuple[bool, bool, bool, float]:
        is_namesake = edge.source.definition.name == edge.target.definition.name
        return not edge.sure, is_namesake and not edge.sure, edge.kind == "use", -chances[edge.source]

    for edge in sorted(inside, key=doubt):
        above = edge.source
        while above in found and above != edge.target:
            above = found[above].source
        if above != edge.target:
            found.setdefault(edge.target, edge)
    return found


def _trees(
    chances: Mapping[Symbol, float], edges: Sequence[Edge]
) -> list[list[tuple[Symbol, int, Edge | None]]]:
    """Each in the order in which its code runs; the likeliest first."""
    parents, children = _parents(chances, edges), defaultdict(list)
    for edge in sorted(parents.values(), key=lambda edge: edge.line):
        children[edge.source].append(edge.target)

    def down_from(symbol: Symbol, depth: int) -> Iterator[tuple[Symbol, int, Edge | None]]:
        yield symbol, depth, parents.get(symbol)
        for child in children[symbol]:
            yield from down_from(child, depth + 1)

    trees = [list(down_from(each, 0)) for each in chances if each not in parents]
    return sorted(trees, key=lambda tree: -sum(chances[step[0]] for step in tree))


def _step(checkout: Checkout, symbol: Symbol, edges: Sequence[Edge], chances: Mapping[Symbol, float]) -> str:
    """Code outside any definition, such as a table of routes, is given by the line that leads on."""
    onward = [edge for edge in edges if edge.source == symbol and edge.target in chances]
    if onward and symbol == checkout.graph.whole_file(symbol.path):
        return place(checkout, symbol.path, max(onward, key=lambda edge: chances[edge.target]).line)
    return signature(checkout, symbol)


def _bodies(checkout: Checkout, chances: Mapping[Symbol, float], tokens: float) -> dict[Symbol, Span]:
    """The likeliest first, though a short one goes before a long one that is only a little likelier."""
    costs = {
        Symbol(path, each): cost_of(
            len(checkout.source(path).excerpt(each.start, each.end)), each.end - each.line
        )
        for path, each in chances
        if each.kind not in CONTAINERS and each.line < each.end < each.line + _LONGEST_BODY
    }
    found = {}
    for symbol in sorted(costs, key=lambda each: -chances[each] / costs[each] ** _PER_TOKEN):
        if costs[symbol] <= tokens:
            tokens -= costs[symbol]
            path, each = symbol
            has_decorators = each.decorators and each.line - each.start < 5
            found[symbol] = Span(path, each.start if has_decorators else each.line, each.end)
    return found


def _likely_steps(walk: steps.Walk, ranking: Ranking, extent: Extent) -> dict[Symbol, float]:
    """Likeliest first, without the fragments of other flows."""
    probability = steps.probabilities(walk, ranking.step_weights).tolist()
    best = sorted(zip(walk.symbols, probability, strict=True), key=lambda each: -each[1])[: extent.steps]
    chances = {
        symbol: chance for symbol, chance in best if chance >= min(_OF_THE_BEST * best[0][1], _LEAST_CHANCE)
    }
    trees = [[step[0] for step in tree] for tree in _trees(chances, walk.edges)]
    weights = [sum(map(chances.__getitem__, tree)) for tree in trees]
    kept = {
        symbol
        for tree, weight in zip(trees, weights, strict=True)
        if weight >= extent.of_the_best_tree * weights[0]
        for symbol in tree
    }
    return {symbol: chance for symbol, chance in chances.items() if symbol in kept}


def _also_called(checkout: Checkout, symbol: Symbol, listed: set[Symbol]) -> str:
    """What a body that is shown calls, so that no search for its place has to follow."""
    called = [
        edge.target
        for edge in checkout.graph.outgoing(symbol)
        if edge.sure and edge.kind in CALLS and edge.target not in listed
        if checkout.graph.modules.role(edge.target.path) is Role.SOURCE
        if edge.target.definition.kind not in (Kind.STRUCT, Kind.TYPE)
    ]
    by_path: dict[str, list[str]] = defaultdict(list)
    for path, each in called[:_MOST_CALLED]:
        by_path[path].append(f"{each.name}:{each.line}")
    listed.update(called[:_MOST_CALLED])
    more = f"; {len(called) - _MOST_CALLED} more" if len(called) > _MOST_CALLED else ""
    return "; ".join(f"{shown(path)} {' '.join(names)}" for path, names in by_path.items()) + more


def for_a_flow(checkout: Checkout, ranking: Ranking, depth: int) -> Outline:
    walk = steps.walk(checkout.graph, ranking)
    extent = _GUIDED if is_borne_out(checkout.graph, ranking) and not depth else _UNGUIDED
    chances = _likely_steps(walk, ranking, extent)
    sure_enough = _ENTRANCE_OF_THE_BEST * max(chances.values(), default=0)
    lead, others = list[AnswerLine](), list[AnswerLine]()
    for tree in _trees(chances, walk.edges):
        for symbol, level, edge in tree:
            text = (
                " " * min(level, _DEEPEST)
                + _step(checkout, symbol, walk.edges, chances)
                + (_how(edge) if edge else "")
                + (_entrance(checkout, symbol, edge) if chances[symbol] >= sure_enough else "")
            )
            (lead if len(tree) > 1 else others).append(AnswerLine(text, symbol.path, chances[symbol]))
    if lead:
        lead.insert(
            0, AnswerLine("Path, in order. An indented step is reached from the one above it:", priority=2)
        )
    graph = checkout.graph
    unlisted = [
        each for each in expected(graph, ranking) if chances.keys().isdisjoint(graph.with_members(each))
    ]
    others += [AnswerLine(signature(checkout, each), each.path) for each in unlisted]
    least = 0 if depth else _BODY_OF_THE_BEST * max(chances.values(), default=0)
    likely = {symbol: chance for symbol, chance in chances.items() if chance >= least}
    bodies = _bodies(checkout, likely, depth or extent.tokens - _TOKENS_PER_STEP * len(chances))
    others += lines_with_terms(checkout, ranking, list(bodies.values()))
    listed = {*chances, *unlisted}
    explained = [each for each in chances if each in bodies][:_EXPLAINED]
    calls = ((symbol, _also_called(checkout, symbol, listed)) for symbol in explained)
    notes = [
        AnswerLine(f"{title(symbol.definition)} also calls {text}", symbol.path)
        for symbol, text in calls
        if text
    ]
    return Outline(lead, list(bodies.values()), (), others, notes=notes)
