"""Also look at: the few unchanged files that have the most to do with a change, each with its evidence."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.features.review.change import Change
from cadre.features.review.checks.unknown_imports import lacking_imports
from cadre.features.review.finding import ALSO_LOOK_AT, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import How
from cadre.syntax import name_table as table
from cadre.syntax.roles import locale_of
from cadre.syntax.scoping import is_distinctive

_NAME = re.compile(r"[^\W\d]\w{3,60}")
_MOST_SHOWN = 3
_MOST_NAMES = 150
_MOST_HOLDERS = 40
_LEAST_SCORE = 2.8
_MOST_TOKENS = 1_500
_USUAL_SHARE = 0.7
# A file counts as having been left out of this many more commits, so that a short history proves little.
_DOUBT = 2
WEIGHTS = {
    "neighbour": 2.2,
    "changed name": 1.4,
    "written name": 2.0,
    "lacks a name": 2.6,
    "lost its user": 1.0,
    "usually changes": 1.1,
    "rarely changes alone": 1.2,
    "imports": 0.6,
    "same folder": 0.5,
    "size": 0.5,
    "recently changed": 0.2,
}
"""Fitted by benchmarks/fit_review.py to files that were withheld from real commits."""


class Evidence(NamedTuple):
    signal: str
    strength: float
    reason: str = ""
    name: str = ""
    """A name whose first line in the file is the place to look at."""


class Companion(NamedTuple):
    path: str
    changed: str
    together: int
    commits: int
    """All that the changed file had."""


def _edited(change: Change) -> list[FileChange]:
    return [
        file
        for file in change.files
        if not file.only_comments and file.role in (Role.SOURCE, Role.CONFIG, Role.DATA)
    ]


def _changed_together(change: Change) -> list[Companion]:
    history = change.view.history
    return [
        Companion(other, path, together, churn.commits)
        for path, churn in history.churn(
            [file.path for file in _edited(change) if file.status == "changed"]
        ).items()
        for other, together in history.changed_with(path).items()
        if other in change.view.files and other not in change.by_path
    ]


def companions(change: Change) -> list[Companion]:
    """Files that were part of nearly every commit to a changed file, and are not part of this change."""
    usual = (
        each
        for each in change.once(_changed_together)
        if each.together >= _USUAL_SHARE * (each.commits + _DOUBT)
    )
    best = {
        companion.path: companion for companion in sorted(usual, key=lambda companion: companion.together)
    }
    return sorted(best.values(), key=lambda companion: (-companion.together, companion.path))


def _names(line: str) -> list[str]:
    """The names on a line that are specific enough to search for."""
    return [
        name
        for name in _NAME.findall(line[:300])
        if name.isupper() or "".join(terms(name)[-1:]).endswith(WHOLE_MARK)
    ]


def _names_to_search(file: FileChange) -> Iterator[Evidence]:
    """Each with what it means that a file holds it."""
    for changed in file.definitions:
        if changed.how is not How.ADDED:
            name = changed.definition.name
            yield Evidence(
                "changed name", 1, f"`{name}` changed in {shown(file.path)}, and is named here.", name
            )
    known = set(_NAME.findall(file.old.plain))
    for hunk in file.hunks:
        added = [name for number in hunk.added for name in _names(file.new.lines[number - 1])]
        if (
            not hunk.removed
            and len(hunk.added) <= 4
            and (new := [name for name in added if name not in known])
        ):
            for number in (hunk.added.start - 1, hunk.added.stop):
                for name in _names("".join(file.new.lines[max(number - 1, 0) : number]))[:1]:
                    reason = (
                        f"`{new[0]}` was added beside `{name}` in {shown(file.path)}. `{name}` is here too."
                    )
                    yield Evidence("neighbour", 1, reason, name)
        removed = [name for number in hunk.removed for name in _names(file.old.lines[number - 1])]
        for name in dict.fromkeys(removed + added):
            reason = f"The changed lines of {shown(file.path)} name `{name}`, which is here too."
            yield Evidence("written name", 1 if (name in added) != (name in removed) else 0.5, reason, name)


def _by_names(change: Change) -> Iterator[tuple[str, Evidence]]:
    leads = {(lead.signal, lead.name): lead for file in _edited(change) for lead in _names_to_search(file)}
    for lead in sorted(leads.values(), key=lambda lead: lead.signal == "written name")[:_MOST_NAMES]:
        if 0 < len(holders := change.holders(lead.name) - change.by_path.keys()) <= _MOST_HOLDERS:
            yield from ((path, lead._replace(strength=lead.strength / len(holders))) for path in holders)


def _by_new_code(change: Change, file: FileChange) -> Iterator[tuple[str, Evidence]]:
    """The types and functions that added lines ask something new of."""
    code, names, known = change.graph.file(file.path), change.graph.names, set(_NAME.findall(file.old.plain))
    for module, name, line in lacking_imports(change, file):
        yield (
            module,
            Evidence(
                "lacks a name",
                1,
                f"{Location(file.path, line)} imports `{name}`, which this file does not have.",
            ),
        )
    for token in islice(
        (token for line in file.added for token in code.table.on_lines(line, line)), _MOST_TOKENS
    ):
        name, roles = code.table.name(token), code.table.roles[token]
        if roles & (table.MEMBER | table.LABEL) and name not in known and _NAME.fullmatch(name):
            receiver = code.table.receivers[token]
            holder = (
                names.meaning(code, receiver)
                if roles & table.LABEL and receiver >= 0
                else names.value(code, receiver)
            )
            owners = [symbol.path for symbol in holder.symbols[:1]] or holder.modules[:1]
            if is_distinctive(name) and not names.meaning(code, token).symbols:
                reason = (
                    f"{Location(file.path, code.table.line(token))} now uses `{name}`, which is not here."
                )
                yield from (
                    (path, Evidence("lacks a name", 1, reason))
                    for path in owners
                    if path not in change.holders(name)
                )


def _by_use(change: Change, file: FileChange) -> Iterator[tuple[str, Evidence]]:
    """A definition that has lost its last user."""
    dropped = set(_names_on(file.old.lines, file.removed)) - set(_NAME.findall(file.new.plain))
    for path, name in change.view.definers(sorted(dropped)[:_MOST_NAMES]):
        if not {other for other in change.holders(name) if change.role(other) is Role.SOURCE} - {path}:
            yield (
                path,
                Evidence("lost its user", 1, f"{shown(file.path)} was the last to use `{name}`.", name),
            )


def _names_on(lines: Sequence[str], numbers: Sequence[int]) -> Iterator[str]:
    return (name for number in numbers for name in _names(lines[number - 1]))


def _by_history(change: Change) -> Iterator[tuple[str, Evidence]]:
    together = sorted(
        change.once(_changed_together), key=lambda pair: pair.together / (pair.commits + _DOUBT)
    )
    best = {pair.path: pair for pair in together}
    churn = change.view.history.churn(best)
    for path, (_, changed, shared, commits) in best.items():
        reason = f"It changed in {shared} of the {commits} commits to {shown(changed)}."
        yield path, Evidence("usually changes", (shared / (commits + _DOUBT)) ** 2, reason)
        if own := churn.get(path):
            yield path, Evidence("rarely changes alone", (shared / (own.commits + _DOUBT)) ** 2)
            yield path, Evidence("recently changed", math.log1p(own.recent) ** 2)


def evidence_by_file(change: Change) -> dict[str, list[Evidence]]:
    found: dict[str, list[Evidence]] = defaultdict(list)
    edited = [file for file in _edited(change) if file.path in change.view.files]
    by_code = (pair for file in edited for pair in (*_by_new_code(change, file), *_by_use(change, file)))
    for path, piece in chain(_by_names(change), by_code, _by_history(change)):
        if path not in change.by_path:
            found[path].append(piece)
    paths = [file.path for file in edited]
    linked = {
        path for edge in (*change.view.edges_to(paths), *change.view.edges_from(paths)) for path in edge
    }
    folders = {path.rpartition("/")[0] for path in paths}
    for path, pieces in found.items():
        pieces += [
            Evidence("imports", path in linked),
            Evidence("same folder", path.rpartition("/")[0] in folders),
            Evidence("size", (math.log(min(change.view.files[path].lines, 1_000) + 10) / 3) ** 2),
        ]
    return found


def signals_of(evidence: Sequence[Evidence]) -> dict[str, float]:
    """Each further piece of evidence of one kind counts for less."""
    totals = dict.fromkeys(WEIGHTS, 0.0)
    for piece in evidence:
        totals[piece.signal] += piece.strength
    return {signal: math.sqrt(total) for signal, total in totals.items()}


def related_files(change: Change) -> Iterator[Finding]:
    """A test or a doc needs far more evidence than source, as it names much of what it describes."""
    evidence = evidence_by_file(change)
    scores = {
        path: sum(WEIGHTS[signal] * value for signal, value in signals_of(pieces).items())
        * (1 if change.role(path) is Role.SOURCE and not locale_of(path) else 0.6)
        for path, pieces in evidence.items()
    }
    scores |= {usual.path: max(scores[usual.path], _LEAST_SCORE) for usual in companions(change)}
    ranked = (
        path
        for path in sorted(scores, key=lambda path: (-scores[path], path))
        if scores[path] >= _LEAST_SCORE
    )
    for path in islice(filter(change.is_kept_current, ranked), 2 * _MOST_SHOWN):
        best = max(
            (piece for piece in evidence[path] if piece.reason),
            key=lambda piece: WEIGHTS[piece.signal] * piece.strength**0.5,
        )
        spelling = re.compile("_?".join(map(re.escape, best.name.replace("_", ""))), re.IGNORECASE)
        line = next((number for number, text in enumerate(change.lines(path), 1) if spelling.search(text)), 1)
        yield Finding(ALSO_LOOK_AT, best.reason, [Location(path, line)], certain=False)
