"""Half applied: one edit was made on several equal lines, and not on another."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from cadre.base.model import Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import listed, one_line
from cadre.features.review.change import Change
from cadre.features.review.edit_signals import CERTAIN_SCORE, score_of, signals_of
from cadre.features.review.equal_lines import (
    WORD,
    is_substantial,
    lines_equal_to,
    normalized,
)
from cadre.features.review.finding import HALF_APPLIED, Finding, Location
from cadre.features.review.repeated_edit import (
    SIMILAR,
    RepeatedEdit,
    applies_at,
    is_a_sibling_method,
    is_a_version_of_its_own,
    is_missed_beside_one_file,
    may_be_chance,
    other_changed_lines,
    similarity,
)
from cadre.git.diff import Hunk
from cadre.graph.diffs.change import FileChange
from cadre.syntax.roles import locale_of

_VERY_SIMILAR = 0.7
# Filling in one stub says nothing about the others, as each gets a body of its own.
_STUB = lazy_pattern(r"(?i)\b(return|raise|throw|panic)\b.*not[ _]?implemented|\b(todo|unimplemented)!")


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
        if nearby and is_substantial(old) and old not in added and not _STUB.search(old):
            score, best = max((similarity(old, added[row]), row) for row in nearby)
            if score >= least_similarity and added[best] not in removed:
                yield old, added[best], hunk.added[best]


def _is_a_built_page(change: Change, path: str, edit: RepeatedEdit) -> bool:
    """Whether a file is a page that is likely to be built from the edited docs."""
    is_a_page = path.endswith(".html") and change.role(path) is Role.DATA
    return is_a_page and any(change.role(edited) is Role.DOC for edited in edit.paths)


def _few_places_left(change: Change, edit: RepeatedEdit) -> list[Location]:
    """The places that still have the old line, if they are so few that they look forgotten."""
    left = [
        place for place in lines_equal_to(change, edit.old) if not _is_a_built_page(change, place.path, edit)
    ]
    files_left = {place.path for place in left}
    are_few = len(left) <= len(edit.places) + 1 and len(files_left) <= max(len(edit.paths) // 2, 1)
    if not (are_few or len(files_left) == 1) or any(map(change.is_added, left)):
        return []
    if len(edit.paths) > 1:
        # Whoever edited a file has seen it, and is likely to have left its line on purpose.
        return [place for place in left if place.path not in change.by_path]
    # Within one file, equal lines are common. Only one line that is left in the source stands out,
    # and only after a replacement or after three additions.
    is_one_source_line = len(left) == 1 and change.role(left[0].path) is Role.SOURCE
    return left if is_one_source_line and (edit.dropped_words or len(edit.places) > 2) else []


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


def edits_with_lines_left(change: Change) -> list[tuple[RepeatedEdit, list[Location], int]]:
    """Each repeated edit that left a few equal lines, those lines, and the number of edits that their file missed."""
    edits = [(edit, left) for edit in _repeated_edits(change) if (left := _few_places_left(change, edit))]
    missed = Counter(path for edit, left in edits if len(edit.paths) > 1 for path in {at.path for at in left})
    return [(edit, left, missed[left[0].path]) for edit, left in edits]


def _is_the_whole_change(change: Change, edit: RepeatedEdit) -> bool:
    return all(file.path in edit.paths and not other_changed_lines(file, edit) for file in change.files)


def _is_commented_out(change: Change, edit: RepeatedEdit, place: Location) -> bool:
    left, edited = (
        change.uncommented_lines(path)[line - 1].strip() for path, line in (place, edit.places[0])
    )
    return bool(edited) and not left


def _is_surely_missed(change: Change, edit: RepeatedEdit, left: list[Location], missed_edits: int) -> bool:
    place = left[0]
    # A line that stays in several files was more likely left on purpose than forgotten in each.
    if any(other.path != place.path for other in left) or is_a_version_of_its_own(change, edit, place):
        return False
    # The examples in a doc need not follow the style of the code.
    is_a_matter_of_style = sorted(WORD.findall(edit.old)) == sorted(WORD.findall(edit.new))
    is_an_example = change.role(place.path) is Role.DOC and Role.DOC not in map(change.role, edit.paths)
    only_loses_its_end = edit.old.rstrip(";,") == edit.new.rstrip(";,")  # The statement goes on below.
    if (
        only_loses_its_end
        or _is_commented_out(change, edit, place)
        or (is_a_matter_of_style and is_an_example)
    ):
        return False
    if len(edit.paths) == 1:
        return applies_at(change, edit, place) and is_missed_beside_one_file(change, edit, place)
    if is_a_sibling_method(change, edit, place):
        return True
    if not edit.is_widespread and may_be_chance(change, edit, place):
        return False
    is_a_plain_replacement = _is_the_whole_change(change, edit) and applies_at(change, edit, place)
    return is_a_plain_replacement or score_of(signals_of(change, edit, place, missed_edits)) >= CERTAIN_SCORE


def same_edits(change: Change) -> Iterator[Finding]:
    for edit, left, missed_edits in edits_with_lines_left(change):
        is_certain = _is_surely_missed(change, edit, left, missed_edits)
        if places := left if is_certain else [place for place in left if applies_at(change, edit, place)]:
            edited = listed(list(map(str, edit.places)), 2)
            message = f"This line became `{one_line(edit.new, 100)}` in {edited}, but not here."
            yield Finding(
                HALF_APPLIED, message, change.in_order(places), is_certain, cause=edit.places[0].path
            )
