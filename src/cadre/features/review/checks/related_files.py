"""Also look at: the few unchanged files that have the most to do with a change, each with its evidence."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.features.review.change import Change
from cadre.features.review.finding import ALSO_LOOK_AT, Finding, Location
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import How
from cadre.syntax.roles import locale_of

_NAME = re.compile(r"[^\W\d]\w{3,60}")
_MOST_SHOWN = 3
_MOST_NAMES = 150
_MOST_HOLDERS = 25
_LEAST_SCORE = 0.45
_USUAL_SHARE = 0.7
# A file counts as having been left out of this many more commits, so that a short history proves little.
_DOUBT = 2
_NEIGHBOUR, _CHANGED_NAME, _WRITTEN_NAME, _HISTORY, _IMPORT = 1.0, 0.8, 0.5, 1.6, 0.25


class Evidence(NamedTuple):
    weight: float
    reason: str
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


def _changed_together(change: Change) -> Iterator[Companion]:
    history = change.view.history
    for path, churn in history.churn(
        [file.path for file in _edited(change) if file.status == "changed"]
    ).items():
        for other, together in history.changed_with(path).items():
            if other in change.view.files and other not in change.by_path:
                yield Companion(other, path, together, churn.commits)


def companions(change: Change) -> list[Companion]:
    """Files that were part of nearly every commit to a changed file, and are not part of this change."""
    usual = (
        each for each in _changed_together(change) if each.together >= _USUAL_SHARE * (each.commits + _DOUBT)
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


def _leads(file: FileChange) -> Iterator[Evidence]:
    """The names to search for, each with what it means that a file holds it."""
    for changed in file.definitions:
        name = changed.definition.name
        if changed.how is How.ADDED:
            yield Evidence(_CHANGED_NAME, f"`{name}` is new in {shown(file.path)}, and is named here.", name)
        else:
            yield Evidence(_CHANGED_NAME, f"`{name}` changed in {shown(file.path)}, and is named here.", name)
    known = set(_NAME.findall(file.old.plain))
    for hunk in file.hunks:
        added = [name for number in hunk.added for name in _names(file.new.lines[number - 1])]
        new = [name for name in added if name not in known]
        if new and not hunk.removed and len(hunk.added) <= 4:
            for number in (hunk.added.start - 1, hunk.added.stop):
                for name in _names("".join(file.new.lines[max(number - 1, 0) : number]))[:1]:
                    yield Evidence(
                        _NEIGHBOUR,
                        f"`{new[0]}` was added beside `{name}` in {shown(file.path)}. `{name}` is here too.",
                        name,
                    )
        removed = [name for number in hunk.removed for name in _names(file.old.lines[number - 1])]
        for name in dict.fromkeys(removed + added):
            weight = _WRITTEN_NAME * (1 if (name in added) != (name in removed) else 0.5)
            yield Evidence(
                weight, f"The changed lines of {shown(file.path)} name `{name}`, which is here too.", name
            )


def _evidence(change: Change) -> dict[str, list[Evidence]]:
    found: dict[str, list[Evidence]] = defaultdict(list)
    leads = sorted((lead for file in _edited(change) for lead in _leads(file)), key=lambda lead: -lead.weight)
    best = {lead.name: lead for lead in reversed(leads)}
    for lead in sorted(best.values(), key=lambda lead: -lead.weight)[:_MOST_NAMES]:
        holders = change.holders(lead.name) - change.by_path.keys()
        for path in holders if len(holders) <= _MOST_HOLDERS else ():
            found[path].append(lead._replace(weight=lead.weight / math.sqrt(len(holders))))
    for other, path, together, commits in _changed_together(change):
        if together > 1 or other in found:
            reason = f"It changed in {together} of the {commits} commits to {shown(path)}."
            found[other].append(Evidence(_HISTORY * together / (commits + _DOUBT), reason))
    edited = [file.path for file in _edited(change)]
    for importer, imported in (*change.view.edges_to(edited), *change.view.edges_from(edited)):
        for path in {importer, imported} & found.keys():
            found[path].append(Evidence(_IMPORT, ""))
    return found


def _score(change: Change, path: str, evidence: list[Evidence]) -> float:
    """Each further piece of evidence counts for less, and a long file holds many names by chance."""
    weights = sorted((piece.weight for piece in evidence), reverse=True)
    total = sum(weight * 0.7**rank for rank, weight in enumerate(weights))
    info = change.view.files[path]
    return total * (1 if info.role is Role.SOURCE and not locale_of(path) else 0.5) / (1 + info.lines / 4_000)


def related_files(change: Change) -> Iterator[Finding]:
    evidence = _evidence(change)
    scores = {path: _score(change, path, pieces) for path, pieces in evidence.items()}
    ranked = (
        path
        for path in sorted(scores, key=lambda path: (-scores[path], path))
        if scores[path] >= _LEAST_SCORE
    )
    kept = (path for path in ranked if change.is_kept_current(path))
    for _, path in zip(range(2 * _MOST_SHOWN), kept, strict=False):
        best = max((piece for piece in evidence[path] if piece.reason), key=lambda piece: piece.weight)
        spelling = re.compile("_?".join(map(re.escape, best.name.replace("_", ""))), re.IGNORECASE)
        line = next((number for number, text in enumerate(change.lines(path), 1) if spelling.search(text)), 1)
        yield Finding(ALSO_LOOK_AT, best.reason, [Location(path, line)], certain=False)
