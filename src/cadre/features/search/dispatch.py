"""Validating a search, and handing it to its mode."""

from collections.abc import Sequence
from dataclasses import replace

from cadre.base.errors import UsageError, require_positive
from cadre.base.reply import Block, Reply
from cadre.base.text import tokens
from cadre.base.text.calls import advice
from cadre.base.text.decoding import unix_newlines
from cadre.features.search import path_modes, symbol_mode, text_modes
from cadre.features.search.request import Mode, Search, resolve_scope
from cadre.govern.governor import fit
from cadre.workspace.workspace import Workspace

_LONGEST_QUERY = 2_000
_MOST_SEARCHES = 20
_DEFAULT_TREE_DEPTH = 2
_LEAST_TOKENS_PER_SEARCH = 60
_MODES = {
    "needle": text_modes.needle,
    "regex": text_modes.regex,
    "balanced": text_modes.balanced,
    "semantic": text_modes.semantic,
    "symbol": symbol_mode.by_name,
    "glob": path_modes.glob,
}


def _tree(workspace: Workspace, search: Search, depth: int | None) -> Reply:
    """Runs the tree mode. If the query names a folder, the tree starts there."""
    folder = "/".join(filter(None, (search.within, search.query.strip().removeprefix("./").strip("/"))))
    if search.query.strip() in (".", "/", "./"):
        search = replace(search, query="")
    elif search.query.startswith(("/", "..")):
        search = replace(search, query="", within=resolve_scope(workspace, search.query))
    elif any(path.startswith(f"{folder}/") for path in workspace.view.files):
        search = replace(search, query="", within=folder)
    return path_modes.tree(workspace, search, depth or _DEFAULT_TREE_DEPTH)


def _run_search(workspace: Workspace, search: Search, mode: Mode, depth: int | None) -> Reply:
    if len(search.query) > _LONGEST_QUERY:
        raise UsageError(
            advice(f"A search takes at most {_LONGEST_QUERY:,} characters. For a whole task, use cf_query.")
        )
    require_positive(maxFiles=search.max_files, depth=depth)
    search = replace(search, within=resolve_scope(workspace, search.within))
    if mode == "tree":
        return _tree(workspace, search, depth)
    query = search.query if mode in ("needle", "regex") else search.query.strip()
    if not query.strip("\r\n"):
        raise UsageError(advice("The query is empty. Give the text to find, or use mode=tree to list files."))
    return _MODES[mode](workspace, replace(search, query=unix_newlines(query).strip("\n"), depth=depth))


def run_searches(workspace: Workspace, searches: Sequence[Search], mode: Mode, depth: int | None) -> Reply:
    """Runs the searches in order. They share the budget, and what one leaves goes to those after it."""
    if len(searches) == 1:
        return _run_search(workspace, searches[0], mode, depth)
    if len(searches) > _MOST_SEARCHES:
        raise UsageError(f"Give at most {_MOST_SEARCHES} queries at a time, not {len(searches):,}.")
    room, blocks, facts = workspace.budget - _LEAST_TOKENS_PER_SEARCH, [], []
    for done, search in enumerate(searches):
        reply = _run_search(workspace, replace(search, is_one_of_many=True), mode, depth)
        fitted = fit(reply, max(room // (len(searches) - done), _LEAST_TOKENS_PER_SEARCH))
        room -= tokens.count(f"{search.quoted}: ") + fitted.tokens + 1
        blocks.append(Block((f"{search.quoted}: {fitted.text}\n",)))
        facts.append(fitted.data)
    return Reply(blocks, {"searches": facts}, "give fewer queries, or raise maxTokens")
