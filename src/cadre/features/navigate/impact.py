"""The impact action: which files and tests a change to a symbol or a file can affect."""

import re
from collections.abc import Collection, Mapping

from cadre.base.model import Role
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, listed
from cadre.base.text.terms import terms
from cadre.features.navigate import targets
from cadre.features.navigate.engine import Engine
from cadre.features.navigate.engines import Engines
from cadre.features.navigate.listing import Listing
from cadre.features.navigate.request import CodeRequest
from cadre.graph import imports
from cadre.graph.diffs.change import whole_file_change
from cadre.graph.symbols import Symbol
from cadre.graph.testing.affected import affected_tests
from cadre.graph.uses import Sites, in_order, users_of_file
from cadre.workspace.workspace import Workspace

_FILES_LISTED = 10
_QUOTED_KEY = re.compile(r"""["']([A-Za-z]+(?:_[A-Za-z0-9]+)+)["']""")
_MOST_KEYS = 20
_MOST_TESTS_PER_KEY = 3
_MEDIUM_RISK, _HIGH_RISK = 3, 10
_IMPORTERS_PER_USER = 10


def _list_files(listing: Listing, title: str, group: str, remarks: Mapping[str, str], limit: int) -> None:
    hidden = bool(remarks) and group == "tests" and not listing.include_tests
    total = counted(len(remarks), "file") if remarks else "none"
    listing.note(f"{title}: {total}" + (advice(", which includeTests=true lists") if hidden else ""))
    if not hidden:
        for path in list(remarks)[:limit]:
            listing.file(path, remarks[path], group=group)
        listing.omitted(list(remarks)[limit:], name_files=False)
    listing.facts[group] = listing.facts.get(group, 0) + len(remarks)


def _tests_of(workspace: Workspace, path: str, direct: Mapping[str, str]) -> dict[str, str]:
    """Remarks by test file: first the `direct` users, then the tests that `test affected` would choose."""
    likely = affected_tests(workspace, whole_file_change(workspace, path)).likely
    others = [test for test in likely if test.path not in direct and test.path != path]
    return dict(direct) | {test.path: f" ({test.reasons[0]})" for test in others}


def _list_indirect_impact(
    listing: Listing,
    request: CodeRequest,
    users: Collection[str],
    importers: Mapping[str, int],
    tests: Mapping[str, str],
    has_unknown_uses: bool = False,
) -> None:
    """Lists the transitive importers, the tests and the risk, which is never low while some uses are unknown."""
    transitive = {
        path: f" ({counted(hops, 'hop')})"
        for path, hops in importers.items()
        if path not in users and not listing.is_test(path)
    }
    # Lists of files are long and say little, so they are cut sooner unless the caller sets a limit.
    limit = request.max_results or _FILES_LISTED
    title = f"Transitive importers, within {counted(request.max_hops, 'hop')}"
    _list_files(listing, title, "transitive", transitive, limit)
    _list_files(listing, "Related tests", "tests", tests, limit)
    weight = len(users) + len(transitive) / _IMPORTERS_PER_USER
    is_untested = bool(users) and not tests
    level = (weight >= _MEDIUM_RISK) + (weight >= _HIGH_RISK) + is_untested
    listing.facts["risk"] = risk = "high" if level >= 2 else "medium" if level or has_unknown_uses else "low"
    listing.note(
        f"Risk: {risk}, a heuristic from {counted(len(users), 'other file')} with direct use, "
        f"{counted(len(transitive), 'importer')} and {counted(len(tests), 'test file')}.",
        2,
    )


def _uses_of(target: Symbol, engine: Engine) -> Sites:
    """The references to the target, without its own definition."""
    references = engine.references(target)
    sites = (site for site in references.sites if site[:2] != (target.path, target.definition.line))
    return references._replace(sites=in_order(engine.workspace.view, sites))


def _tests_sharing_strings(workspace: Workspace, target: Symbol) -> dict[str, str]:
    """The tests that hold a rare key from the target's body. An end-to-end test may share nothing else with it."""
    body = workspace.source(target.path).excerpt(target.definition.line, target.definition.end)
    remarks: dict[str, str] = {}
    for key in list(dict.fromkeys(_QUOTED_KEY.findall(body)))[:_MOST_KEYS]:
        tests = [info.path for info, _ in workspace.view.search(terms(key)[-1:]) if info.role is Role.TEST]
        if len(tests) <= _MOST_TESTS_PER_KEY:
            holders = [path for path in tests if key in workspace.source(path).text]
            remarks = dict.fromkeys(holders, f" (also has {key})") | remarks
    return remarks


def of_symbol(engines: Engines, listing: Listing, request: CodeRequest, target: Symbol) -> None:
    workspace = engines.workspace
    engine, uses = engines.ask_about_uses(target, lambda engine: _uses_of(target, engine))
    direct = [site for site in uses.sites if not listing.is_test(site.path)]
    listing.search_result(
        f"Direct hits of {target}", engine, target, uses._replace(sites=direct), group="direct"
    )
    lines_by_test: dict[str, list[str]] = {}
    for site in uses.sites:
        if listing.is_test(site.path):
            lines_by_test.setdefault(site.path, []).append(f"{site.line}{'' if site.sure else '?'}")
    tests = {path: f" (uses it: {listed(lines, 5)})" for path, lines in lines_by_test.items()}
    for path, remark in _tests_sharing_strings(workspace, target).items():
        tests.setdefault(path, remark)
    users = {site.path for site in direct} - {target.path}
    is_complete = not listing.facts["unexamined"] and all(site.sure for site in uses.sites)
    certain_users = sorted({site.path for site in direct if site.sure})
    importers = imports.importers(workspace.view, [target.path, *certain_users], request.max_hops)
    tests = _tests_of(workspace, target.path, tests)
    _list_indirect_impact(listing, request, users, importers, tests, has_unknown_uses=not is_complete)


def of_file(workspace: Workspace, listing: Listing, request: CodeRequest) -> None:
    targets.require_indexed(workspace, request.path)
    importers = imports.importers(workspace.view, [request.path], request.max_hops)
    importers |= dict.fromkeys(users_of_file(workspace.graph, request.path), 1)
    users = {path: "" for path, hops in importers.items() if hops == 1 and not listing.is_test(path)}
    _list_files(
        listing, f"Direct importers of {workspace.label(request.path)}", "direct", users, listing.limit
    )
    listing.facts |= {"total": len(importers), "exact": False}
    _list_indirect_impact(listing, request, users, importers, _tests_of(workspace, request.path, {}))
