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
from cadre.base.text.quoting import counted, one_line
from cadre.base.text.terms import terms, whole_word
from cadre.features.edit.writing.editable import Change, Editable, Splice, line_starts
from cadre.features.edit.writing.outcome import apply, file_facts, how_to_apply
from cadre.features.navigate import diagnostics, targets
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot
from cadre.features.navigate.engines import Engines
from cadre.features.navigate.listing import Listing, file_list, place_list, resolved_by, site_count
from cadre.features.navigate.new_name import check_name, find_collisions
from cadre.features.navigate.pytest_fixtures import has_fixture_decorator, is_fixture, requests_for
from cadre.features.navigate.request import CodeRequest
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Site, Sites, in_order
from cadre.workspace.workspace import Workspace

_TIME_SHARE_PER_CHECK = 0.3
_MOST_MENTIONS = 10
_MOST_FILES_FOR_MENTIONS = 500


def _file_order(workspace: Workspace, target: Symbol, path: str) -> tuple[bool, bool]:
    """A sort key that puts the target's file first, and then source files."""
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
    """The engine's edits, plus the uses that only the graph sees. A write is refused if one cannot be renamed."""
    plan, name = engine.renaming(target, new_name), target.definition.name
    edits, uncertain, unsafe = dict(plan.edits), list(plan.uncertain), []
    for use in engine.missed_uses(target, plan.edits):
        spot, text = Spot(*use.site[:2], use.column, name), engine.lines(use.site.path)[use.site.line - 1]
        if use.name != name or use.is_remote:
            continue
        is_shorthand = use.kind == "use" and re.search(rf"(^|[{{,])\s*{re.escape(name)}\s*($|[,}}])", text)
        if not use.site.sure:
            uncertain.append(spot)
        elif is_shorthand or not text.startswith(name, use.column) or use.site.path.endswith(".ipynb"):
            unsafe.append(spot)
        else:
            edits[spot] = new_name
    if is_fixture(target.definition):
        edits |= dict.fromkeys(requests_for(engine, target), new_name)
    if unsafe and not request.dry_run:
        places = place_list(unsafe)
        raise CadreError(
            f"Nothing was written: these uses cannot be renamed safely: {places}. Use {advice('smart_edit')}."
        )
    unrenamed = [spot for spot in dict.fromkeys(uncertain + unsafe) if spot not in edits]
    return Renaming(edits, unrenamed, plan.unread)


def _refuse_alias_or_shared_fixture(engine: Engine, request: CodeRequest, target: Symbol) -> None:
    asked = re.sub(r":\d+$", "", request.symbol.strip())
    if target.definition.name not in unicodedata.normalize("NFC", asked):
        raise CadreError(
            f"{one_line(asked, 80)} is an alias of {target}. Name that to rename it, "
            f"or use {advice('smart_edit')} for the alias."
        )
    if has_fixture_decorator(target.definition):
        for other in map(Symbol._make, engine.workspace.view.named([target.definition.name])):
            if other != target and has_fixture_decorator(other.definition):
                raise CadreError(
                    f"Refused: the fixture shares its name with {other}, so a rename could rebind tests."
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
            f"Refused, as strict is set: the name is also in {file_list(unindexed)}, which the index skips."
        )
    if request.strict and plan.uncertain:
        uses, places = counted(len(plan.uncertain), "use"), place_list(plan.uncertain)
        raise CadreError(f"Refused, as strict is set: {uses} cannot be resolved: {places}.")
    if not request.dry_run and not engine.exact:
        raise CadreError(
            f"Nothing was written: a rename needs a language server, and the uses were {resolved_by(engine)}. "
            f"Check the dry run, and change them with {advice('smart_edit')}."
        )
    if not request.dry_run and plan.unread:
        raise CadreError(
            f"Nothing was written: {counted(plan.unread, 'file')} with that name went unexamined. "
            "Try again, or run `cf code rename`, which allows more time."
        )


