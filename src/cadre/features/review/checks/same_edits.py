"""Half applied: one edit was made on several equal lines, and not on another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from posixpath import dirname, splitext

from cadre.base.model import Kind, Role
from cadre.base.text.quoting import listed, one_line
from cadre.features.review.change import Change, is_compound
from cadre.features.review.equal_lines import (
    MARKUP,
    TOKEN,
    WORD,
    edit_fits,
    is_substantial,
    lines_equal_to,
    normalized,
)
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.git.diff import Hunk
from cadre.graph.code_file import CALLABLE_KINDS, TYPE_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.graph.diffs.definitions import ChangeKind
from cadre.graph.symbols import Symbol
from cadre.syntax.languages import is_code
from cadre.syntax.roles import locale_of

_CALL = re.compile(r"(?<!def )(?<!fn )(?<!function )\b\w+\(")
_TYPED_FIELD = re.compile(r"(\w+ )?\w+\??: [\w<>\[\]|.& ]+[,;]?")
_VALUE = re.compile(r"""-?\b\d[\d._]*|"[^"]*"|'[^']*'|\b(?i:true|false)\b""")
_MANY_USERS = 8
_FEW_WORDS = 3
_FEW_OTHER_LINES = 10
_OPERATORS = ("||", "&&", "+", "=", "?", " or", " and")
_UNRELATED, _SIMILAR, _VERY_SIMILAR = 0.25, 0.5, 0.7
_COMPARED_CHARACTERS = 400


def _similarity(old: str, new: str) -> float:
    old_tokens, new_tokens = (TOKEN.findall(line[:_COMPARED_CHARACTERS]) for line in (old, new))
    return SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).ratio()


def _replaced_lines(file: FileChange, hunk: Hunk) -> Iterator[tuple[str, str, int]]:
    """Yields each removed line, the added line that took its place, and the number of that added line."""
    removed = [normalized(file.old.lines[number - 1]) for number in hunk.removed]
    added = [normalized(file.new.lines[number - 1]) for number in hunk.added]
    for position, old in enumerate(removed):
        if len(added) == len(removed):
            nearby, least_similarity = {position}, _SIMILAR if len(added) > 1 else 0
        else:
            # A line keeps its distance from one end of its hunk, give or take a line.
            ends = (position, position + len(added) - len(removed))
            nearby = {end + step for end in ends for step in (-1, 0, 1) if 0 <= end + step < len(added)}
            least_similarity = _VERY_SIMILAR
        if nearby and is_substantial(old) and old not in added:
            similarity, best = max((_similarity(old, added[row]), row) for row in nearby)
            if similarity >= least_similarity and added[best] not in removed:
                yield old, added[best], hunk.added[best]


