"""One edit that was made on several equal lines, and whether it could be made on another equal line too."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from posixpath import basename, dirname
from typing import NamedTuple

from cadre.base.model import Kind, Role
from cadre.features.review.change import Change, is_compound
from cadre.features.review.equal_lines import (
    MARKUP,
    TOKEN,
    WORD,
    edit_fits,
    normalized,
)
from cadre.features.review.finding import Location
from cadre.features.review.packages import MANIFESTS, package_of
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.symbols import Symbol

SIMILAR = 0.5
_VALUE = re.compile(r"""-?\b\d[\d._]*|"[^"{]*"|'[^'{]*'|\b(?i:true|false)\b""")
_VERSION = re.compile(r"\d\.\d")
_COMPARED_CHARACTERS = 400
_MANY_FILES = 4
_MANY_PLACES = 3
_FEW_WORDS = 3
_OPERATORS = ("||", "&&", "+", "=", "?", " or", " and")
_FEW_OTHER_LINES = 10


def similarity(old: str, new: str) -> float:
    old_tokens, new_tokens = (TOKEN.findall(line[:_COMPARED_CHARACTERS]) for line in (old, new))
    return SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).ratio()


class RepeatedEdit(NamedTuple):
    old: str
    new: str
    """The line before and after the edit, normalized."""
    places: Sequence[Location]

    @property
    def paths(self) -> set[str]:
        return {place.path for place in self.places}

    @property
    def is_widespread(self) -> bool:
        return len(self.paths) > 2

    @property
    def dropped_words(self) -> set[str]:
        return set(WORD.findall(self.old)) - set(WORD.findall(self.new))


def _redeclared_names(change: Change) -> set[str]:
    """The names of the types and functions that the change removed, or gave another signature."""
    return {
        changed.definition.name
        for file in change.files
        for changed in file.definitions
        if changed.how in (ChangeKind.REMOVED, ChangeKind.SIGNATURE)
        and changed.definition.kind in (*TYPE_KINDS, *CALLABLE_KINDS)
    }


