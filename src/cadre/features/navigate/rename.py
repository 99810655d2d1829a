"""Renaming a symbol wherever an exact engine finds it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import Kind, Role
from cadre.base.reply import Reply
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.decoding import split_lines
from cadre.base.text.quoting import counted, listed, one_line
from cadre.base.text.terms import terms, whole_word
from cadre.features.edit.writing.editable import Change, Editable, Splice, line_starts
from cadre.features.edit.writing.outcome import apply, file_facts, how_to_apply
from cadre.features.navigate import diagnostics, naming, targets
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot
from cadre.features.navigate.engines import Engines
from cadre.features.navigate.fixtures import is_fixture, requests_for
from cadre.features.navigate.listing import Listing, basis, extent, some_files
from cadre.features.navigate.request import CodeRequest
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Found, Site, in_order
from cadre.workspace.workspace import Workspace

_SHARE_OF_EACH_CHECK = 0.3
_MOST_LEFTOVERS = 10
_MOST_FILES_FOR_LEFTOVERS = 500


def _rank(workspace: Workspace, target: Symbol, path: str) -> tuple[bool, bool]:
    return path != target.path, workspace.view.files[path].role is not Role.SOURCE


def _changes(workspace: Workspace, edits: Mapping[Spot, str]) -> list[Change]:
    by_path: dict[str, list[Spot]] = {}
    for spot in edits:
        by_path.setdefault(spot.path, []).append(spot)
    changes = []
    for path, spots in by_path.items():
        file = Editable(workspace.source(path), workspace.settings.encodings)
        starts = line_starts(file.plain)
        splices = []
        for spot in spots:
            start = starts[spot.line - 1] + spot.column
            if not spot.name or not file.plain.startswith(spot.name, start):
                raise CadreError(
                    f"{paths.shown(path)}:{spot.line} is not as it was resolved. Nothing was written."
                )
            splices.append(Splice(start, start + len(spot.name), edits[spot]))
        changes.append(file.change(splices))
    return changes


def _plan(engine: Engine, request: CodeRequest, target: Symbol, new_name: str) -> Renaming:
    """The engine's edits, and the uses that only the graph sees. A use that would break is never left behind."""
    plan, name = engine.renaming(target, new_name), target.definition.name
    edits, doubtful, stranded = dict(plan.edits), list(plan.doubtful), []
    for use in engine.overlooked(target, plan.edits):
        spot, text = Spot(*use.site[:2], use.column, name), engine.lines(use.site.path)[use.site.line - 1]
        if use.name != name or use.is_remote:
            continue
        is_shorthand = use.kind == "use" and re.search(rf"(^|[{{,])\s*{re.escape(name)}\s*($|[,}}])", text)
        if not use.site.sure:
            doubtful.append(spot)
        elif is_shorthand or not text.startswith(name, use.column) or use.site.path.endswith(".ipynb"):
            stranded.append(spot)
        else:
            edits[spot] = new_name
    if is_fixture(target.definition):
        edits |= dict.fromkeys(requests_for(engine, target), new_name)
    if stranded and not request.dry_run:
        places = listed([f"{paths.shown(spot.path)}:{spot.line}" for spot in stranded], 5)
        raise CadreError(
            f"Nothing was written: these uses cannot be renamed safely: {places}. Use {advice('smart_edit')}."
        )
    return Renaming(
        edits, [spot for spot in dict.fromkeys(doubtful + stranded) if spot not in edits], plan.unread
    )


def _require_own_name(engine: Engine, request: CodeRequest, target: Symbol) -> None:
    asked = re.sub(r":\d+$", "", request.symbol.strip())
    if target.definition.name not in unicodedata.normalize("NFC", asked):
        raise CadreError(
            f"{one_line(asked, 80)} is an alias of {target}. Name that to rename it, "
            f"or use {advice('smart_edit')} for the alias."
        )
    if any("fixture" in each for each in target.definition.decorators):
        namesakes = [
            Symbol(*each) for each in engine.workspace.view.named([target.definition.name]) if each != target
        ]
        if others := [
            each for each in namesakes if any("fixture" in word for word in each.definition.decorators)
        ]:
            raise CadreError(
                f"Refused: the fixture shares its name with {others[0]}, so a rename could rebind tests."
            )


