"""The symbol mode: definitions by name, or by a part of it."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from cadre.base.model import Kind
from cadre.base.reply import Reply
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted
from cadre.features.search.file_order import importer_counts, is_low_value, role_rank
from cadre.features.search.listing import (
    FileHits,
    Line,
    file_block,
    line_with_scope,
    more_files_note,
    note,
    reply,
)
from cadre.features.search.request import Search
from cadre.graph import symbols
from cadre.graph.symbols import Symbol
from cadre.workspace.workspace import Workspace

_REASONS = ("exact name", "name in another spelling", "name starts with it", "name holds it")
_EXACT, _RESPELLED, _PREFIX, _SUBSTRING = range(len(_REASONS))
_PER_FILE = 10
_LESSER_KINDS = (Kind.VARIABLE, Kind.FIELD, Kind.HEADING, Kind.KEY, Kind.TEST, Kind.IMPL)


def _normalized(name: str) -> str:
    return name.replace("_", "").replace(" ", "").replace("-", "").lower()


def _match_rank(name: str, wanted: str) -> int | None:
    """How a name matches the normalized query `wanted`, as an index into `_REASONS`. None if it does not."""
    name = _normalized(name)
    if "*" in wanted:
        return _SUBSTRING if fnmatchcase(name, wanted) else None
    if name.startswith(wanted):
        return _RESPELLED if name == wanted else _PREFIX
    return _SUBSTRING if wanted in name else None


def _ranked_symbols(workspace: Workspace, search: Search, allow_partial: bool) -> list[tuple[int, Symbol]]:
    view = workspace.view
    rank_by_symbol = dict.fromkeys(symbols.everywhere(view, search.query), _EXACT)
    importers = importer_counts(view, {symbol.path for symbol in rank_by_symbol})
    if allow_partial and (wanted := _normalized(search.query)):
        ranks = {name: rank for name in view.names() if (rank := _match_rank(name, wanted))}
        for symbol in map(Symbol._make, view.named(ranks)):
            rank_by_symbol.setdefault(symbol, ranks[symbol.definition.name])

    def order(entry: tuple[int, Symbol]) -> tuple[object, ...]:
        rank, (path, definition) = entry
        info = view.files[path]
        return (
            not search.fits_intent(info),
            rank,
            is_low_value(info),
            role_rank(info),
            definition.kind in _LESSER_KINDS,
            definition.parent.count("."),
            -importers[path],
            len(definition.name),
            path,
        )

    kept = [
        (rank, symbol)
        for symbol, rank in rank_by_symbol.items()
        if search.covers(symbol.path) and search.accepts(view.files[symbol.path], symbol.definition)
    ]
    return sorted(kept, key=order)


def _by_file(ranked: Iterable[tuple[int, Symbol]]) -> list[FileHits]:
    by_path: dict[str, tuple[int, list[Line]]] = {}
    for rank, (path, definition) in ranked:
        line = line_with_scope(definition, definition.line, definition.signature or definition.name)
        by_path.setdefault(path, (rank, []))[1].append(line)
    return [FileHits(path, lines, [_REASONS[rank]], len(lines)) for path, (rank, lines) in by_path.items()]


def defining(workspace: Workspace, search: Search) -> list[FileHits]:
    """The definitions whose plain or qualified name equals the query."""
    return _by_file(_ranked_symbols(workspace, search, allow_partial=False))


def near_names(workspace: Workspace, search: Search) -> str:
    near = symbols.near_everywhere(workspace.view, search.query) if len(search.query.split()) == 1 else []
    return f" Near names: {', '.join(map(str, near[:3]))}." if near else ""


def by_name(workspace: Workspace, search: Search) -> Reply:
    ranked = _ranked_symbols(workspace, search, allow_partial=True)
    results = _by_file(ranked)
    if not results:
        hint = near_names(workspace, search) or advice(" mode=balanced searches all text.")
        return reply([note(f"No match: no definition is named like {search.quoted}{search.scope}.{hint}")])
    exact = sum(rank == _EXACT for rank, _ in ranked)
    summary = f"{counted(len(ranked), 'definition')} in {counted(len(results), 'file')}{search.scope}"
    blocks = [
        note(summary + (f", {exact or 'none'} with exactly that name" if exact < len(ranked) else ""), 1)
    ]
    limit = search.limit(workspace.budget)
    blocks += [file_block(workspace, hits, _PER_FILE) for hits in results[:limit]]
    blocks += more_files_note([hits.path for hits in results[limit:]])
    return reply(blocks, len(ranked), len(results))
