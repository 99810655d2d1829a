"""Finds the new name of a definition that was only renamed.

A wrong name misleads more than no name does, so a doubtful pair counts as a removal.
"""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial

from cadre.base.model import Definition, Kind
from cadre.base.text.terms import terms, words_of
from cadre.graph.diffs.change import FileChange, Version
from cadre.graph.renames import WORD, renamed_definition, similarity

_COMPARED_LINES, _COMPARED_CHARACTERS = 40, 4_000
_COMPARED_CANDIDATES = 8
_NEARLY_EQUAL, _ALIKE_IN_CODE_AND_NAME = 0.85, 1.2
_WORDS_OF_A_LONG_DEFINITION = 60


def _opening_lines(version: Version, definition: Definition) -> str:
    return "\n".join(version.lines[definition.line - 1 : definition.end][:_COMPARED_LINES])[
        :_COMPARED_CHARACTERS
    ]


def _name_similarity(first: Definition, second: Definition) -> float:
    return SequenceMatcher(None, first.name.lower(), second.name.lower()).ratio()


def _is_in_its_row(file: FileChange, gone: Definition, new: Definition) -> bool:
    """Whether the first line of one definition replaced that of the other."""
    return any(
        (gone.line, new.line) in zip(*hunk, strict=True) for hunk in file.hunks if hunk.is_line_for_line
    )


def _shares_a_word(gone: Definition, new: Definition) -> bool:
    return not set(terms(gone.name)).isdisjoint(terms(new.name))


def _takes_the_place_of(file: FileChange, gone: Definition, new: Definition) -> bool:
    """Whether a definition stands where one of a single line did, which says too little to be recognised elsewhere.

    Among other replaced lines, the two must also share a word of their names or have the same position.
    """
    is_in_its_hunk = any(gone.line in hunk.removed and new.line in hunk.added for hunk in file.hunks)
    is_in_its_row = _is_in_its_row(file, gone, new) and gone.parent == new.parent
    return is_in_its_hunk and (is_in_its_row or _shares_a_word(gone, new))


def _may_succeed(file: FileChange, gone: Definition, new: Definition) -> bool:
    return new.kind is gone.kind and (gone.line < gone.end or _takes_the_place_of(file, gone, new))


def _kinship(file: FileChange, gone: Definition, new: Definition) -> tuple[float, bool, float]:
    """Ranks pairs with equal code, such as an interface's methods: by a shared word, by position, then by spelling."""
    spelling = _name_similarity(gone, new)
    return spelling * _shares_a_word(gone, new), _is_in_its_row(file, gone, new), spelling


def _most_alike(
    version: Version,
    definition: Definition,
    other_version: Version,
    others: Sequence[Definition],
    kinship: Callable[[Definition], tuple[float, bool, float]],
) -> Definition | None:
    """The definition of the other version whose code is most like this one's, apart from their names."""
    nearest = sorted(others, key=lambda other: abs(other.line - definition.line))[:_COMPARED_CANDIDATES]
    nearest.sort(key=kinship, reverse=True)
    codes = {other: (other.name, _opening_lines(other_version, other)) for other in nearest}
    return renamed_definition(definition.name, _opening_lines(version, definition), codes)


def _likeness(file: FileChange, gone: Definition, new: Definition) -> float:
    new_code = _opening_lines(file.new, new).replace(new.name, gone.name)
    return similarity(_opening_lines(file.old, gone), new_code)


def is_surely_a_rename(file: FileChange, gone: Definition, new: Definition) -> bool:
    """Whether a definition and its successor have nearly the same code, or nearly the same name."""
    # The code of a field such as `Mailer mail.Mailer` is little more than its name, twice.
    names_its_type = gone.line == gone.end and _opening_lines(file.old, gone).count(gone.name) > 1
    likeness = 0 if names_its_type and gone.kind is Kind.FIELD else _likeness(file, gone, new)
    is_alike = max(likeness, _name_similarity(gone, new)) >= _NEARLY_EQUAL
    return is_alike and not _is_split(file, gone, new)


def _is_split(file: FileChange, gone: Definition, new: Definition) -> bool:
    """Whether a field gave way to two with longer names, as `name` does to `first_name` and `last_name`."""
    words = set(words_of(gone.name))
    if gone.line < gone.end or not words < set(words_of(new.name)):
        return False
    beside = (line for line in (new.line - 1, new.line + 1) if line in file.added)
    return any(
        words < set(words_of(file.new.lines[line - 1].split()[0]))
        for line in beside
        if file.new.lines[line - 1].strip()
    )


def _is_convincing(file: FileChange, gone: Definition, new: Definition) -> bool:
    """Whether two definitions have more in common than the boilerplate that any two short ones share."""
    return (
        is_surely_a_rename(file, gone, new)
        or _likeness(file, gone, new) + _name_similarity(gone, new) >= _ALIKE_IN_CODE_AND_NAME
        or len(WORD.findall(_opening_lines(file.old, gone))) >= _WORDS_OF_A_LONG_DEFINITION
    )


def successor_of(
    file: FileChange, gone: Definition, lost: Sequence[Definition], gained: Sequence[Definition]
) -> Definition | None:
    """The definition that `gone` was renamed to, if any. `lost` and `gained` have names that only one version has."""
    heirs = [new for new in gained if _may_succeed(file, gone, new)]
    new = _most_alike(file.old, gone, file.new, heirs, partial(_kinship, file, gone))
    if not (new and _is_convincing(file, gone, new)):
        return None
    # Of several removed definitions that resemble the new one, only one was renamed to it.
    rivals = [old for old in lost if old.name != gone.name and _may_succeed(file, old, new)]
    renamed = _most_alike(file.new, new, file.old, [gone, *rivals], partial(_kinship, file, new=new))
    return new if renamed in (gone, None) else None