def _uses_what_was_redeclared(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line names a type or function that the change removed or gave another signature.

    That does not count if an unchanged file of the line's own package defines the same name.
    """
    package = package_of(change, place.path)
    names = change.once(_redeclared_names).intersection(WORD.findall(edit.old))
    unchanged = (set(change.graph.modules.definers(name)) - change.by_path.keys() for name in names)
    return any(all(package_of(change, path) != package for path in paths) for paths in unchanged)


def is_a_sibling_method(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line declares a method whose signature was changed in its base class or in sibling classes."""

    def types_of(location: Location) -> set[Symbol]:
        method = change.graph.at(*location)
        owner = change.graph.hierarchy.owner(method) if method.definition.line == location.line else None
        is_overridable = method.definition.kind is Kind.METHOD and change.graph.called_as(method) == method
        return set(change.graph.names.ancestors(owner)) if owner and is_overridable else set()

    return any(types_of(place) & types_of(other) for other in edit.places)


def other_changed_lines(file: FileChange, edit: RepeatedEdit) -> int:
    """How many lines of a file changed for another reason, as they have none of the words that the edit swaps."""
    swapped = set(WORD.findall(edit.old)) ^ set(WORD.findall(edit.new))
    sides = ((file.old, file.removed), (file.new, file.added))
    lines = (normalized(side.lines[number - 1]) for side, numbers in sides for number in numbers)
    words_by_line = (WORD.findall(line) for line in lines if line not in (edit.old, edit.new))
    return sum(bool(words) and swapped.isdisjoint(words) for words in words_by_line)


def _stands_alone(change: Change, edit: RepeatedEdit) -> bool:
    """Whether an edit in one file was made for its own sake, as in a search and replace."""
    file = change.by_path[edit.places[0].path]
    hunks = (hunk for _, line in edit.places for hunk in file.hunks if line in hunk.added)
    return (
        all(hunk.is_line_for_line for hunk in hunks) and other_changed_lines(file, edit) <= _FEW_OTHER_LINES
    )


def _shares_a_neighbour(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line above or below a place is the same as that beside an edited line."""

    def neighbours(path: str, line: int) -> set[tuple[int, str]]:
        lines = {step: normalized(change.line(Location(path, line + step))) for step in (-1, 1)}
        return {(step, text) for step, text in lines.items() if text}

    return any(neighbours(*place) & neighbours(*other) for other in edit.places)


def may_be_chance(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line may be equal only by chance, because it says little and stands in other surroundings."""
    file, is_beside_them = change.graph.file(place.path), dirname(place.path) in map(dirname, edit.paths)
    if any(own.line == place.line and own.kind in TYPE_KINDS for own in file.definitions):
        return not is_beside_them  # Each package may have its own type of that name.
    says_little = len(WORD.findall(edit.old)) <= _FEW_WORDS and "(" not in edit.old
    is_plain_markup = MARKUP.match(edit.old) and not any(map(is_compound, WORD.findall(edit.old)))
    if file.in_import(place.line) or not (says_little or is_plain_markup):
        return False
    return not (_shares_a_neighbour(change, edit, place) or (is_beside_them and not is_plain_markup))


def _is_particular_to_its_file(edit: RepeatedEdit, place: Location) -> bool:
    """Whether an edit that was made in only one file says little about the line that is left.

    A changed value concerns an equal line anywhere. Other small edits concern only the equal lines of their own file.
    """
    old, new = edit.old, edit.new
    if place.path not in edit.paths:
        return _VALUE.sub("", old) != _VALUE.sub("", new)
    is_rewritten = similarity(old, new) < SIMILAR and len(edit.places) < _MANY_PLACES
    # Each assertion expects its own result, and each method takes the kind of lock that it needs.
    return (
        is_rewritten or bool(MARKUP.match(old)) or old.startswith("assert") or old.lower().endswith("lock()")
    )


def is_missed_beside_one_file(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether a line surely needs an edit that was made in only one file."""
    is_doubtful = _is_particular_to_its_file(edit, place) or may_be_chance(change, edit, place)
    # Where one name of the project gave way to another, the line that is left is likely to need the first.
    is_a_swap = any(map(change.graph.modules.definers, edit.dropped_words))
    return _stands_alone(change, edit) and not (is_doubtful or is_a_swap)


def is_a_version_of_its_own(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Each package has its own version, and its own tool to update those that it depends on."""
    is_a_manifest = basename(place.path) in MANIFESTS or change.role(place.path) is Role.DATA
    return is_a_manifest and bool(_VERSION.search(edit.old))


def _open_brackets(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def _spans_more_lines(old: str, new: str) -> bool:
    """Whether the line is only a part of a larger edit, or was merely wrapped in another way."""
    is_unwrapped = "{" in old and "{" not in new and new.rstrip(",") in old
    goes_on_below = old.endswith(_OPERATORS) != new.endswith(_OPERATORS)
    return new.endswith(old) or is_unwrapped or goes_on_below or _open_brackets(old) != _open_brackets(new)


def applies_at(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the edit of this one line could be made at the place just as it was made elsewhere."""
    if is_a_sibling_method(change, edit, place):
        return True
    # Only edits in files of the same role count, as a test may merely repeat a line of the source.
    has_peers = sum(change.role(other.path) is change.role(place.path) for other in edit.places) > 1
    is_an_import = change.graph.file(place.path).in_import(place.line)
    if not (edit.is_widespread or has_peers or is_an_import) or _spans_more_lines(edit.old, edit.new):
        return False
    # An edit that suited many files, or follows from a new signature, does not depend on the variables of one file.
    is_general = len(edit.paths) >= _MANY_FILES or (
        len(edit.paths) > 1 and _uses_what_was_redeclared(change, edit, place)
    )
    return (is_general and not is_an_import) or edit_fits(change, edit.old, edit.new, edit.places[0], place)