def _refuse_if_unsafe(
    request: CodeRequest, engine: Engine, plan: Renaming, collisions: Sequence[str], unindexed: Sequence[str]
) -> None:
    if (files := len({spot.path for spot in plan.edits})) > request.max_files:
        raise CadreError(
            f"The rename touches {files:,} files, more than {advice('maxFiles')} ({request.max_files}). Raise it."
        )
    if request.strict and collisions:
        raise CadreError(f"Refused, as strict is set. Collision: {'; '.join(collisions[:3])}.")
    if request.strict and unindexed:
        raise CadreError(
            f"Refused, as strict is set: the name is also in {some_files(unindexed)}, which the index skips."
        )
    if request.strict and plan.doubtful:
        places = listed([f"{paths.shown(spot.path)}:{spot.line}" for spot in plan.doubtful], 5)
        raise CadreError(
            f"Refused, as strict is set: {counted(len(plan.doubtful), 'use')} cannot be resolved: {places}."
        )
    if not request.dry_run and not engine.exact:
        raise CadreError(
            f"Nothing was written: a rename needs a language server, and the uses were {basis(engine)}. "
            f"Check the dry run, and change them with {advice('smart_edit')}."
        )
    if not request.dry_run and plan.unread:
        raise CadreError(
            f"Nothing was written: {counted(plan.unread, 'file')} with that name went unexamined. "
            "Try again, or run `cf code rename`, which allows more time."
        )


def _keeping_the_name(workspace: Workspace, name: str, plan: Renaming) -> list[Symbol]:
    renamed = {(spot.path, spot.line) for spot in plan.edits}
    named = map(Symbol._make, workspace.view.named([name]))
    return [each for each in named if (each.path, each.definition.line) not in renamed]


def _receivers(workspace: Workspace, plan: Renaming) -> set[str]:
    """The words that stand before the name where it is renamed, such as `req` in `c.req.valid`."""
    starts = (workspace.source(spot.path).lines[spot.line - 1][: spot.column][-80:] for spot in plan.edits)
    found = {match[1] for start in starts if (match := re.search(r"(\w+)[?!]?\.$", start))}
    return found - {"self", "cls", "this", "super"}


def _mention(workspace: Workspace, target: Symbol, plan: Renaming) -> re.Pattern[str]:
    """A common word, or a name that others have too, counts only where it is qualified or quoted."""
    name = target.definition.name
    word, compound = whole_word(name).pattern, len(terms(name)) > 1
    if compound and all(
        each.definition.kind is Kind.TEST for each in _keeping_the_name(workspace, name, plan)
    ):
        return re.compile(word)
    parent = target.definition.parent.rpartition(".")[2]
    owners = [parent] if parent else target.path.rpartition(".")[0].split("/")[-2:]
    owners += sorted(_receivers(workspace, plan))
    quoted = rf"""{word}(?:\(\))?[`'"]""" if compound else rf"""(['"]){word}\1"""
    return re.compile("|".join([quoted, *(whole_word(f"{owner}.{name}").pattern for owner in owners)]))


def _leftovers(engine: Engine, target: Symbol, plan: Renaming) -> Found:
    """Lines that keep the old name, and may still mean the symbol: comments, strings and docs."""
    workspace, name = engine.workspace, target.definition.name
    word, touched = _mention(workspace, target, plan), {spot.path for spot in plan.edits}
    handled = {(spot.path, spot.line) for spot in (*plan.edits, *plan.doubtful)}
    files = sorted(
        (
            path
            for path in engine.graph.modules.holders(name)
            if engine.graph.modules.role(path) is not Role.CHANGELOG
        ),
        key=lambda path: (_rank(workspace, target, path), path not in touched, path),
    )
    sites = [
        engine.site(Spot(path, number, 0, name), False)
        for path in files[:_MOST_FILES_FOR_LEFTOVERS]
        for number, line in enumerate(workspace.source(path).lines, 1)
        if word.search(line) and (path, number) not in handled
    ]
    return Found(sites, len(files[_MOST_FILES_FOR_LEFTOVERS:]))


def _preview(listing: Listing, engine: Engine, plan: Renaming, changes: Sequence[Change]) -> None:
    lines = {change.path: split_lines(change.text) for change in changes}
    sites = in_order(engine.workspace.view, map(engine.site, plan.edits))
    order = {path: place for place, path in enumerate(lines)}
    sites.sort(key=lambda site: (order[site.path], site.line))
    for site in sites[: listing.limit]:
        listing.row(site.path, site.line, one_line(lines[site.path][site.line - 1], 120), group="edit")
    listing.rest(len(sites) - listing.limit, [site.path for site in sites[listing.limit :]])


def _new_problems(before: Sequence[Problem], after: Sequence[Problem], old: str, new: str) -> list[Problem]:
    """A rename moves no line, so a problem is the same if its place and its words are, but for the name."""

    def key(problem: Problem) -> Problem:
        return problem._replace(
            message=problem.message.replace(new, old) if new not in old else problem.message.replace(old, new)
        )

    known = Counter(map(key, before))
    fresh = []
    for problem in after:
        known[key(problem)] -= 1
        fresh += [problem] if known[key(problem)] < 0 else []
    return fresh


