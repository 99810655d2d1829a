"""One edit that was made on several equal lines, and the evidence that another equal line needs it too.

An equal line proves little by itself. Mostly the edit follows from other work in its own files, and the other line is
right as it is. So the evidence is about why the edit was made.
"""

import re
from collections import Counter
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
    declares_a_function,
    is_substantial,
    normalized,
)
from cadre.features.review.finding import Location
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.symbols import Symbol

SIMILAR = 0.5
_VALUE = re.compile(r"""-?\b\d[\d._]*|"[^"{]*"|'[^'{]*'|\b(?i:true|false)\b""")
_VERSION = re.compile(r"\d\.\d")
_MANIFESTS = ("go.mod", "package.json", "Cargo.toml", "pyproject.toml", "composer.json", "manifest.json")
_COMPARED_CHARACTERS = 400
_MANY_USERS = 8
_FEW_WORDS = 3
_FILES_FOR_EACH_EDITED = 6
_FEW_OTHER_LINES, _HARDLY_ANY_OTHER_LINES = 10, 2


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


def has_more_old_lines(change: Change, edit: RepeatedEdit, path: str) -> bool:
    """Whether a file also has other code that the change took out of several of the edited files."""
    taken_out = Counter[str]()
    for file in map(change.by_path.__getitem__, edit.paths):
        numbers = file.old.code_line_numbers(file.removed)
        removed = {normalized(file.old.lines[number - 1]) for number in numbers}
        taken_out.update(removed - set(map(normalized, file.new.lines)) - {edit.old})
    return (
        change.role(path) in map(change.role, edit.paths)
        and path not in change.by_path
        and any(
            taken_out[normalized(line)] > 1
            and is_substantial(line.strip())
            and not change.graph.file(path).in_import(number)
            for number, line in enumerate(change.lines(path), 1)
        )
    )


def _redeclared_names(change: Change) -> set[str]:
    """The names of the types and functions that the change removed, or gave another signature."""
    return {
        changed.definition.name
        for file in change.files
        for changed in file.definitions
        if changed.how in (ChangeKind.REMOVED, ChangeKind.SIGNATURE)
        and changed.definition.kind in (*TYPE_KINDS, *CALLABLE_KINDS)
    }


def _package_of(change: Change, path: str) -> str:
    """The nearest folder above a file that has a manifest."""
    folder = dirname(path)
    while folder and not any(f"{folder}/{name}" in change.view.files for name in _MANIFESTS):
        folder = dirname(folder)
    return folder


