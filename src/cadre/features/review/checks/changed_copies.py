"""Half applied: a small fix was made in one of two copies of a block."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import terms
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import (
    MARKUP,
    WORD,
    edit_fits,
    is_substantial,
    lines_equal_to,
    normalized,
)
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.git.diff import Hunk
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangeKind
from cadre.syntax.languages import is_code
from cadre.syntax.nesting import enclosing
from cadre.syntax.roles import locale_of

_LEAST_BLOCK_LINES, _LEAST_BLOCK_CHARACTERS = 6, 200
_LEAST_BODY_LINES, _LEAST_BODY_CHARACTERS = 3, 60
_MOST_COPIES = 2
_MOST_FILES_OF_A_FIX = 5
_LEAST_SHARE_OF_A_TWIN = 0.4
_LARGEST_FIX, _LARGEST_CHANGE_OF_FILE = 4, 12
_LEFT_TO_A_FORMATTER = lazy_pattern(r"""[\s,;"']""")
_RELEASED_COPY = lazy_pattern(r"[.-]v?\d+(\.\d+)*\.js$")
_VERSION_FOLDER = lazy_pattern(r"(?<=/)[vV]\d\w*/")
_GUARD = lazy_pattern(r"\s*(if|unless|guard|assert|return|raise|throw)\b")


class _Rows(NamedTuple):
    """The lines of a file that are not blank, normalized. A row is an index into both lists."""

    numbers: list[int]
    texts: list[str]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "_Rows":
        numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
        return cls(numbers, [normalized(lines[number - 1]) for number in numbers])


def _edited_rows(old: _Rows, hunk: Hunk) -> range:
    """The rows that a hunk replaced. For an insertion, the rows on both sides of it."""
    if hunk.removed:
        first = bisect_left(old.numbers, hunk.removed.start)
        return range(first, bisect_left(old.numbers, hunk.removed.stop))
    below = bisect_left(old.numbers, hunk.removed.start + 1)
    return range(max(below - 1, 0), min(below + 1, len(old.texts)))


def _shared_rows(old: Sequence[str], edited: range, other: Sequence[str], shift: int) -> range:
    """The rows around the edit that `other` has too, `shift` rows further down. Empty if an edited row differs."""
    first, end = edited.start, edited.stop
    if first + shift < 0 or other[first + shift : end + shift] != old[first:end]:
        return range(0)
    while first and first + shift and old[first - 1] == other[first + shift - 1]:
        first -= 1
    while end < len(old) and end + shift < len(other) and old[end] == other[end + shift]:
        end += 1
    return range(first, end)


def _is_a_block(file: FileChange, old: _Rows, shared: range) -> bool:
    """Whether the shared rows are too many to be equal by chance, or are the whole body of a function."""
    texts = [old.texts[row] for row in shared if is_substantial(old.texts[row])]
    size, first, last = sum(map(len, texts)), old.numbers[shared[0]], old.numbers[shared[-1]]
    functions = [function for function in file.old.parsed.definitions if function.kind in CALLABLE_KINDS]
    if any(first <= function.line + 1 < function.end <= last for function in functions):
        return len(texts) >= _LEAST_BODY_LINES and size >= _LEAST_BODY_CHARACTERS
    return len(texts) >= _LEAST_BLOCK_LINES and size >= _LEAST_BLOCK_CHARACTERS


def _share_of_function(file: FileChange, old: _Rows, shared: range, edited: range) -> float:
    """How much of the innermost function around an edit the shared rows make up."""
    functions = [function for function in file.old.parsed.definitions if function.kind in CALLABLE_KINDS]
    function = enclosing(functions, old.numbers[edited.start])
    first, last = (function.line, function.end) if function else (1, len(file.old.lines))
    rows = [
        row
        for row, number in enumerate(old.numbers)
        if first <= number <= last and is_substantial(old.texts[row])
    ]
    return sum(row in shared for row in rows) / max(len(rows), 1)


def _copies(change: Change, file: FileChange, hunk: Hunk, old: _Rows) -> Iterator[tuple[Location, float]]:
    """The places in unchanged source that have the hunk's old lines, each with how much of the function it copies."""
    if not (edited := _edited_rows(old, hunk)):
        return
    # The search goes by the longest edited row, or by a neighbour where the edited rows say too little.
    widened = range(max(edited.start - 1, 0), min(edited.stop + 1, len(old.texts)))
    rows = edited if any(is_substantial(old.texts[row]) for row in edited) else widened
    searched = max(rows, key=lambda row: len(old.texts[row]))
    if not is_substantial(old.texts[searched]):
        return
    for path, line in lines_equal_to(change, old.texts[searched]):
        other = _Rows.of(change.lines(path))
        shift = other.numbers.index(line) - searched
        shared = _shared_rows(old.texts, edited, other.texts, shift)
        is_live = change.role(path) is Role.SOURCE and not _RELEASED_COPY.search(path)
        if (
            shared
            and is_live
            and not change.is_in_a_test(Location(path, line))
            and _is_a_block(file, old, shared)
        ):
            start = other.numbers[edited.start + shift]
            is_the_edit_itself = path == file.path and hunk.added.start - 1 <= start <= hunk.added.stop
            is_untouched = change.added_lines(path).isdisjoint(other.numbers[row + shift] for row in shared)
            if is_untouched and not is_the_edit_itself:
                yield Location(path, start), _share_of_function(file, old, shared, edited)


