"""What a change to a symbol or a file can reach."""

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
from cadre.graph import imports as graph
from cadre.graph.diffs.change import as_a_whole
from cadre.graph.symbols import Symbol
from cadre.graph.testing.affected import affected_tests
from cadre.graph.uses import Found, in_order, users_of_file
from cadre.workspace.workspace import Workspace

_FILES_LISTED = 10
_QUOTED_KEY = re.compile(r"""["']([A-Za-z]+(?:_[A-Za-z0-9]+)+)["']""")
_MOST_KEYS = 20
_RARE = 3
_MEDIUM, _HIGH = 3, 10
_IMPORTERS_PER_USER = 10


def _files(listing: Listing, title: str, group: str, remarks: Mapping[str, str], limit: int) -> None:
    hidden = bool(remarks) and group == "tests" and not listing.include_tests
    total = counted(len(remarks), "file") if remarks else "none"
    listing.note(f"{title}: {total}" + (advice(", which includeTests=true lists") if hidden else ""))
    if not hidden:
        for path in list(remarks)[:limit]:
            listing.file(path, remarks[path], group=group)
        listing.rest(len(remarks) - limit)
    listing.facts[group] = listing.facts.get(group, 0) + len(remarks)


def _tests_of(workspace: Workspace, path: str, direct: Mapping[str, str]) -> dict[str, str]:
    """Those that `test affected` would give, after those that use it."""
    likely = affected_tests(workspace, as_a_whole(workspace, path)).likely
    return dict(direct) | {
        each.path: f" ({each.reasons[0]})" for each in likely if each.path not in direct and each.path != path
    }


def _hops(hops: int) -> str:
    return f" ({counted(hops, 'hop')})"


def _beyond(
    listing: Listing,
    request: CodeRequest,
    users: Collection[str],
    importers: Mapping[str, int],
    related: Mapping[str, str],
    is_open: bool = False,
) -> None:
    """The importers, the tests and the risk, which is never low while some uses are unexplained."""
    further = {
        path: _hops(hops)
        for path, hops in importers.items()
        if path not in users and not listing.is_test(path)
    }
    # Lists of files are long and say little, so they are cut sooner unless the caller sets a limit.
    limit = request.max_results or _FILES_LISTED
    _files(
        listing,
        f"Transitive importers, within {counted(request.max_hops, 'hop')}",
        "transitive",
        further,
        limit,
    )
    _files(listing, "Related tests", "tests", related, limit)
    weight = len(users) + len(further) / _IMPORTERS_PER_USER
    level = (weight >= _MEDIUM) + (weight >= _HIGH) + (bool(users) and not related)
    listing.facts["risk"] = risk = ("low", "medium", "high")[min(max(level, is_open), 2)]
    listing.note(
        f"Risk: {risk}, a heuristic from {counted(len(users), 'other file')} with direct use, "
        f"{counted(len(further), 'importer')} and {counted(len(related), 'test file')}.",
        2,
    )


def _affected(target: Symbol, engine: Engine) -> Found:
    found = engine.references(target)
    own = (target.path, target.definition.line)
    return found._replace(
        sites=in_order(engine.workspace.view, (site for site in found.sites if site[:2] != own))
    )


def _tests_sharing_strings(workspace: Workspace, target: Symbol) -> dict[str, str]:
    """A test that goes in by the front door still names the rare settings and keys that the code reads."""
    body = workspace.source(target.path).excerpt(target.definition.line, target.definition.end)
    found: dict[str, str] = {}
    for key in list(dict.fromkeys(_QUOTED_KEY.findall(body)))[:_MOST_KEYS]:
        holders = [info.path for info, _ in workspace.view.search(terms(key)[-1:]) if info.role is Role.TEST]
        if len(holders) <= _RARE:
            found = {
                path: f" (also has {key})" for path in holders if key in workspace.source(path).text
            } | found
    return found


def of_symbol(engines: Engines, listing: Listing, request: CodeRequest, target: Symbol) -> None:
    engine, found = engines.for_uses(target, lambda engine: _affected(target, engine))
    direct = [site for site in found.sites if not listing.is_test(site.path)]
    listing.found(f"Direct hits of {target}", engine, target, found._replace(sites=direct), group="direct")
    in_tests: dict[str, list[str]] = {}
    for site in found.sites:
        if listing.is_test(site.path):
            in_tests.setdefault(site.path, []).append(f"{site.line}{'' if site.sure else '?'}")
    tests = {path: f" (uses it: {listed(lines, 5)})" for path, lines in in_tests.items()}
    sharing = _tests_sharing_strings(engines.workspace, target)
    tests |= {path: remark for path, remark in sharing.items() if path not in tests}
    users = {site.path for site in direct} - {target.path}
    is_open = found.unread or listing.facts.get("unexamined") or not all(site.sure for site in found.sites)
    importers = graph.importers(
        engines.workspace.view,
        [target.path, *sorted({site.path for site in direct if site.sure})],
        request.max_hops,
    )
    _beyond(
        listing, request, users, importers, _tests_of(engines.workspace, target.path, tests), bool(is_open)
    )


def of_file(workspace: Workspace, listing: Listing, request: CodeRequest) -> None:
    targets.require_indexed(workspace, request.path)
    importers = graph.importers(workspace.view, [request.path], request.max_hops)
    importers |= dict.fromkeys(users_of_file(workspace.graph, request.path), 1)
    near = [path for path, hops in importers.items() if hops == 1]
    users = {path: "" for path in near if workspace.view.files[path].role is not Role.TEST}
    _files(listing, f"Direct importers of {workspace.label(request.path)}", "direct", users, listing.limit)
    listing.facts |= {"total": len(importers), "exact": False}
    _beyond(listing, request, users, importers, _tests_of(workspace, request.path, {}))
