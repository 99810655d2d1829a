"""Half applied: one edit was made in several places and not in another, or in one of two copies of a block."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cadre.base.model import Role
from cadre.base.text.quoting import listed, one_line
from cadre.features.review.change import Change
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.git.diff import Hunk
from cadre.graph.diffs.change import FileChange
from cadre.graph.files import CALLABLE_KINDS
from cadre.syntax.languages import is_code
from cadre.syntax.roles import locale_of

_WORD = re.compile(r"\w+")
_PIECE = re.compile(r"\w+|\S")
_IMPORTED_MODULE = re.compile(r"""["'].*["']|^from \S+ """)
_LARGEST_HUNK = 40
_ALIKE = 0.5
_MOST_FILES = 300
_LEAST_COPIED_LINES, _LEAST_COPIED_CHARACTERS = 6, 200
_LEAST_BODY_LINES, _LEAST_BODY_CHARACTERS = 3, 60
_MOST_COPIES = 2
_LARGEST_FIX = 6


def _plain(line: str) -> str:
    return " ".join(line.split())


def _says_something(line: str) -> bool:
    return len(_WORD.findall(line)) >= 2 and len(line) >= 8


def _replaced_lines(file: FileChange, hunk: Hunk) -> Iterator[tuple[str, str, int]]:
    """Each removed line with the added line that is most like it, and the number of that one."""
    if max(len(hunk.removed), len(hunk.added)) > _LARGEST_HUNK and len(hunk.removed) != len(hunk.added):
        return
    added = {number: _plain(file.new.lines[number - 1]) for number in hunk.added}
    for position, old in enumerate(_plain(file.old.lines[number - 1]) for number in hunk.removed):
        if old in added.values() or not _says_something(old) or len(old) > 400:
            continue
        matcher = SequenceMatcher(None, b=_PIECE.findall(old), autojunk=False)

        def likeness(number: int, matcher: SequenceMatcher[str] = matcher) -> float:
            matcher.set_seq1(_PIECE.findall(added[number][:400]))
            return matcher.quick_ratio()

        near = hunk.added[position : position + 1] if len(hunk.added) == len(hunk.removed) else hunk.added
        best = max(near, key=likeness, default=None)
        if best and (likeness(best) >= _ALIKE or len(hunk.added) == len(hunk.removed) == 1):
            yield old, added[best], best


def _lines_equal_to(change: Change, text: str) -> list[Location] | None:
    """None if the line's words are too common to look for."""
    paths = change.holders(text)
    if len(paths) > _MOST_FILES:
        paths = (
            paths.intersection(*map(change.holders, set(_WORD.findall(text)[:12]) - {""})) if paths else paths
        )
    if len(paths) > _MOST_FILES:
        return None
    longest = max(text.split(), key=len)
    return [
        Location(path, number)
        for path in sorted(filter(change.is_kept_current, paths))
        if longest in change.graph.modules.text(path)
        for number, line in enumerate(change.lines(path), 1)
        if longest in line and _plain(line) == text
    ]


def _applies_there(change: Change, old: str, new: str, place: Location) -> bool:
    """A file imports what it needs. So an edit of an import matters elsewhere only if it changes the module."""
    if change.graph.file(place.path).in_import(place.line) and (module := _IMPORTED_MODULE.search(old)):
        return module[0] not in new
    return True


def same_edits(change: Change) -> Iterator[Finding]:
    edits: dict[tuple[str, str], list[Location]] = defaultdict(list)
    for file in change.files:
        if file.path in change.view.files and change.is_kept_current(file.path) and not locale_of(file.path):
            for hunk in file.hunks:
                for old, new, line in _replaced_lines(file, hunk):
                    edits[old, new].append(Location(file.path, line))
    for (old, new), made in edits.items():
        if len(made) < 2 or not (left := _lines_equal_to(change, old)):
            continue
        # If the change writes the old line anew, or the line is in more places than were edited, it still has a use.
        if (
            len({place.path for place in left}) > len({place.path for place in made})
            or len(left) > len(made) + 2
            or any(map(change.is_added, left))
        ):
            continue
        if places := [place for place in left if _applies_there(change, old, new, place)]:
            message = (
                f"This line became `{one_line(new, 100)}` in {listed(list(map(str, made)), 2)}, but not here."
            )
            yield Finding(HALF_APPLIED, message, change.in_order(places), cause=made[0].path)


def _shared_extent(
    old: Sequence[str], first: int, end: int, other: Sequence[str], start: int
) -> tuple[int, int] | None:
    """How far the lines around `old[first:end]` are those of `other`, where that block stands at `start`."""
    if start < 0 or other[start : start + end - first] != old[first:end]:
        return None
    shift = start - first
    while first and first + shift and old[first - 1] == other[first + shift - 1]:
        first -= 1
    while end < len(old) and end + shift < len(other) and old[end] == other[end + shift]:
        end += 1
    return first, end


def _code_rows(lines: Sequence[str]) -> tuple[list[int], list[str]]:
    """The numbers and the texts of the lines that are not blank."""
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    return numbers, [_plain(lines[number - 1]) for number in numbers]


def _is_a_block(file: FileChange, numbers: Sequence[int], rows: Sequence[str]) -> bool:
    """Whether these lines are too many to be equal by chance, or are the whole body of a function."""
    telling = [row for row in rows if _says_something(row)]
    size = sum(map(len, telling))
    is_body = any(
        each.kind in CALLABLE_KINDS and numbers[0] <= each.line + 1 < each.end <= numbers[-1]
        for each in file.old.parsed.definitions
    )
    if is_body:
        return len(telling) >= _LEAST_BODY_LINES and size >= _LEAST_BODY_CHARACTERS
    return len(telling) >= _LEAST_COPIED_LINES and size >= _LEAST_COPIED_CHARACTERS


def _copies(
    change: Change, file: FileChange, hunk: Hunk, numbers: list[int], old: list[str]
) -> Iterator[Location]:
    # An insertion is known by the lines on both sides of it.
    lines = hunk.removed or range(hunk.removed.start, hunk.removed.start + 2)
    first, end = bisect_left(numbers, lines.start), bisect_left(numbers, lines.stop)
    first, end = (
        (first, end)
        if hunk.removed
        else (max(bisect_left(numbers, lines.stop - 1) - 1, 0), bisect_left(numbers, lines.stop - 1) + 1)
    )
    nearby = range(max(first - 1, 0), min(end + 1, len(old)))
    anchor = max(
        range(first, end) if any(map(_says_something, old[first:end])) else nearby,
        key=lambda row: len(old[row]) if row < len(old) else 0,
        default=None,
    )
    if anchor is None or first == end or anchor >= len(old) or not _says_something(old[anchor]):
        return
    for place in _lines_equal_to(change, old[anchor]) or ():
        if change.role(place.path) is not Role.SOURCE:
            continue
        other_numbers, other = _code_rows(change.lines(place.path))
        start = other_numbers.index(place.line) - (anchor - first)
        if (extent := _shared_extent(old, first, end, other, start)) and _is_a_block(
            file, numbers[slice(*extent)], old[slice(*extent)]
        ):
            copied = other_numbers[start + extent[0] - first : start + extent[1] - first]
            is_itself = (
                place.path == file.path and hunk.added.start - 1 <= other_numbers[start] <= hunk.added.stop
            )
            if not is_itself and change.added_lines(place.path).isdisjoint(copied):
                yield Location(place.path, other_numbers[start])


def changed_copies(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if (
            file.role is not Role.SOURCE
            or file.status != "changed"
            or not is_code(file.language)
            or locale_of(file.path)
        ):
            continue
        numbers, old = _code_rows(file.old.lines)
        reported = set[str]()
        for hunk in file.hunks:
            is_small = hunk.added and max(len(hunk.added), len(hunk.removed)) <= _LARGEST_FIX
            is_code_edit = (
                is_small
                and file.new.code(hunk.added)
                and not change.graph.file(file.path).in_import(hunk.added.start)
            )
            if not is_code_edit or "".join(
                old_line for n in hunk.removed for old_line in file.old.lines[n - 1].split()
            ) == "".join(part for n in hunk.added for part in file.new.lines[n - 1].split()):
                continue
            copies = [
                place for place in _copies(change, file, hunk, numbers, old) if place.path not in reported
            ]
            if 0 < len(copies) <= _MOST_COPIES:
                reported |= {place.path for place in copies}
                edited = Location(file.path, hunk.added.start)
                message = f"This is a copy of the lines that were changed in {edited}, without the change."
                yield Finding(HALF_APPLIED, message, copies, cause=file.path)
