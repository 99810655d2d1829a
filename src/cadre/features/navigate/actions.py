"""Answering a navigation request by handing it to its action."""

import re
from typing import Any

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
from cadre.graph.uses import Sites
from cadre.workspace.workspace import Workspace

_DEFAULT_RESULTS = 50
_MOST_TARGETS = 3
_TITLES = {
    "references": "References to",
    "implementations": "Implementations of",
    "callers": "Callers of",
    "callees": "Definitions called by",
}


def _find_sites(engines: Engines, action: str, target: Symbol) -> tuple[Engine, Sites]:
    graph = engines.workspace.graph
    if action == "references":
        return engines.ask_about_uses(target, lambda engine: engine.references(target))
    if action != "implementations":
        return engines.index, (uses.callers if action == "callers" else uses.callees)(graph, target)
    # Only a language server knows which types fit an interface by their shape alone.
    if graph.file(target.path).scoping.is_structural:
        return engines.ask(target.path, lambda engine: engine.implementations(target))
    return engines.index, engines.index.implementations(target)


def _split_path_from_symbol(workspace: Workspace, request: CodeRequest) -> CodeRequest:
    """Splits a symbol given as `path::symbol`, as replies and decisions write it. A unique path ending will do."""
    path, separator, symbol = request.symbol.strip().partition("::")
    if not separator or request.path or not re.search(r"[./]", path):
        return request
    if workspace.resolve(path) in workspace.view.files:
        return request._replace(path=path, symbol=symbol)
    candidates = [file for file in workspace.view.files if "." in path and file.endswith(f"/{path}")]
    return request._replace(path=candidates[0], symbol=symbol) if len(candidates) == 1 else request


def _list_definitions(engines: Engines, listing: Listing, request: CodeRequest) -> None:
    symbols = targets.find(engines, request.symbol, request.path)
    if not request.include_tests:
        symbols = [symbol for symbol in symbols if not listing.is_test(symbol.path)] or symbols
    how = listing.answered_by(engines.last) if engines.last else "matched by name"
    listing.facts |= {"total": len(symbols), "exact": bool(engines.last and engines.last.exact)}
    listing.note(f"{counted(len(symbols), 'definition')} of {one_line(request.symbol, 80)}, {how}", 2)
    for path, definition in symbols[: listing.limit]:
        signature = one_line(definition.signature or definition.name, 300)
        text = f"{signature} [{definition.kind}, lines {definition.start}-{definition.end}]"
        if len(symbols) <= _MOST_TARGETS and (
            comment := one_line(definition.comment.partition("\n\n")[0], 160)
        ):
            text += f"\n  > {comment}"
        facts: dict[str, Any] = {
            "symbol": definition.qualified,
            "kind": definition.kind,
            "end": definition.end,
        }
        listing.row(path, definition.line, text, definition.parent, **facts)
    listing.omitted([symbol.path for symbol in symbols[listing.limit :]])


def _choose_targets(engines: Engines, listing: Listing, request: CodeRequest) -> list[Symbol]:
    """The definitions to answer for: a few namesakes save asking again. Those outside the source are only named."""
    files = engines.workspace.view.files
    symbols = targets.without_overloads(targets.find(engines, request.symbol, request.path))
    chosen = [symbol for symbol in symbols if files[symbol.path].role is Role.SOURCE] or symbols
    if len(chosen) > _MOST_TARGETS:
        raise targets.ambiguous(request.symbol, symbols)
    if len(chosen) > 1:
        name = one_line(request.symbol, 80)
        listing.note(f"{name} can mean {len(chosen)} definitions; each is answered.", 2)
    if others := [symbol for symbol in symbols if symbol not in chosen]:
        named = listed(list(map(str, others)), _MOST_TARGETS)
        listing.note(f"[Not answered: {counted(len(others), 'namesake')} outside the source: {named}]", 0.5)
    return chosen


def answer(workspace: Workspace, request: CodeRequest) -> Reply:
    require_positive(maxResults=request.max_results, maxHops=request.max_hops, maxFiles=request.max_files)
    request = _split_path_from_symbol(workspace, request)
    whole_repository = bool(request.path) and not workspace.resolve(request.path)
    request = request._replace(path=workspace.resolve(request.path) if request.path else "")
    engines = Engines(workspace)
    listing = Listing(workspace, request.max_results or _DEFAULT_RESULTS, request.include_tests)
    if request.action == "rename":
        return rename.rename(engines, listing, request)
    if request.action == "diagnostics":
        return diagnostics.report(engines, listing, request, whole_repository)
    if request.action == "definition":
        _list_definitions(engines, listing, request)
    elif request.action == "impact" and request.path and not request.symbol:
        impact.of_file(workspace, listing, request)
    elif request.action == "impact":
        for target in _choose_targets(engines, listing, request):
            impact.of_symbol(engines, listing, request, target)
    else:
        title = _TITLES[request.action]
        for target in _choose_targets(engines, listing, request):
            engine, result = _find_sites(engines, request.action, target)
            searched_for = None if request.action == "callees" else target
            listing.search_result(f"{title} {target}", engine, searched_for, result)
    return listing.reply()
