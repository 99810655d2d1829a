"""Who uses the changed definitions, and which of those uses the diff left as they were."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cadre.base.model import Kind, Role
from cadre.base.text.terms import WHOLE_MARK, terms, whole_word
from cadre.graph import imports as graph
from cadre.graph.checkout import Checkout
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.diffs.definitions import CALLABLES, ChangedDefinition, How
from cadre.graph.diffs.signatures import is_compatible
from cadre.graph.symbols import Symbol, enclosing
from cadre.graph.testing.reach import shares_scope
from cadre.graph.uses import Found, Site, callers
from cadre.syntax.languages import family, is_code
from cadre.syntax.scoping import can_see

_MOST_BREAKING = 40
_MOST_OTHERS = 12
_MOST_FILES = 40
_LONGEST_CALL = 40
_NEEDS_NO_IMPORT = ("ruby", "php", "html")
_CALLED = (*CALLABLES, Kind.CLASS)


class UsedDefinition(NamedTuple):
    changed: ChangedDefinition
    breaking: bool
    """It is gone, or its old callers may no longer fit its signature."""
    untouched: Sequence[Site]
    unread: int = 0
    """Files that may hold more."""


def _is_breaking(file: FileChange, changed: ChangedDefinition) -> bool:
    if changed.how is How.SIGNATURE and changed.definition.kind in CALLABLES:
        return not is_compatible(changed.old_signature, changed.definition, file.language)
    return changed.how is How.REMOVED


def _is_touched(file: FileChange | None, site: Site) -> bool:
    """A call's arguments may go on below the line that holds its name."""
    if file is None:
        return False
    last, depth = site.line, 0
    for last, line in enumerate(file.new.code_lines[site.line - 1 : site.line + _LONGEST_CALL], site.line):  # noqa: B007
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            break
    return any(
        hunk.added.start <= last and hunk.added.stop > site.line
        if hunk.added
        else site.line <= hunk.added.start < last
        for hunk in file.hunks
    )


def _dangling(checkout: Checkout, file: FileChange, changed: ChangedDefinition) -> list[Site]:
    """Lines that still name a removed definition, in files that could see it."""
    view, gone = checkout.view, changed.definition
    member = gone.kind in (Kind.METHOD, Kind.FIELD)
    term = terms(gone.name)[-1:]
    namesakes = {path for path, _ in view.definers([gone.name])}
    passed_on = any(gone.name in each.names for each in file.new.parsed.imports)
    if not term or passed_on or file.path in namesakes or (member and namesakes):
        return []
    hops = graph.importers(view, [file.old.path], 2) | {file.path: 0}
    # A common word could be any object's member, or a local variable.
    prefix = r"(\.|->|::)" if term[0].endswith(WHOLE_MARK) else r"\b(self|this)(\.|->)"
    word = re.compile(prefix + re.escape(gone.name) + r"\b") if member else whole_word(gone.name)
    if family(file.language) == "ruby" and term[0].endswith(WHOLE_MARK):
        word = whole_word(gone.name)
    sites = []
    for info, _ in view.search(term):
        path = info.path
        if not can_see(family(info.language), family(file.language)) or path in namesakes:
            continue
        is_global = family(info.language) in _NEEDS_NO_IMPORT and not namesakes
        in_scope = path == file.path or shares_scope(path, file.path) or is_global
        imported = {other for _, other in view.edges_from([path])}
        found_elsewhere = any(other in imported or shares_scope(path, other) for other in namesakes)
        if (in_scope or path in hops) and not found_elsewhere:
            sites += _lines_naming(checkout, path, word, changed, in_scope or member)
    return sorted(sites, key=lambda site: (view.files[site.path].role is Role.TEST, site.path, site.line))


def _lines_naming(
    checkout: Checkout, path: str, word: re.Pattern[str], changed: ChangedDefinition, bare: bool
) -> list[Site]:
    """Unless the `bare` name is in scope, the file must import it, or name its module in front of it."""
    name, imports = changed.definition.name, checkout.view.imports(path)
    modules = "|".join(map(re.escape, changed.path.rpartition(".")[0].split("/")))
    own = [each for each in imports if re.search(rf"\b({modules})\b|^[./]+$", each.module)]
    if not bare and not any({name, "*"} & set(each.names) for each in own):
        word = re.compile(rf"\b({modules})(\.|::){re.escape(name)}\b")
    elif changed.definition.kind not in (Kind.METHOD, Kind.FIELD):
        if any(name in each.names for each in imports if each not in own):
            return []
        word = re.compile(rf"(?<![\w$.]){re.escape(name)}(?![\w$])")
    definitions = checkout.view.definitions(path)
    return [
        Site(path, number, enclosing(definitions, number))
        for number, line in enumerate(checkout.graph.modules.code(path).split("\n"), 1)
        if name in line and word.search(line)
    ]


def uses(checkout: Checkout, change: Diff) -> list[UsedDefinition]:
    """For each changed definition outside the tests. Those with most at stake come first: by impact."""
    files = {file.path: file for file in change.files}
    changed = [
        UsedDefinition(each, _is_breaking(file, each), ())
        for file in change.files
        if is_code(file.language) and file.role is not Role.TEST
        for each in file.definitions
    ]
    changed.sort(key=lambda use: (not use.breaking, -use.changed.lines))
    breaking = [use.changed for use in changed if use.breaking]
    if len(breaking) > _MOST_BREAKING:
        checkout.warn(
            f"Callers were looked up for {_MOST_BREAKING} of {len(breaking)} removed or re-declared definitions."
        )
    others = [
        use.changed
        for use in changed
        if not use.breaking and use.changed.how is not How.ADDED and use.changed.definition.kind in _CALLED
    ]
    if len(others) > _MOST_OTHERS:
        checkout.warn(
            f"Callers were looked up for the {_MOST_OTHERS} most changed of {len(others)} edited definitions."
        )
    wanted = breaking[:_MOST_BREAKING] + others[:_MOST_OTHERS]
    found = {
        each: Found(_dangling(checkout, files[each.path], each)) for each in wanted if each.how is How.REMOVED
    }
    # After a range that ends elsewhere, the checkout may no longer have the file.
    present = [each for each in wanted if each not in found and each.path in checkout.view.files]
    found |= {
        each: callers(checkout.graph, Symbol(each.path, each.definition), _MOST_FILES) for each in present
    }
    for position, use in enumerate(changed):
        sites, unread, _ = found.get(use.changed, Found([]))
        if use.changed.how is not How.REMOVED:
            sites = [site for site in sites if not _is_touched(files.get(site.path), site)]
        changed[position] = use._replace(untouched=sites, unread=unread)
    return sorted(changed, key=_impact, reverse=True)


def _impact(use: UsedDefinition) -> tuple[bool, int, bool, int]:
    sure = sum(site.sure for site in use.untouched)
    return use.breaking and bool(use.untouched), sure, use.changed.definition.exported, use.changed.lines


def use_data(use: UsedDefinition) -> dict[str, Any]:
    changed = use.changed
    return {
        "path": changed.path,
        "line": changed.definition.line,
        "name": changed.definition.qualified,
        "change": str(changed.how),
        "signature": "" if changed.how is How.REMOVED else changed.definition.signature,
        "old_signature": changed.old_signature,
        "breaking": use.breaking,
        "untouched_callers": [
            {"path": site.path, "line": site.line, "sure": site.sure} for site in use.untouched
        ],
    }