def _unrenamed_namesakes(workspace: Workspace, name: str, plan: Renaming) -> list[Symbol]:
    renamed = {(spot.path, spot.line) for spot in plan.edits}
    named = map(Symbol._make, workspace.view.named([name]))
    return [symbol for symbol in named if (symbol.path, symbol.definition.line) not in renamed]


def _receivers(workspace: Workspace, plan: Renaming) -> set[str]:
    """The words that stand before the name where it is renamed, such as `req` in `c.req.valid`."""
    prefixes = (workspace.source(spot.path).lines[spot.line - 1][: spot.column][-80:] for spot in plan.edits)
    receivers = {match[1] for prefix in prefixes if (match := re.search(r"(\w+)[?!]?\.$", prefix))}
    return receivers - {"self", "cls", "this", "super"}


def _mention_pattern(workspace: Workspace, target: Symbol, plan: Renaming) -> re.Pattern[str]:
    """Matches the old name in text. A single word, or a name that others share, must be qualified or quoted."""
    name = target.definition.name
    word, is_compound = whole_word(name).pattern, len(terms(name)) > 1
    namesakes = _unrenamed_namesakes(workspace, name, plan)
    if is_compound and all(symbol.definition.kind is Kind.TEST for symbol in namesakes):
        return re.compile(word)
    parent = target.definition.parent.rpartition(".")[2]
    owners = [parent] if parent else target.path.rpartition(".")[0].split("/")[-2:]
    owners += sorted(_receivers(workspace, plan))
    quoted = rf"""{word}(?:\(\))?[`'"]""" if is_compound else rf"""(['"]){word}\1"""
    return re.compile("|".join([quoted, *(whole_word(f"{owner}.{name}").pattern for owner in owners)]))


def _remaining_mentions(engine: Engine, target: Symbol, plan: Renaming) -> Sites:
    """Lines that keep the old name, and may still mean the symbol: comments, strings and docs."""
    workspace, name = engine.workspace, target.definition.name
    word, touched = _mention_pattern(workspace, target, plan), {spot.path for spot in plan.edits}
    handled = {(spot.path, spot.line) for spot in (*plan.edits, *plan.uncertain)}
    modules = engine.graph.modules
    files = [path for path in modules.holders(name) if modules.role(path) is not Role.CHANGELOG]
    files.sort(key=lambda path: (_file_order(workspace, target, path), path not in touched, path))
    sites = [
        engine.site(Spot(path, number, 0, name), False)
        for path in files[:_MOST_FILES_FOR_MENTIONS]
        for number, line in enumerate(workspace.source(path).lines, 1)
        if word.search(line) and (path, number) not in handled
    ]
    return Sites(sites, len(files[_MOST_FILES_FOR_MENTIONS:]))


def _preview(listing: Listing, engine: Engine, plan: Renaming, changes: Sequence[Change]) -> None:
    lines = {change.path: split_lines(change.text) for change in changes}
    sites = in_order(engine.workspace.view, map(engine.site, plan.edits))
    order = {path: place for place, path in enumerate(lines)}
    sites.sort(key=lambda site: (order[site.path], site.line))
    for site in sites[: listing.limit]:
        listing.row(site.path, site.line, one_line(lines[site.path][site.line - 1], 120), group="edit")
    listing.omitted([site.path for site in sites[listing.limit :]])


def _new_problems(before: Sequence[Problem], after: Sequence[Problem], old: str, new: str) -> list[Problem]:
    """The problems that a rename has added. It moves no line, so an old problem differs at most in the name."""
    replaced, replacement = (old, new) if new in old else (new, old)

    def key(problem: Problem) -> Problem:
        return problem._replace(message=problem.message.replace(replaced, replacement))

    remaining = Counter(map(key, before))
    added = []
    for problem in after:
        remaining[key(problem)] -= 1
        if remaining[key(problem)] < 0:
            added.append(problem)
    return added


