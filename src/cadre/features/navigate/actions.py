"""Answering a navigation request."""

import re

from cadre.base.errors import require_positive
from cadre.base.model import Role
from cadre.base.reply import Reply
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.navigate import diagnostics, impact, rename, targets
from cadre.features.navigate.engine import Engine
from cadre.features.navigate.engines import Engines
from cadre.features.navigate.listing import Listing
from cadre.features.navigate.request import CodeRequest
from cadre.graph import uses
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Found
from cadre.workspace.workspace import Workspace

_DEFAULT_RESULTS = 50
_MOST_TARGETS = 3
_TITLES = {
    "references": "References to",
    "implementations": "Implementations of",
    "callers": "Callers of",
    "callees": "Definitions called by",
}


def _search(engines: Engines, action: str, target: Symbol) -> tuple[Engine, Found]:
    """Only a language server knows which types fit an interface by their shape alone."""
    graph = engines.workspace.graph
    if action == "implementations" and graph.file(target.path).scoping.is_structural:
        return engines.ask(target.path, lambda engine: engine.implementations(target))
    if action == "references":
        return engines.for_uses(target, lambda engine: engine.references(target))
    if action == "implementations":
        return engines.graph, engines.graph.implementations(target)
    return engines.graph, uses.callers(graph, target) if action == "callers" else uses.callees(graph, target)


def _with_path_apart(workspace: Workspace, request: CodeRequest) -> CodeRequest:
    """A symbol may be given as `path::symbol`, as replies and decisions write it."""
    path, separator, symbol = request.symbol.strip().partition("::")
    if (
        separator
        and not request.path
        and re.search(r"[./]", path)
        and workspace.resolve(path) in workspace.view.files
    ):
        return request._replace(path=path, symbol=symbol)
    if separator and not request.path and "." in path:
        named = [each for each in workspace.view.files if each.endswith(f"/{path}")]
        return request._replace(path=named[0], symbol=symbol) if len(named) == 1 else request
    return request


def _definitions(engines: Engines, listing: Listing, request: CodeRequest) -> None:
    found = targets.find(engines, request.symbol, request.path)
    if not request.include_tests:
        found = [each for each in found if not listing.is_test(each.path)] or found
    how = listing.answered_by(engines.last) if engines.last else "matched by name"
    listing.facts |= {"total": len(found), "exact": bool(engines.last and engines.last.exact)}
    listing.note(f"{counted(len(found), 'definition')} of {one_line(request.symbol, 80)}, {how}", 2)
    for path, each in found[: listing.limit]:
        comment = one_line(each.comment.partition("\n\n")[0], 160) if len(found) <= _MOST_TARGETS else ""
        text = f"{one_line(each.signature or each.name, 300)} [{each.kind}, lines {each.start}-{each.end}]"
        text += f"\n  > {comment}" if comment else ""
        listing.row(path, each.line, text, each.parent, symbol=each.qualified, kind=each.kind, end=each.end)
    listing.rest(len(found) - listing.limit, [each.path for each in found[listing.limit :]])


def _few_targets(engines: Engines, listing: Listing, request: CodeRequest) -> list[Symbol]:
    """A few namesakes are each answered, which saves asking again. Those in tests and examples are only named."""
    files = engines.workspace.view.files
    found = targets.without_overloads(targets.find(engines, request.symbol, request.path))
    chosen = [each for each in found if files[each.path].role is Role.SOURCE] or found
    if len(chosen) > _MOST_TARGETS:
        raise targets.ambiguous(request.symbol, found)
    if len(chosen) > 1:
        listing.note(
            f"{one_line(request.symbol, 80)} can mean {len(chosen)} definitions; each is answered.", 2
        )
    if others := [each for each in found if each not in chosen]:
        named = listed(list(map(str, others)), _MOST_TARGETS)
        listing.note(f"[Not answered: {counted(len(others), 'namesake')} outside the source: {named}]", 0.5)
    return chosen


def answer(workspace: Workspace, request: CodeRequest) -> Reply:
    require_positive(maxResults=request.max_results, maxHops=request.max_hops, maxFiles=request.max_files)
    request = _with_path_apart(workspace, request)
    whole_repository = bool(request.path) and not workspace.resolve(request.path)
    request = request._replace(path=workspace.resolve(request.path) if request.path else "")
    engines = Engines(workspace)
    listing = Listing(workspace, request.max_results or _DEFAULT_RESULTS, request.include_tests)
    if request.action == "rename":
        return rename.rename(engines, listing, request)
    if request.action == "diagnostics":
        return diagnostics.report(engines, listing, request, whole_repository)
    if request.action == "definition":
        _definitions(engines, listing, request)
    elif request.action == "impact" and request.path and not request.symbol:
        impact.of_file(workspace, listing, request)
    elif request.action == "impact":
        for target in _few_targets(engines, listing, request):
            impact.of_symbol(engines, listing, request, target)
    else:
        title = _TITLES[request.action]
        for target in _few_targets(engines, listing, request):
            engine, found = _search(engines, request.action, target)
            listing.found(f"{title} {target}", engine, None if request.action == "callees" else target, found)
    return listing.reply()
