"""Weighs the evidence that a file needs an edit which was made in several other files.

An equal line proves little by itself, and no single sign settles it. The strongest sign is that the file is as much
like the edited files as they are like each other.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from posixpath import dirname

from cadre.base.text.terms import terms
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import MARKUP, WORD, is_substantial, normalized
from cadre.features.review.finding import Location
from cadre.features.review.repeated_edit import RepeatedEdit, applies_at, other_changed_lines, similarity

WEIGHTS = {
    "like in its words": 1.5,
    "like in its path": 1.4,
    "like around the line": 1.5,
    "same folder": 0.6,
    "missed edits": 1.6,
    "lacks their other old lines": -0.4,
    "other work in their files": -0.2,
    "lacks the new subject": -1.9,
    "keeps a rare old word": 1.0,
    "old word removed elsewhere": 0.2,
    "edit applies": 0.7,
    "words of the line": 0.5,
    "markup": -0.7,
    "small edit": -0.6,
    "only adds": -0.3,
}
"""The weight of each signal. benchmarks/fit_same_edits.py fits them to withheld files and to finished commits."""
CERTAIN_SCORE = 2.0
"""From this score on, the finding is certain. About five in six withheld files are then named."""

_MOST_FILES_COMPARED = 8
_LINES_AROUND = 5
_FEW_HOLDERS, _SHORTEST_RARE_WORD = 2, 4


def _words(lines: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join(lines)))


def _likeness(traits: Mapping[str, set[str]], path: str) -> float:
    """How much more a file has in common with its closest edited file than the edited files have with each other."""

    def overlap(first: str, second: str) -> float:
        return len(traits[first] & traits[second]) / max(len(traits[first] | traits[second]), 1)

    edited = [other for other in traits if other != path]
    among_them = [overlap(*pair) for pair in combinations(edited, 2)]
    return max(overlap(path, other) for other in edited) - sum(among_them) / len(among_them)


def _words_around(lines: list[str], line: str) -> set[str]:
    row = lines.index(line)
    return _words([*lines[max(row - _LINES_AROUND, 0) : row], *lines[row + 1 : row + 1 + _LINES_AROUND]])


def _lines_all_lost(change: Change, paths: list[str]) -> set[str]:
    """The lines that the change took out of every one of these files."""
    lost = Counter[str]()
    for file in map(change.by_path.__getitem__, paths):
        removed = {normalized(file.old.lines[number - 1]) for number in file.removed}
        lost.update(filter(is_substantial, removed - set(map(normalized, file.new.lines))))
    return {line for line, files in lost.items() if files == len(paths)}


def _words_lost(change: Change) -> dict[str, set[str]]:
    """For each changed file, the words of its removed lines that its added lines lack."""
    return {
        file.path: _words(file.old.lines[number - 1] for number in file.removed)
        - _words(file.new.lines[number - 1] for number in file.added)
        for file in change.files
    }


def signals_of(change: Change, edit: RepeatedEdit, place: Location, missed_edits: int) -> dict[str, float]:
    """`missed_edits` is the number of repeated edits whose old line the place's file still has."""
    path, edited = place.path, sorted(edit.paths)[:_MOST_FILES_COMPARED]
    lines = {other: list(map(normalized, change.by_path[other].old.lines)) for other in edited}
    lines[path] = list(map(normalized, change.lines(path)))
    words = {other: _words(text) for other, text in lines.items()}
    subjects = {other: set(terms(" ".join([other, *words[other]]))) for other in lines}
    new_subjects = set(terms(edit.new)).difference(terms(edit.old), subjects[path])
    around = {other: _words_around(text, edit.old) for other, text in lines.items()}
    dropped, lost_words = edit.dropped_words, change.once(_words_lost)
    rare = (word for word in dropped if len(word) >= _SHORTEST_RARE_WORD)
    other_work = max(other_changed_lines(change.by_path[other], edit) for other in edited)
    return {
        "like in its words": _likeness(words, path),
        "like in its path": _likeness({other: set(terms(other)) for other in lines}, path),
        "like around the line": _likeness(around, path),
        "same folder": dirname(path) in map(dirname, edit.paths),
        "missed edits": math.log1p(missed_edits),
        "lacks their other old lines": math.log1p(
            len(_lines_all_lost(change, edited).difference(lines[path]))
        ),
        "other work in their files": math.log1p(other_work),
        "lacks the new subject": math.log1p(
            len(new_subjects.intersection(*map(subjects.__getitem__, edited)))
        ),
        "keeps a rare old word": any(len(change.holders(word)) <= _FEW_HOLDERS for word in rare),
        "old word removed elsewhere": any(
            dropped & lost_words[other] for other in lost_words.keys() - edit.paths
        ),
        "edit applies": applies_at(change, edit, place),
        "words of the line": math.log1p(len(WORD.findall(edit.old))),
        "markup": bool(MARKUP.match(edit.old)),
        "small edit": similarity(edit.old, edit.new),
        "only adds": _words([edit.old]) < _words([edit.new]),
    }


def score_of(signals: Mapping[str, float]) -> float:
    return sum(WEIGHTS[signal] * value for signal, value in signals.items())