def _write_and_check(
    workspace: Workspace, listing: Listing, changes: Sequence[Change], plan: Renaming, old: str, new: str
) -> None:
    files = list(
        dict.fromkeys([*(change.path for change in changes), *(spot.path for spot in plan.doubtful)])
    )
    before = diagnostics.check(Engines(workspace, _SHARE_OF_EACH_CHECK), files)
    compared = files[: len(files) - before.unchecked]
    apply(workspace, changes)
    try:
        with Workspace(workspace.caller) as afterwards:
            after = diagnostics.check(Engines(afterwards, _SHARE_OF_EACH_CHECK), compared)
    except CadreError as error:
        listing.note(f"The files are written, but checking them failed: {error}", 2)
        return
    fresh = _new_problems(before.problems, after.problems, old, new)
    diagnostics.show(
        listing,
        "Diagnostics afterwards",
        after._replace(problems=fresh, unchecked=before.unchecked + after.unchecked),
        "new ",
    )


def _show_doubtful(
    workspace: Workspace, listing: Listing, target: Symbol, plan: Renaming, doubtful: Sequence[Site]
) -> None:
    listing.note(f"Not renamed, as they may or may not mean it; check each: {extent(doubtful)}", 2)
    namesakes = _keeping_the_name(workspace, target.definition.name, plan)
    if kept := [each for each in namesakes if each.definition.kind is target.definition.kind]:
        listing.note(f"They may instead mean {one_line(', '.join(map(str, kept)))}, not renamed.", 2)
    listing.sites(doubtful, listing.limit, 0.3, group="uncertain")


def rename(engines: Engines, listing: Listing, request: CodeRequest) -> Reply:
    workspace, new_name = engines.workspace, request.new_name.strip()
    if not new_name:
        raise UsageError("rename needs newName.")
    if not request.dry_run:
        workspace.require_edits()
    target, *others = found = targets.without_overloads(targets.find(engines, request.symbol, request.path))
    if others:
        raise targets.ambiguous(request.symbol, found)
    naming.check_name(workspace.view.files[target.path].language, target, new_name)
    engine, plan = engines.ask(target.path, lambda engine: _plan(engine, request, target, new_name))
    _require_own_name(engine, request, target)
    collisions = naming.collisions(engine, target, plan.edits, new_name)
    unindexed = sorted({*engine.unindexed(target)} - {spot.path for spot in plan.edits})
    _refuse_if_unsafe(request, engine, plan, collisions, unindexed)
    changes = sorted(
        _changes(workspace, plan.edits), key=lambda each: (_rank(workspace, target, each.path), each.path)
    )
    leftovers, unsearched, _ = _leftovers(engine, target, plan)
    doubtful = in_order(workspace.view, (engine.site(spot, False) for spot in plan.doubtful))

    what = f"{target} to {new_name}, {listing.answered_by(engine)}: "
    what += f"{counted(len(plan.edits), 'place')} in {counted(len(changes), 'file')}."
    if doubtful:
        what += f" {counted(len(doubtful), 'more line')} may need it too: see below."
    next_step = (
        how_to_apply(workspace) if engine.exact else "Without a language server, a rename is never written."
    )
    listing.note(f"Dry run: would rename {what} {next_step}" if request.dry_run else f"Renamed {what}", 3)
    for collision in collisions:
        listing.note(f"Warning, collision: {collision}.", 2)
    if bases := engine.unknown_bases(target):
        listing.note(f"Warning: it may override a member of {', '.join(bases)}, which is not installed.", 2)
    listing.gaps(plan.unread, unindexed)
    if request.dry_run:
        _preview(listing, engine, plan, changes)
    else:
        for change in changes:
            listing.file(change.path, f" ({change.places})", group="edit")
        _write_and_check(workspace, listing, changes, plan, target.definition.name, new_name)
    if doubtful:
        _show_doubtful(workspace, listing, target, plan, doubtful)
    if leftovers:
        listing.note(f"The old name stays in comments, strings, docs or other code: {extent(leftovers)}")
        listing.sites(leftovers, request.max_results or _MOST_LEFTOVERS, -1, group="mention")
    if unsearched:
        listing.note(
            f"[{counted(unsearched, 'more file')} went unsearched for mentions; use {advice('smart_search')}]"
        )
    listing.facts |= {
        "total": len(plan.edits),
        "applied": not request.dry_run,
        "collisions": collisions,
        "files": file_facts(changes, not request.dry_run),
    }
    return listing.reply()
