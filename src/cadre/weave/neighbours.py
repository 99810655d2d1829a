"""What is one hop away from a definition, so that the agent need not search for it."""

from collections.abc import Iterable, Iterator, Sequence

from cadre.base.model import Kind, Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.govern.answers.outline import title
from cadre.govern.packing import Span
from cadre.graph import uses
from cadre.graph.checkout import Checkout
from cadre.graph.edges import Edge
from cadre.graph.symbols import Symbol

_MOST_FILES = 10
_MOST_USERS = 5
_MOST_USED = 7
_MOST_TESTS = 2


def _some(label: str, items: Iterable[str], most: int, is_complete: bool = True) -> str:
    found = list(dict.fromkeys(items))
    more = f" and {len(found) - most:,} more" if len(found) > most else ""
    return f"{label} {', '.join(found[:most])}{more if is_complete else ' and others'}." if found else ""


def _used(edge: Edge) -> str:
    path, each = edge.target
    is_constant = each.kind is Kind.VARIABLE and each.line == each.end and len(each.signature) < 70
    name = one_line(each.signature) if is_constant and each.signature else title(each)
    link = f" ({edge.label})" if edge.kind == "http" else ""
    return f"{shown(path)}:{each.line} {name}{'' if edge.sure else '?'}{link}"


def neighbours(checkout: Checkout, symbol: Symbol, code: Sequence[Span]) -> Iterator[str]:
    """Its users, what it uses that is not shown, and its tests."""
    graph = checkout.graph
    found, unread = uses.all_of(graph, graph.called_as(symbol), _MOST_FILES)
    sites = [use.site for use in found if use.kind != "import" and not use.is_remote]
    sites = [site for site in sites if site.sure] or sites
    users: dict[bool, dict[object, str]] = {False: {}, True: {}}
    for site in sites:
        name = f" {title(site.definition)}" if site.definition else ""
        text = f"{shown(site.path)}:{site.line}{name}{'' if site.sure else '?'}"
        users[graph.modules.role(site.path) is Role.TEST].setdefault((site.path, site.definition), text)
    routes = [
        f"{offer.method} /{offer.key}".strip()
        for _, offer in graph.offers_of(symbol)
        if offer.channel == "http"
    ]
    edges = [
        edge
        for edge in graph.outgoing(symbol)
        if edge.target.definition.kind is not Kind.FIELD and (edge.sure or edge.kind != "call")
        if not any(
            span.path == edge.target.path and span.start <= edge.target.definition.line <= span.end
            for span in code
        )
    ]
    edges.sort(
        key=lambda edge: edge.kind in ("use", "key") and edge.target.definition.kind is not Kind.VARIABLE
    )
    yield from filter(
        None,
        (
            _some("Answers", routes, 2),
            _some("Used by", users[False].values(), _MOST_USERS, not unread),
            _some("Uses", map(_used, edges), _MOST_USED),
            _some("Tested in", users[True].values(), _MOST_TESTS),
        ),
    )
