"""Describes what is one hop away from a definition in the graph, so that the agent need not search for it."""

from collections.abc import Iterable, Sequence

from cadre.base.model import Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.govern.answers.outline import short_name
from cadre.govern.packing import Span, covers
from cadre.graph import uses
from cadre.graph.checkout import Checkout
from cadre.graph.edges import Edge
from cadre.graph.symbols import Symbol

_MOST_FILES = 10
_MOST_USERS = 5
_MOST_USED = 7
_MOST_TESTS = 2


def _sentence(label: str, items: Iterable[str], most: int, is_complete: bool = True) -> str:
    names = list(dict.fromkeys(items))
    text = listed(names, most) if is_complete else f"{', '.join(names[:most])} and others"
    return f"{label} {text}." if names else ""


def _describe_target(edge: Edge) -> str:
    path, target = edge.target
    is_constant = target.kind is Kind.VARIABLE and target.line == target.end and len(target.signature) < 70
    name = one_line(target.signature) if is_constant and target.signature else short_name(target)
    link = f" ({edge.label})" if edge.kind == "http" else ""
    return f"{shown(path)}:{target.line} {name}{'' if edge.sure else '?'}{link}"


def describe_neighbours(checkout: Checkout, symbol: Symbol, code: Sequence[Span]) -> str:
    """Name the symbol's routes, its users, what it uses outside the code that is shown, and its tests."""
    graph = checkout.graph
    symbol_uses, unread = uses.all_uses(graph, graph.called_as(symbol), _MOST_FILES)
    sites = [use.site for use in symbol_uses if use.kind != "import" and not use.is_remote]
    sites = [site for site in sites if site.sure] or sites
    users, tests = dict[object, str](), dict[object, str]()
    for site in sites:
        name = f" {short_name(site.definition)}" if site.definition else ""
        text = f"{shown(site.path)}:{site.line}{name}{'' if site.sure else '?'}"
        group = tests if graph.modules.role(site.path) is Role.TEST else users
        group.setdefault((site.path, site.definition), text)
    offers = [offer for _, offer in graph.offers_of(symbol) if offer.channel == "http"]
    edges = [
        edge
        for edge in graph.outgoing(symbol)
        if edge.target.definition.kind is not Kind.FIELD and (edge.sure or edge.kind != "call")
        if not covers(code, edge.target.path, edge.target.definition.line)
    ]
    edges.sort(
        key=lambda edge: edge.kind in ("use", "key") and edge.target.definition.kind is not Kind.VARIABLE
    )
    sentences = (
        _sentence("Answers", (f"{offer.method} /{offer.key}".strip() for offer in offers), 2),
        _sentence("Used by", users.values(), _MOST_USERS, not unread),
        _sentence("Uses", map(_describe_target, edges), _MOST_USED),
        _sentence("Tested in", tests.values(), _MOST_TESTS),
    )
    return " ".join(filter(None, sentences))