def _open_brackets(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def _spans_more_lines(old: str, new: str) -> bool:
    """Whether the line is only a part of a larger edit, or was merely wrapped in another way."""
    is_unwrapped = "{" in old and "{" not in new and new.rstrip(",") in old
    goes_on_below = old.endswith(_OPERATORS) != new.endswith(_OPERATORS)
    return new.endswith(old) or is_unwrapped or goes_on_below or _open_brackets(old) != _open_brackets(new)


def _only_adds_words(old: str, new: str) -> bool:
    return set(WORD.findall(old)) <= set(WORD.findall(new))


def _few_places_left(change: Change, old: str, new: str, edited: Sequence[Location]) -> list[Location]:
    """The places that still have the old line, if they are so few that they look forgotten."""
    left, edited_files = lines_equal_to(change, old), {place.path for place in edited}
    files_left = {place.path for place in left}
    are_few = len(left) <= len(edited) + 1 and len(files_left) <= max(len(edited_files) // 2, 1)
    if not are_few or any(map(change.is_added, left)):
        return []
    if len(edited_files) > 1:
        # Whoever edited a file has seen it, and is likely to have left its line on purpose.
        return [place for place in left if place.path not in change.by_path]
    # Within one file, equal lines are common. Only a replacement in the source, with one line left, stands out.
    is_one_source_line = len(left) == 1 and change.role(left[0].path) is Role.SOURCE
    return left if is_one_source_line and not _only_adds_words(old, new) else []


def _is_a_sibling_method(change: Change, edited: Sequence[Location], place: Location) -> bool:
    """Whether the line declares a method whose signature was changed in its base class or in sibling classes."""

    def types_of(location: Location) -> set[Symbol]:
        method = change.graph.at(*location)
        owner = change.graph.hierarchy.owner(method) if method.definition.line == location.line else None
        is_overridable = method.definition.kind is Kind.METHOD and change.graph.called_as(method) == method
        return set(change.graph.names.ancestors(owner)) if owner and is_overridable else set()

    return any(types_of(place) & types_of(other) for other in edited)


def _applies_at(change: Change, old: str, new: str, edited: Sequence[Location], place: Location) -> bool:
    """Whether the edit of this one line could be made at the place just as it was made elsewhere."""
    if _is_a_sibling_method(change, edited, place):
        return True
    is_widespread = len({other.path for other in edited}) > 2
    # Only edits in files of the same role count, as a test may merely repeat a line of the source.
    has_peers = sum(change.role(other.path) is change.role(place.path) for other in edited) > 1
    is_expected = is_widespread or has_peers or change.graph.file(place.path).in_import(place.line)
    return is_expected and not _spans_more_lines(old, new) and edit_fits(change, old, new, edited[0], place)


def _has_more_old_lines(change: Change, old: str, edited: Sequence[Location], path: str) -> bool:
    """Whether a file also has other code that the change took out of several of the edited files."""
    taken_out = Counter[str]()
    for file in (change.by_path[edited_path] for edited_path in {place.path for place in edited}):
        numbers = file.old.code_line_numbers(file.removed)
        removed = {normalized(file.old.lines[number - 1]) for number in numbers}
        taken_out.update(removed - set(map(normalized, file.new.lines)) - {old})
    has_peers = change.role(path) in {change.role(place.path) for place in edited}
    return (
        has_peers
        and path not in change.by_path
        and any(
            taken_out[normalized(line)] > 1
            and is_substantial(line.strip())
            and not change.graph.file(path).in_import(number)
            for number, line in enumerate(change.lines(path), 1)
        )
    )


def _neighbours(change: Change, place: Location) -> set[tuple[int, str]]:
    return {(step, normalized(change.line(Location(place.path, place.line + step)))) for step in (-1, 1)}


def _may_be_chance(change: Change, old: str, new: str, edited: Sequence[Location], place: Location) -> bool:
    """Whether the line may be equal only by chance, because it says little and stands in other surroundings."""
    file, edited_file = change.graph.file(place.path), change.graph.file(edited[0].path)
    if file.in_import(place.line):
        return False
    if all(splitext(other.path)[1] != splitext(place.path)[1] for other in edited):
        return True
    # The file that defines a function may call that function differently on purpose.
    called = [call.rstrip("(") for call in _CALL.findall(old)]
    if any(file.named(name) and not edited_file.named(name) for name in called):
        return True
    if any(dirname(other.path) == dirname(place.path) for other in edited):
        return False
    if _TYPED_FIELD.fullmatch(old) or (len(WORD.findall(old)) <= _FEW_WORDS and not called):
        return all(_neighbours(change, place).isdisjoint(_neighbours(change, other)) for other in edited)
    return _only_adds_words(old, new) and not called and not any(map(is_compound, WORD.findall(old)))


def _is_its_own(change: Change, old: str, new: str, edited: Sequence[Location], place: Location) -> bool:
    """Whether the line declares something of its own file, or is text that the edit only extended elsewhere."""
    file = change.graph.file(place.path)
    if not is_code(file.language):
        return _only_adds_words(old, new)
    declared = file.nesting.innermost(place.line)
    declares = (
        declared
        and declared.line == place.line
        and declared.kind in (*TYPE_KINDS, *CALLABLE_KINDS, Kind.FIELD)
    )
    is_beside_them = any(dirname(other.path) == dirname(place.path) for other in edited)
    is_widespread = len({other.path for other in edited}) > 2
    return (
        bool(declares)
        and not (is_beside_them or is_widespread)
        and not _is_a_sibling_method(change, edited, place)
    )


def _is_particular_to_its_file(old: str, new: str, edited: Sequence[Location], place: Location) -> bool:
    """Whether an edit that was made in only one file says little about the line that is left.

    A changed value concerns an equal line anywhere. Other small edits concern only the equal lines of their own file.
    """
    if len({other.path for other in edited}) > 1:
        return False
    if place.path != edited[0].path:
        return _VALUE.sub("", old) != _VALUE.sub("", new)
    return _similarity(old, new) < _SIMILAR or bool(MARKUP.match(old)) or old.startswith("assert")


def _is_a_choice(change: Change, old: str, new: str) -> bool:
    """Whether the edit drops a name of the project that many files go on using, so that either line may be right."""
    dropped = filter(is_compound, set(WORD.findall(old)) - set(WORD.findall(new)))
    return any(
        change.graph.modules.definers(name) and len(change.holders(name)) > _MANY_USERS for name in dropped
    )


def _other_changed_lines(file: FileChange, old: str, new: str) -> int:
    """How many lines of a file changed for a reason other than this edit, going by the words that the edit swaps."""
    swapped = set(WORD.findall(old)) ^ set(WORD.findall(new))
    sides = ((file.old, file.removed), (file.new, file.added))
    lines = (normalized(side.lines[number - 1]) for side, numbers in sides for number in numbers)
    return sum(
        line not in (old, new) and bool(words := WORD.findall(line)) and swapped.isdisjoint(words)
        for line in lines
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


def _replaces_line_for_line(change: Change, edited: Sequence[Location]) -> bool:
    hunks = (hunk for path, line in edited for hunk in change.by_path[path].hunks if line in hunk.added)
    return all(hunk.is_line_for_line for hunk in hunks)


def _stands_alone(change: Change, old: str, new: str, edited: Sequence[Location]) -> bool:
    """Whether the edit was made for its own sake, as in a search and replace.

    Where every edited file was reworked, the edit is more likely a part of that work, which the other file needs not.
    """
    files = (change.by_path[path] for path in {place.path for place in edited})
    return _replaces_line_for_line(change, edited) and any(
        _other_changed_lines(file, old, new) <= _FEW_OTHER_LINES for file in files
    )


def same_edits(change: Change) -> Iterator[Finding]:
    places_by_edit: dict[tuple[str, str], set[Location]] = defaultdict(set)
    for file in change.files:
        if file.path in change.view.files and change.is_kept_current(file.path) and not locale_of(file.path):
            for hunk in file.hunks:
                for old, new, line in _replaced_lines(file, hunk):
                    # A file that moves has to adjust its relative paths, and the files that stay do not.
                    if file.status != "renamed" or "./" not in old:
                        places_by_edit[old, new].add(Location(file.path, line))
    for (old, new), places in places_by_edit.items():
        edited = sorted(places)
        left = _few_places_left(change, old, new, edited) if len(edited) > 1 else []
        # A second line that was missed in the same file settles any doubt about the first.
        confirmed = [place for place in left if _has_more_old_lines(change, old, edited, place.path)]
        if _only_adds_words(old, new):  # A file needs no import for a name that it does not use.
            confirmed = [
                place for place in confirmed if not change.graph.file(place.path).in_import(place.line)
            ]
        if left := confirmed or [place for place in left if _applies_at(change, old, new, edited, place)]:
            message = f"This line became `{one_line(new, 100)}` in {listed(list(map(str, edited)), 2)}, but not here."
            is_chance = not confirmed and all(
                _may_be_chance(change, old, new, edited, place) for place in left
            )
            # A line that stays in several files was more likely left on purpose than forgotten in each.
            is_hint = (
                is_chance
                or len({place.path for place in left}) > 1
                or _is_its_own(change, old, new, edited, left[0])
                or _is_particular_to_its_file(old, new, edited, left[0])
                or _is_a_choice(change, old, new)
                or _similarity(old, new) < _UNRELATED
            )
            yield Finding(HALF_APPLIED, message, change.in_order(left), not is_hint, cause=edited[0].path)