def _is_in_another_package(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the edit stayed within one package, and the line is in another one and is no import."""
    packages = {_package_of(change, path) for path in edit.paths}
    is_an_import = change.graph.file(place.path).in_import(place.line)
    return len(packages) == 1 and _package_of(change, place.path) not in packages and not is_an_import


def uses_what_was_redeclared(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line names a type or function that the change removed or gave another signature.

    That does not count if an unchanged file of the line's own package defines the same name.
    """
    package = _package_of(change, place.path)
    names = change.once(_redeclared_names).intersection(WORD.findall(edit.old))
    unchanged = (set(change.graph.modules.definers(name)) - change.by_path.keys() for name in names)
    return any(all(_package_of(change, path) != package for path in paths) for paths in unchanged)


def is_a_sibling_method(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line declares a method whose signature was changed in its base class or in sibling classes."""

    def types_of(location: Location) -> set[Symbol]:
        method = change.graph.at(*location)
        owner = change.graph.hierarchy.owner(method) if method.definition.line == location.line else None
        is_overridable = method.definition.kind is Kind.METHOD and change.graph.called_as(method) == method
        return set(change.graph.names.ancestors(owner)) if owner and is_overridable else set()

    return any(types_of(place) & types_of(other) for other in edit.places)


def _other_changed_lines(file: FileChange, edit: RepeatedEdit) -> int:
    """How many lines of a file changed for another reason, as they have none of the words that the edit swaps."""
    swapped = set(WORD.findall(edit.old)) ^ set(WORD.findall(edit.new))
    sides = ((file.old, file.removed), (file.new, file.added))
    lines = (normalized(side.lines[number - 1]) for side, numbers in sides for number in numbers)
    words_by_line = (WORD.findall(line) for line in lines if line not in (edit.old, edit.new))
    return sum(bool(words) and swapped.isdisjoint(words) for words in words_by_line)


def _is_line_for_line(change: Change, edit: RepeatedEdit) -> bool:
    hunks = (hunk for path, line in edit.places for hunk in change.by_path[path].hunks if line in hunk.added)
    return all(hunk.is_line_for_line for hunk in hunks)


def _fewest_other_lines(change: Change, edit: RepeatedEdit) -> int:
    return min(_other_changed_lines(change.by_path[path], edit) for path in edit.paths)


def _stands_alone(change: Change, edit: RepeatedEdit) -> bool:
    """Whether the edit was made for its own sake, as in a search and replace: some file changed in little else."""
    other_lines = _fewest_other_lines(change, edit)
    if _is_line_for_line(change, edit):
        return other_lines <= _FEW_OTHER_LINES
    return edit.is_widespread and other_lines <= _HARDLY_ANY_OTHER_LINES


def _shares_a_neighbour(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line above or below a place is the same as that beside an edited line."""

    def neighbours(path: str, line: int) -> set[tuple[int, str]]:
        lines = {step: normalized(change.line(Location(path, line + step))) for step in (-1, 1)}
        return {(step, text) for step, text in lines.items() if text}

    return any(neighbours(*place) & neighbours(*other) for other in edit.places)


def _may_be_chance(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the line may be equal only by chance, because it says little and stands in other surroundings."""
    file, is_beside_them = change.graph.file(place.path), dirname(place.path) in map(dirname, edit.paths)
    if any(own.line == place.line and own.kind in TYPE_KINDS for own in file.definitions):
        return not is_beside_them  # Each package may have its own type of that name.
    says_little = len(WORD.findall(edit.old)) <= _FEW_WORDS and "(" not in edit.old
    is_plain_markup = MARKUP.match(edit.old) and not any(map(is_compound, WORD.findall(edit.old)))
    if file.in_import(place.line) or not (says_little or is_plain_markup):
        return False
    return not (_shares_a_neighbour(change, edit, place) or (is_beside_them and not is_plain_markup))


def _is_a_choice(change: Change, edit: RepeatedEdit) -> bool:
    """Whether the edit drops a name of the project that many files go on using, so that either line may be right."""
    return any(
        change.graph.modules.definers(name) and len(change.holders(name)) > _MANY_USERS
        for name in filter(
            is_compound, edit.dropped_words.intersection(WORD.findall(_VALUE.sub(" ", edit.old)))
        )
    )


def _imports_something_else(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the edited files now import another thing, while this file still has a use for the old one."""
    file = change.graph.file(place.path)
    imported = (binding.name for word in edit.dropped_words for binding in file.bindings.get(word, ()))
    return file.in_import(place.line) and not edit.dropped_words.isdisjoint(imported)


def _may_be_optional(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    """Whether the edit only adds to a line, in a few places that have their own reasons for that.

    The old line still works then, unlike one that has a wrong value or an outdated name.
    """
    only_adds = Counter(WORD.findall(edit.old)) < Counter(WORD.findall(edit.new))
    if not only_adds or change.graph.file(place.path).in_import(place.line):
        return False
    if declares_a_function(change, place) and edit.old.partition("(")[2] != edit.new.partition("(")[2]:
        return False  # Functions with one signature mostly have the same callers, which now pass more.
    is_a_sideline = len(change.files) > _FILES_FOR_EACH_EDITED * len(edit.paths)
    return is_a_sideline or (
        not edit.is_widespread and _fewest_other_lines(change, edit) > _HARDLY_ANY_OTHER_LINES
    )


def _is_particular_to_its_file(edit: RepeatedEdit, place: Location) -> bool:
    """Whether an edit that was made in only one file says little about the line that is left.

    A changed value concerns an equal line anywhere. Other small edits concern only the equal lines of their own file.
    """
    old, new = edit.old, edit.new
    if place.path not in edit.paths:
        return _VALUE.sub("", old) != _VALUE.sub("", new)
    return similarity(old, new) < SIMILAR or bool(MARKUP.match(old)) or old.startswith("assert")


def is_surely_missed(change: Change, edit: RepeatedEdit, left: Sequence[Location], has_more: bool) -> bool:
    """Whether the lines that are left need the edit too.

    `has_more` says that their file also has other code which the change took out of the edited files.
    """
    place = left[0]
    # A line that stays in several files was more likely left on purpose than forgotten in each.
    if any(other.path != place.path for other in left):
        return False
    # Each package has its own version, and its own tool to update those that it depends on.
    if (basename(place.path) in _MANIFESTS or change.role(place.path) is Role.DATA) and _VERSION.search(
        edit.old
    ):
        return False
    if len(edit.paths) == 1:
        is_doubtful = _is_particular_to_its_file(edit, place) or _may_be_chance(change, edit, place)
        # Where one name of the project gave way to another, the line that is left is likely to need the first.
        is_a_swap = any(map(change.graph.modules.definers, edit.dropped_words))
        return _stands_alone(change, edit) and not (is_doubtful or is_a_swap)
    if uses_what_was_redeclared(change, edit, place) or is_a_sibling_method(change, edit, place):
        return True
    if _is_in_another_package(change, edit, place) or _may_be_optional(change, edit, place):
        return False
    if not edit.is_widespread and _imports_something_else(change, edit, place):
        return False
    # A test may merely repeat a line of the source, for a purpose of its own.
    has_peers = change.role(place.path) in map(change.role, edit.paths)
    if not (has_peers or change.graph.file(place.path).in_import(place.line)):
        return False
    changes_words = WORD.findall(edit.old) != WORD.findall(edit.new)  # A formatter changes no word.
    if (
        has_more
        and changes_words
        and _is_line_for_line(change, edit)
        and _shares_a_neighbour(change, edit, place)
    ):
        return True
    if edit.is_widespread or has_more:
        return _stands_alone(change, edit)
    is_doubtful = _is_a_choice(change, edit) or _may_be_chance(change, edit, place)
    return _stands_alone(change, edit) and not is_doubtful