def _write_and_check(
    workspace: Workspace, listing: Listing, changes: Sequence[Change], plan: Renaming, old: str, new: str
) -> None:
    files = list(dict.fromkeys([change.path for change in changes] + [spot.path for spot in plan.uncertain]))
    before = diagnostics.check(Engines(workspace, _TIME_SHARE_PER_CHECK), files)
    compared = files[: len(files) - before.unchecked_files]
    apply(workspace, changes)
    try:
        with Workspace(workspace.caller) as afterwards:
            after = diagnostics.check(Engines(afterwards, _TIME_SHARE_PER_CHECK), compared)
    except CadreError as error:
        listing.note(f"The files are written, but checking them failed: {error}", 2)
        return
    added = _new_problems(before.problems, after.problems, old, new)
    after = after._replace(problems=added, unchecked_files=before.unchecked_files + after.unchecked_files)
    diagnostics.show(listing, "Diagnostics afterwards", after, "new ")


def _show_uncertain(
    workspace: Workspace, listing: Listing, target: Symbol, plan: Renaming, uncertain: Sequence[Site]
) -> None:
    listing.note(f"Not renamed, as they may or may not mean it; check each: {site_count(uncertain)}", 2)
    namesakes = _unrenamed_namesakes(workspace, target.definition.name, plan)
    if others := [symbol for symbol in namesakes if symbol.definition.kind is target.definition.kind]:
        listing.note(f"They may instead mean {one_line(', '.join(map(str, others)))}, not renamed.", 2)
    listing.sites(uncertain, listing.limit, 0.3, group="uncertain")


def rename(engines: Engines, listing: Listing, request: CodeRequest) -> Reply:
    workspace, new_name = engines.workspace, request.new_name.strip()
    if not new_name:
        raise UsageError(advice("rename needs newName."))
    if not request.dry_run:
        workspace.require_edits()
    target, *others = candidates = targets.without_overloads(
        targets.find(engines, request.symbol, request.path)
    )
    if others:
        raise targets.ambiguous(request.symbol, candidates)
    check_name(workspace.view.files[target.path].language, target, new_name)
    engine, plan = engines.ask(target.path, lambda engine: _plan(engine, request, target, new_name))
    _refuse_alias_or_shared_fixture(engine, request, target)
    collisions = find_collisions(engine, target, plan.edits, new_name)
    unindexed = sorted({*engine.unindexed_files(target)} - {spot.path for spot in plan.edits})
    _refuse_if_unsafe(request, engine, plan, collisions, unindexed)
    changes = _changes(workspace, plan.edits)
    changes.sort(key=lambda change: (_file_order(workspace, target, change.path), change.path))
    mentions, unsearched, _ = _remaining_mentions(engine, target, plan)
    uncertain = in_order(workspace.view, (engine.site(spot, False) for spot in plan.uncertain))

    summary = f"{target} to {new_name}, {listing.answered_by(engine)}: "
    summary += f"{counted(len(plan.edits), 'place')} in {counted(len(changes), 'file')}."
    if uncertain:
        summary += f" {counted(len(uncertain), 'more line')} may need it too: see below."
    hint = (
        how_to_apply(workspace) if engine.exact else "Without a language server, a rename is never written."
    )
    listing.note(f"Dry run: would rename {summary} {hint}" if request.dry_run else f"Renamed {summary}", 3)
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
    if uncertain:
        _show_uncertain(workspace, listing, target, plan, uncertain)
    if mentions:
        listing.note(f"The old name stays in comments, strings, docs or other code: {site_count(mentions)}")
        listing.sites(mentions, request.max_results or _MOST_MENTIONS, -1, group="mention")
    if unsearched:
        files = counted(unsearched, "more file")
        listing.note(f"[{files} went unsearched for mentions; use {advice('smart_search')}]")
    listing.facts |= {
        "total": len(plan.edits),
        "applied": not request.dry_run,
        "collisions": collisions,
        "files": file_facts(changes, not request.dry_run),
    }
    return listing.reply()
