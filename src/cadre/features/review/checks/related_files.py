"""Also look at: the few unchanged files that have the most to do with a change, each with its evidence."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from posixpath import dirname
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import WHOLE_MARK, terms, whole_word
from cadre.features.review.change import Change
from cadre.features.review.checks.unknown_imports import lacking_imports
from cadre.features.review.finding import ALSO_LOOK_AT, Finding, Location
from cadre.git.diff import Hunk
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangeKind
from cadre.syntax import name_table as table
from cadre.syntax.roles import locale_of
from cadre.syntax.scoping import is_distinctive

_NAME = re.compile(r"[^\W\d]\w{3,60}")
MOST_TO_LOOK_AT = 3
_MOST_NAMES = 150
_MOST_HOLDERS = 40
_LEAST_SCORE = 2.8
_MOST_TOKENS = 1_500
_USUAL_SHARE = 0.7
# Added to the number of commits before a share of them is computed, so that a short history proves little.
_SMOOTHING = 2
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
"""The weight of each signal. benchmarks/fit_review.py fits them to files that were withheld from real commits."""


class Evidence(NamedTuple):
    signal: str
    strength: float
    reason: str = ""
    name: str = ""
    """A name whose first line in the file is the place to look at."""


class Companion(NamedTuple):
    """An unchanged file, `path`, that was in `together` of the `commits` commits to the file `changed`."""

    path: str
    changed: str
    together: int
    commits: int


def _edited_files(change: Change) -> list[FileChange]:
    roles = (Role.SOURCE, Role.CONFIG, Role.DATA)
    return [file for file in change.files if not file.only_comments and file.role in roles]


def _changed_together(change: Change) -> list[Companion]:
    history = change.view.history
    paths = [file.path for file in _edited_files(change) if file.status == "changed"]
    return [
        Companion(other, path, together, churn.commits)
        for path, churn in history.churn(paths).items()
        for other, together in history.changed_with(path).items()
        if other in change.view.files and other not in change.by_path
    ]


def companions(change: Change) -> list[Companion]:
    """Files that were part of nearly every commit to a changed file, and are not part of this change."""
    pairs = sorted(change.once(_changed_together), key=lambda pair: pair.together)
    best = {pair.path: pair for pair in pairs if pair.together >= _USUAL_SHARE * (pair.commits + _SMOOTHING)}
    return sorted(best.values(), key=lambda pair: (-pair.together, pair.path))


def _specific_names(lines: Sequence[str], numbers: Iterable[int]) -> list[str]:
    """The names on these lines that are specific enough to search for: those in capitals or of several words."""
    names = [name for number in numbers for name in _NAME.findall(lines[number - 1][:300])]
    # A module's private constant, such as `_MOST_FILES`, has nothing to do with its namesakes in other modules.
    names = [name for name in names if not (name.startswith("_") and name.isupper())]
    return [name for name in names if name.isupper() or "".join(terms(name)[-1:]).endswith(WHOLE_MARK)]


def _only_edits_imports(change: Change, file: FileChange, hunk: Hunk) -> bool:
    old, new = change.earlier.file(file.old.path), change.graph.file(file.path)
    return all(map(old.in_import, file.old.code_line_numbers(hunk.removed))) and all(
        map(new.in_import, file.new.code_line_numbers(hunk.added))
    )


def _is_a_local_variable(change: Change, file: FileChange, name: str) -> bool:
    """Whether a name is a variable inside a function, and so has nothing to do with its namesakes in other files."""
    code = change.graph.file(file.path)
    is_local = any(row.form == table.Form.LOCAL and row.first >= 0 for row in code.table.declarations(name))
    return is_local and not code.named(name)


def _names_to_search(change: Change, file: FileChange) -> Iterator[Evidence]:
    """For each name that the edit involves, the evidence that another file gains by containing that name."""
    path, old_names = shown(file.path), set(_NAME.findall(file.old.plain))
    names = [changed.definition.name for changed in file.definitions if changed.how is not ChangeKind.ADDED]
    for name in names:
        yield Evidence("changed name", 1, f"`{name}` changed in {path}, and is named here.", name)
    # That two files import the same name says nothing about an edit of one of them.
    for hunk in (hunk for hunk in file.hunks if not _only_edits_imports(change, file, hunk)):
        added = _specific_names(file.new.lines, hunk.added)
        new = [name for name in added if name not in old_names]
        if new and not hunk.removed and len(hunk.added) <= 4:
            adjacent = [n for n in (hunk.added.start - 1, hunk.added.stop) if 1 <= n <= len(file.new.lines)]
            for number in adjacent:
                for name in _specific_names(file.new.lines, [number])[:1]:
                    reason = f"`{new[0]}` was added beside `{name}` in {path}. `{name}` is here too."
                    yield Evidence("neighbour", 1, reason, name)
        removed = _specific_names(file.old.lines, hunk.removed)
        for name in dict.fromkeys(removed + added):
            if _is_a_local_variable(change, file, name):
                continue
            reason = f"The changed lines of {path} name `{name}`, which is here too."
            yield Evidence("written name", 0.5 if name in added and name in removed else 1, reason, name)


def _by_names(change: Change) -> Iterator[tuple[str, Evidence]]:
    """Evidence for the files that contain a name of the edit. The more files contain a name, the less it counts."""
    leads = [lead for file in _edited_files(change) for lead in _names_to_search(change, file)]
    edited_names = {name for file in change.files for name in _specific_names(file.old.lines, file.removed)}
    edited_names.update(changed.definition.name for file in change.files for changed in file.definitions)
    distinct = {(lead.signal, lead.name): lead for lead in leads}.values()
    for lead in sorted(distinct, key=lambda lead: lead.signal == "written name")[:_MOST_NAMES]:
        if 0 < len(holders := change.holders(lead.name) - change.by_path.keys()) <= _MOST_HOLDERS:
            # A new use of an existing definition may concern that definition, but not its other users.
            is_only_used = lead.signal == "written name" and lead.name not in edited_names
            definers = set(change.graph.modules.definers(lead.name)) if is_only_used else set()
            for path in holders & definers if definers else holders:
                yield path, lead._replace(strength=lead.strength / len(holders))


def _by_new_code(change: Change, file: FileChange) -> Iterator[tuple[str, Evidence]]:
    """Evidence for the files that lack a name, a member or a keyword which the added lines expect of them."""
    for module, name, line in lacking_imports(change, file):
        reason = f"{Location(file.path, line)} imports `{name}`, which this file does not have."
        yield module, Evidence("lacks a name", 1, reason)
    code, names = change.graph.file(file.path), change.graph.names
    old_names = set(_NAME.findall(file.old.plain))
    added_tokens = (token for line in file.added for token in code.table.on_lines(line, line))
    for token in islice(added_tokens, _MOST_TOKENS):
        name, roles, receiver = code.table.name(token), code.table.roles[token], code.table.receivers[token]
        if roles & (table.MEMBER | table.LABEL) and name not in old_names and _NAME.fullmatch(name):
            is_keyword = roles & table.LABEL and receiver >= 0
            owner = names.meaning(code, receiver) if is_keyword else names.value(code, receiver)
            paths = [symbol.path for symbol in owner.symbols] or owner.modules
            is_unknown = is_distinctive(name) and not names.meaning(code, token).symbols
            if is_unknown and paths and paths[0] not in change.holders(name):
                place = Location(file.path, code.table.line(token))
                yield paths[0], Evidence("lacks a name", 1, f"{place} now uses `{name}`, which is not here.")


def _by_lost_use(change: Change, file: FileChange) -> Iterator[tuple[str, Evidence]]:
    """The files that may need a look because the edit removed the last use of one of their definitions."""
    dropped = set(_specific_names(file.old.lines, file.removed)) - set(_NAME.findall(file.new.plain))
    for path, name in change.view.definers(sorted(dropped)[:_MOST_NAMES]):
        if not any(change.role(other) is Role.SOURCE for other in change.holders(name) - {path}):
            yield (
                path,
                Evidence("lost its user", 1, f"{shown(file.path)} was the last to use `{name}`.", name),
            )


def _by_history(change: Change) -> Iterator[tuple[str, Evidence]]:
    pairs = sorted(
        change.once(_changed_together), key=lambda pair: pair.together / (pair.commits + _SMOOTHING)
    )
    best = {pair.path: pair for pair in pairs}
    churn_by_path = change.view.history.churn(best)
    for path, changed, together, commits in best.values():
        reason = f"It changed in {together} of the {commits} commits to {shown(changed)}."
        yield path, Evidence("usually changes", (together / (commits + _SMOOTHING)) ** 2, reason)
        if churn := churn_by_path.get(path):
            yield path, Evidence("rarely changes alone", (together / (churn.commits + _SMOOTHING)) ** 2)
            yield path, Evidence("recently changed", math.log1p(churn.recent) ** 2)


def evidence_by_file(change: Change) -> dict[str, list[Evidence]]:
    evidence: dict[str, list[Evidence]] = defaultdict(list)
    edited = [file for file in _edited_files(change) if file.path in change.view.files]
    by_code = (pair for file in edited for pair in (*_by_new_code(change, file), *_by_lost_use(change, file)))
    for path, piece in chain(_by_names(change), by_code, _by_history(change)):
        if path not in change.by_path:
            evidence[path].append(piece)
    paths = [file.path for file in edited]
    linked = set(chain(*change.view.edges_to(paths), *change.view.edges_from(paths)))
    folders = set(map(dirname, paths))
    for path, pieces in evidence.items():
        pieces += [
            Evidence("imports", path in linked),
            Evidence("same folder", dirname(path) in folders),
            Evidence("size", (math.log(min(change.view.files[path].lines, 1_000) + 10) / 3) ** 2),
        ]
    return evidence


def signals_of(evidence: Sequence[Evidence]) -> dict[str, float]:
    """The strength of each signal. The square root makes each further piece of one kind count for less."""
    totals = dict.fromkeys(WEIGHTS, 0.0)
    for piece in evidence:
        totals[piece.signal] += piece.strength
    return {signal: math.sqrt(total) for signal, total in totals.items()}


def _finding(change: Change, path: str, piece: Evidence) -> Finding | None:
    """The finding that gives a piece of evidence. None if the file only has the words of its name, and not the name."""
    line, message = 1, piece.reason
    if piece.name:
        text, letters = change.text(path), map(re.escape, piece.name.replace("_", ""))
        any_spelling = re.compile(rf"(?<!\w)\w{{,40}}?{'[_-]?'.join(letters)}\w*", re.IGNORECASE)
        if not (found := whole_word(piece.name).search(text) or any_spelling.search(text)):
            return None
        line += text.count("\n", 0, found.start())
        message += f" This file writes it as `{one_line(found[0], 80)}`." * (found[0] != piece.name)
    return Finding(ALSO_LOOK_AT, message, [Location(path, line)], certain=False)


def related_files(change: Change) -> Iterator[Finding]:
    evidence, scores = evidence_by_file(change), {}
    for path, pieces in evidence.items():
        score = sum(WEIGHTS[signal] * value for signal, value in signals_of(pieces).items())
        # A test or a doc needs far more evidence than source, as it names much of what it describes.
        scores[path] = score if change.role(path) is Role.SOURCE and not locale_of(path) else score * 0.6
    scores |= {usual.path: max(scores[usual.path], _LEAST_SCORE) for usual in companions(change)}
    ranked = sorted(scores, key=lambda path: (-scores[path], path))
    candidates = (path for path in ranked if scores[path] >= _LEAST_SCORE and change.is_kept_current(path))
    # More are yielded than are shown, as the pipeline drops the files that other findings name.
    for path in islice(candidates, 2 * MOST_TO_LOOK_AT):
        pieces = sorted(evidence[path], key=lambda piece: -WEIGHTS[piece.signal] * piece.strength**0.5)
        yield from islice(
            filter(None, (_finding(change, path, piece) for piece in pieces if piece.reason)), 1
        )
