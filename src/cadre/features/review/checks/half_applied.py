"""Half applied: one edit was made in several places and not in another, or in one of two copies of a block."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from cadre.base.model import Kind, Role
from cadre.base.text.quoting import listed, one_line
from cadre.features.review.change import Change
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.git.diff import Hunk
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code
from cadre.syntax.name_table import Form
from cadre.syntax.roles import locale_of

_WORD = re.compile(r"\w+")
_PIECE = re.compile(r"\w+|\S")
_IMPORTED_MODULE = re.compile(r"""["'].*["']|^from \S+ """)
_ALIKE, _VERY_ALIKE = 0.5, 0.7
_MOST_FILES = 300
_LEAST_COPIED_LINES, _LEAST_COPIED_CHARACTERS = 6, 200
_LEAST_BODY_LINES, _LEAST_BODY_CHARACTERS = 3, 60
_MOST_COPIES = 2
_LARGEST_FIX, _LARGEST_CHANGE_OF_FILE = 4, 12


def _plain(line: str) -> str:
    return " ".join(line.split())


def _says_something(line: str) -> bool:
    return len(_WORD.findall(line)) >= 2 and len(line) >= 8


def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, _PIECE.findall(old[:400]), _PIECE.findall(new[:400]), autojunk=False).ratio()


def _replaced_lines(file: FileChange, hunk: Hunk) -> Iterator[tuple[str, str, int]]:
    """Each removed line with the added line that took its place, and the number of that one."""
    removed = [_plain(file.old.lines[number - 1]) for number in hunk.removed]
    added = [_plain(file.new.lines[number - 1]) for number in hunk.added]
    for position, old in enumerate(removed):
        if len(added) == len(removed):
            near, least = [position], _ALIKE if len(added) > 1 else 0
        else:
            # A line keeps its distance from one end of its hunk, give or take a few lines.
            ends = (position, position + len(added) - len(removed))
            near, least = (
                sorted({end + step for end in ends for step in (-1, 0, 1) if 0 <= end + step < len(added)}),
                _VERY_ALIKE,
            )
        if near and _says_something(old) and old not in added:
            likeness, best = max((_likeness(old, added[row]), row) for row in near)
            if likeness >= least and added[best] not in removed:
                yield old, added[best], hunk.added[best]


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


def _is_local(change: Change, name: str, place: Location) -> bool:
    """Whether a name is a variable or a parameter of a function around a line."""
    table = change.graph.file(place.path).table
    tokens = table.on_lines(place.line, place.line)
    return any(
        row.form in (Form.LOCAL, Form.ALIAS) and 0 <= row.first < tokens.stop and tokens.start < row.end
        for row in table.declarations(name)
    )


def _can_apply(change: Change, old: str, new: str, made: Location, place: Location) -> bool:
    """Whether an edit would make sense at another place. One that is about its own function's variables would not."""
    old_words, new_words = set(_WORD.findall(old)), set(_WORD.findall(new))
    if change.graph.file(place.path).in_import(place.line):
        # A file imports what it needs, so one more or one less name says nothing of another file.
        is_same_module = (module := _IMPORTED_MODULE.search(old)) and module[0] in new
        if is_same_module:
            return not (old_words <= new_words or new_words <= old_words)
        return not old.startswith("}") and _IMPORTED_MODULE.sub("", old) == _IMPORTED_MODULE.sub("", new)
    own = change.graph.file(made.path)
    private = {
        word
        for word in new_words - old_words
        if any(each.kind is Kind.FIELD or not each.exported for each in own.named(word))
    }
    if any(place.path not in change.holders(word) for word in private):
        return False
    needs_a_variable = any(
        _is_local(change, word, made) and not _is_local(change, word, place) for word in new_words - old_words
    )
    return not needs_a_variable and not any(_is_local(change, word, place) for word in old_words - new_words)