def _is_a_fix(change: Change, file: FileChange, hunk: Hunk) -> bool:
    """Whether a hunk is a small edit of the body of a function that is otherwise unchanged.

    Copies of declarations, parameter lists, markup and shell scripts mostly differ on purpose, as do reworked copies.
    """
    code, line = change.graph.file(file.path), hunk.added.start
    functions = [definition for definition in code.around(line) if definition.kind in CALLABLE_KINDS]
    has_code = any(WORD.search(change.code_lines(file.path)[number - 1]) for number in hunk.added)
    if code.family == "shell" or not functions or not has_code:
        return False
    outermost = functions[-1]
    signature = change.graph.statement(file.path, outermost.line)
    last_of_signature = outermost.line + signature.partition("=>")[0].count("\n")
    if line <= last_of_signature or MARKUP.match(file.new.lines[line - 1]):
        return False
    in_function = [other for other in file.hunks if outermost.start <= other.added.start <= outermost.end]
    return sum(max(len(other.added), len(other.removed)) for other in in_function) <= _LARGEST_FIX


def _extends_one_copy(change: Change, file: FileChange, old: str, new: str) -> bool:
    """Whether an edit reads as a new feature of this copy, and not as the fix of a fault that both have."""
    new_words = set(WORD.findall(new))
    new_names = {
        changed.definition.name.rstrip("?!")
        for other in change.files
        for changed in other.definitions
        if changed.how is ChangeKind.ADDED
    }
    has_unseen_words = not new_words <= set(WORD.findall(file.old.plain))
    is_plain_insertion = not old and not _GUARD.match(new) and has_unseen_words
    return is_plain_insertion or not new_names.isdisjoint(new_words)


def _suits_the_copy(change: Change, old: str, new: str, edited: Location, copy: Location) -> bool:
    """Whether the edit drops a word that names the other copy, or adds one that names its own.

    The fix of a slip in copying does that.
    """

    def own_terms(place: Location) -> set[str]:
        around = change.graph.file(place.path).around(place.line)
        return set(terms(" ".join([place.path, *(definition.signature for definition in around)])))

    if ".." in old and ".." not in new and dirname(copy.path) != dirname(edited.path):
        return True  # A relative path depends on its file's folder.
    dropped, gained = set(terms(old)) - set(terms(new)), set(terms(new)) - set(terms(old))
    of_copy, of_edited = own_terms(copy), own_terms(edited)
    return bool(dropped & (of_copy - of_edited) or (dropped and gained & (of_edited - of_copy)))


def _is_another_version(edited: str, copy: str) -> bool:
    """Whether two paths differ only in a folder such as `v1` and `v2`. Each version keeps its own behaviour."""
    return edited != copy and _VERSION_FOLDER.sub("", edited) == _VERSION_FOLDER.sub("", copy)


def _findings_in(change: Change, file: FileChange) -> Iterator[Finding]:
    rows, reported = _Rows.of(file.old.lines), set[str]()
    for hunk in file.hunks:
        old = " ".join(file.old.lines[number - 1] for number in hunk.removed)
        new = " ".join(file.new.lines[number - 1] for number in hunk.added)
        is_rewrapped = WORD.findall(old) == WORD.findall(new) and len(hunk.added) != len(hunk.removed)
        is_formatted = is_rewrapped or _LEFT_TO_A_FORMATTER.sub("", old) == _LEFT_TO_A_FORMATTER.sub("", new)
        if is_formatted or not _is_a_fix(change, file, hunk):
            continue
        edited, copies = Location(file.path, hunk.added.start), dict(_copies(change, file, hunk, rows))
        unreported = [copy for copy in copies if copy.path not in reported]
        places = [copy for copy in unreported if edit_fits(change, old, new, edited, copy, is_a_copy=True)]
        if places and len(copies) <= _MOST_COPIES:
            reported |= {place.path for place in places}
            message = f"This is a copy of the lines that were changed in {edited}, without the change."
            # Functions that share only a few of their lines have different jobs, and need different fixes.
            is_a_twin = len(copies) == 1 and copies[places[0]] >= _LEAST_SHARE_OF_A_TWIN
            is_a_feature = _extends_one_copy(change, file, old, new)
            # Within a larger piece of work, an edit mostly serves that work, which does not concern the copy.
            is_a_fix_by_itself = len(change.files) <= _MOST_FILES_OF_A_FIX
            is_certain = (is_a_twin and is_a_fix_by_itself) and not (
                is_a_feature
                or _is_another_version(file.path, places[0].path)
                or _suits_the_copy(change, old, new, edited, places[0])
            )
            yield Finding(HALF_APPLIED, message, places, is_certain, cause=file.path)


def changed_copies(change: Change) -> Iterator[Finding]:
    for file in change.files:
        is_edited_code = file.role is Role.SOURCE and file.status == "changed" and is_code(file.language)
        size = max(len(file.added), len(file.removed))
        if is_edited_code and size <= _LARGEST_CHANGE_OF_FILE and not locale_of(file.path):
            yield from _findings_in(change, file)
