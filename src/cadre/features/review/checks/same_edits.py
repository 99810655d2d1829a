"""Half applied: one edit was made on several equal lines, and not on another."""

from collections import defaultdict
from collections.abc import Iterator

from cadre.base.model import Role
from cadre.base.text.quoting import listed, one_line
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import (
    edit_fits,
    is_substantial,
    lines_equal_to,
    normalized,
)
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.features.review.repeated_edit import (
    SIMILAR,
    RepeatedEdit,
    has_more_old_lines,
    is_a_sibling_method,
    is_surely_missed,
    similarity,
    uses_what_was_redeclared,
)
from cadre.git.diff import Hunk
from cadre.graph.diffs.change import FileChange
from cadre.syntax.roles import locale_of

_OPERATORS = ("||", "&&", "+", "=", "?", " or", " and")
_VERY_SIMILAR = 0.7
_MANY_FILES = 4


def _replaced_lines(file: FileChange, hunk: Hunk) -> Iterator[tuple[str, str, int]]:
    """Yields each removed line, the added line that took its place, and the number of that added line."""
    removed = [normalized(file.old.lines[number - 1]) for number in hunk.removed]
    added = [normalized(file.new.lines[number - 1]) for number in hunk.added]
    for position, old in enumerate(removed):
        if hunk.is_line_for_line:
            nearby, least_similarity = {position}, SIMILAR if len(added) > 1 else 0
        else:
            # A line keeps its distance from one end of its hunk, give or take a line.
            ends = (position, position + len(added) - len(removed))
            nearby = {end + step for end in ends for step in (-1, 0, 1) if 0 <= end + step < len(added)}
            least_similarity = _VERY_SIMILAR
        if nearby and is_substantial(old) and old not in added:
            score, best = max((similarity(old, added[row]), row) for row in nearby)
            if score >= least_similarity and added[best] not in removed:
                yield old, added[best], hunk.added[best]


def _open_brackets(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def _spans_more_lines(old: str, new: str) -> bool:
    """Whether the line is only a part of a larger edit, or was merely wrapped in another way."""
    is_unwrapped = "{" in old and "{" not in new and new.rstrip(",") in old
    goes_on_below = old.endswith(_OPERATORS) != new.endswith(_OPERATORS)
    return new.endswith(old) or is_unwrapped or goes_on_below or _open_brackets(old) != _open_brackets(new)


def _few_places_left(change: Change, edit: RepeatedEdit) -> list[Location]:
    """The places that still have the old line, if they are so few that they look forgotten."""
    left = lines_equal_to(change, edit.old)
    files_left = {place.path for place in left}
    are_few = len(left) <= len(edit.places) + 1 and len(files_left) <= max(len(edit.paths) // 2, 1)
    if not (are_few or len(files_left) == 1) or any(map(change.is_added, left)):
        return []
    if len(edit.paths) > 1:
        # Whoever edited a file has seen it, and is likely to have left its line on purpose.
        return [place for place in left if place.path not in change.by_path]
    # Within one file, equal lines are common. Only a replacement in the source, with one line left, stands out.
    is_one_source_line = len(left) == 1 and change.role(left[0].path) is Role.SOURCE
    return left if is_one_source_line and edit.dropped_words else []


def _applies_at(change: Change, edit: RepeatedEdit, place: Location) -> bool:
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
        len(edit.paths) > 1 and uses_what_was_redeclared(change, edit, place)
    )
    return (is_general and not is_an_import) or edit_fits(change, edit.old, edit.new, edit.places[0], place)


def _repeated_edits(change: Change) -> Iterator[RepeatedEdit]:
    places_by_edit: dict[tuple[str, str], set[Location]] = defaultdict(set)
    for file in change.files:
        if file.path in change.view.files and change.is_kept_current(file.path) and not locale_of(file.path):
            for hunk in file.hunks:
                for old, new, line in _replaced_lines(file, hunk):
                    # A file that moves has to adjust its relative paths, and the files that stay do not.
                    if file.status != "renamed" or "./" not in old:
                        places_by_edit[old, new].add(Location(file.path, line))
    for (old, new), places in places_by_edit.items():
        if len(places) > 1:
            yield RepeatedEdit(old, new, sorted(places))


def same_edits(change: Change) -> Iterator[Finding]:
    for edit in _repeated_edits(change):
        left = _few_places_left(change, edit)
        # A second line that was missed in the same file shows that the edit applies to the first.
        confirmed = [place for place in left if has_more_old_lines(change, edit, place.path)]
        if not edit.dropped_words:  # A file needs no import for a name that it does not use.
            confirmed = [
                place for place in confirmed if not change.graph.file(place.path).in_import(place.line)
            ]
        if left := confirmed or [place for place in left if _applies_at(change, edit, place)]:
            edited = listed(list(map(str, edit.places)), 2)
            message = f"This line became `{one_line(edit.new, 100)}` in {edited}, but not here."
            is_certain = is_surely_missed(change, edit, left, has_more=bool(confirmed))
            yield Finding(HALF_APPLIED, message, change.in_order(left), is_certain, cause=edit.places[0].path)