def _open_brackets(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def _left_out(change: Change, old: str, new: str, made: Sequence[Location]) -> list[Location]:
    """The places that still have the old line, if they are so few that they look forgotten."""
    left, edited = _lines_equal_to(change, old) or [], {place.path for place in made}
    is_in_one_file = len(edited) == 1
    if (
        not left
        or any(map(change.is_added, left))
        or 2 * len({place.path for place in left}) > max(len(edited), 2)
    ):
        return []
    # An edit that opens a bracket goes on below, so this line is only a part of it.
    if len(left) > len(made) + 1 or new.endswith(old) or _open_brackets(old) != _open_brackets(new):
        return []
    # Within one file, equal lines are common. Only a replacement in the source, with one line left, stands out.
    is_replacement = not set(_WORD.findall(old)) <= set(_WORD.findall(new))
    if is_in_one_file and not (
        len(left) == 1 and is_replacement and change.role(left[0].path) is Role.SOURCE
    ):
        return []
    # Whoever edited a file has seen it, and is likely to have left its line on purpose.
    left = [place for place in left if is_in_one_file or place.path not in change.by_path]
    is_import = any(change.graph.file(place.path).in_import(place.line) for place in left)
    # A test that repeats a line of the source is no second place.
    roles = Counter(change.role(place.path) for place in made)
    return [
        place
        for place in left
        if (roles[change.role(place.path)] > 1 or len(edited) > 2 or is_import)
        and _can_apply(change, old, new, made[0], place)
    ]


def same_edits(change: Change) -> Iterator[Finding]:
    edits: dict[tuple[str, str], set[Location]] = defaultdict(set)
    for file in change.files:
        if file.path in change.view.files and change.is_kept_current(file.path) and not locale_of(file.path):
            for hunk in file.hunks:
                for old, new, line in _replaced_lines(file, hunk):
                    edits[old, new].add(Location(file.path, line))
    for (old, new), places in edits.items():
        if len(made := sorted(places)) > 1 and (left := _left_out(change, old, new, made)):
            message = (
                f"This line became `{one_line(new, 100)}` in {listed(list(map(str, made)), 2)}, but not here."
            )
            yield Finding(HALF_APPLIED, message, change.in_order(left), cause=made[0].path)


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


def _is_a_fix(change: Change, file: FileChange, hunk: Hunk) -> bool:
    """A small edit of the code, in a function that is otherwise as it was. A rework of one copy is deliberate."""
    code = change.graph.file(file.path)
    # Outside functions, and in shell scripts, copies are mostly declarations that differ on purpose.
    around = [each for each in code.around(hunk.added.start) if each.kind in CALLABLE_KINDS]
    if code.family == "shell" or not around or hunk.added.start <= around[-1].line:
        return False
    if len(file.added) > _LARGEST_CHANGE_OF_FILE or not file.new.code(hunk.added):
        return False
    # The same goes for a list of parameters and the tags of a layout.
    signature = change.graph.statement(file.path, around[-1].line)
    is_markup = file.new.lines[hunk.added.start - 1].lstrip().startswith("<")
    if is_markup or (
        around[-1].kind is not Kind.TEST
        and "=>" not in signature
        and hunk.added.start <= around[-1].line + signature.count("\n")
    ):
        return False
    nearby = [other for other in file.hunks if around[-1].start <= other.added.start <= around[-1].end]
    return sum(max(len(other.added), len(other.removed)) for other in nearby) <= _LARGEST_FIX


def changed_copies(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if (
            file.role is not Role.SOURCE
            or file.status != "changed"
            or not is_code(file.language)
            or locale_of(file.path)
        ):
            continue
        numbers, rows = _code_rows(file.old.lines)
        reported = set[str]()
        for hunk in (hunk for hunk in file.hunks if _is_a_fix(change, file, hunk)):
            old = " ".join(file.old.lines[number - 1] for number in hunk.removed)
            new = " ".join(file.new.lines[number - 1] for number in hunk.added)
            edited = Location(file.path, hunk.added.start)
            is_layout = _WORD.findall(old) == _WORD.findall(new) and len(hunk.added) != len(hunk.removed)
            copies = [] if is_layout else list(_copies(change, file, hunk, numbers, rows))
            places = [
                place
                for place in copies
                if place.path not in reported and _can_apply(change, old, new, edited, place)
            ]
            if places and len(copies) <= _MOST_COPIES:
                reported |= {place.path for place in places}
                message = f"This is a copy of the lines that were changed in {edited}, without the change."
                yield Finding(HALF_APPLIED, message, places, cause=file.path)
