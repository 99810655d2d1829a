"""Finds the rules that a change breaks, and the decisions whose code it changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cadre.base.errors import UsageError
from cadre.base.model import Role, Skip
from cadre.base.text import globs
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.decisions.model import Decision, as_glob, quoted
from cadre.decisions.states import CHANGED, GONE, AnchorCheck, Checked
from cadre.features.review.change import Change
from cadre.features.review.equal_lines import WORD
from cadre.features.review.finding import BROKEN_RULE, DECISION_CHANGED, RULE_IN_FORCE, Finding, Location
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code, is_prose
from cadre.syntax.name_table import NameTable

if TYPE_CHECKING:
    from cadre.base.text.expressions import Expression

_SECONDS_FOR_A_PATTERN = 2.0
_FEW_ANCHORS = 4
_LINES_OF_A_LONG_DEFINITION = 8


class _Touch(NamedTuple):
    """A changed file that touches the code of a decision's anchor."""

    file: FileChange
    anchor: AnchorCheck
    added_lines: list[int]

    @property
    def place(self) -> Location:
        """The first added line of the anchored code, or else the line where some of that code was taken out."""
        symbol, hunks = (self.anchor.place or self.anchor.anchor.place).symbol, self.file.hunks
        was_at = [
            range(old.start, old.end + 1)
            for old in self.file.old.parsed.definitions
            if old.qualified == symbol
        ]
        inside = [hunk for hunk in hunks if any(line in lines for line in hunk.removed for lines in was_at)]
        lines = self.added_lines or [hunk.added.start for hunk in inside or hunks] or [1]
        return Location(self.file.path, max(lines[0], 1))


def _added_lines_under(anchor: AnchorCheck, file: FileChange) -> list[int] | None:
    """The added lines of code that an anchor covers. None if the file's change does not touch the anchored code."""
    (path, symbol), paths = anchor.place or anchor.anchor.place, [file.path, file.old.path]
    if not (globs.select(path, paths) if anchor.anchor.is_glob else path in paths):
        return None
    added = file.new.code_line_numbers(file.added)
    if not symbol:
        return added if file.changed_code or file.skip or file.status != "changed" else None
    anchored = [definition for definition in file.new.parsed.definitions if definition.qualified == symbol]
    inside = [number for outer in anchored for number in added if outer.start <= number <= outer.end]
    names = (f"{changed.definition.qualified}." for changed in file.definitions)
    is_touched = any(name.startswith(f"{symbol}.") or f"{symbol}.".startswith(name) for name in names)
    return inside if is_touched or file.skip or file.status == "deleted" else None


def _touches(change: Change, checked: Checked, watched_too: bool) -> list[_Touch]:
    return [
        _Touch(file, anchor, lines)
        for anchor in checked.anchors
        if watched_too or not anchor.anchor.watched
        for file in change.diff.files
        if file.path != checked.decision.file and (lines := _added_lines_under(anchor, file)) is not None
    ]


def _places(touches: Sequence[_Touch]) -> list[Location]:
    return list(dict.fromkeys(touch.place for touch in touches))


def _added_matches(file: FileChange, lines: Sequence[int], pattern: "Expression") -> Iterator[Location]:
    """The lines that match a pattern outside their comments, except those that only moved or were indented."""
    table = NameTable(file.new.parsed.names)
    code = table.without_text("\n".join(file.new.lines), strings_too=False).split("\n")
    moved = {file.old.lines[number - 1].strip() for number in file.removed}
    for number in lines:
        if file.new.lines[number - 1].strip() not in moved and any(pattern.matches(code[number - 1])):
            yield Location(file.path, number)


def touched_decisions(change: Change) -> list[Decision]:
    return [checked.decision for checked in change.decisions if _touches(change, checked, watched_too=True)]


def _matching_lines(change: Change, checked: Checked) -> Iterator[Location]:
    from cadre.base.text.expressions import Expression

    for pattern in checked.decision.forbid:
        expression = Expression(pattern, _SECONDS_FOR_A_PATTERN)
        for file, anchor, lines in _touches(change, checked, watched_too=False):
            # A rule for a folder is about its code, and not about the docs that explain the rule.
            if not is_prose(file.language) or anchor.anchor.path.endswith(file.path.rpartition(".")[2]):
                yield from _added_matches(file, lines, expression)
            if file.skip not in ("", Skip.EXCLUDED) and file.status != "deleted" and is_code(file.language):
                change.unfinished.append(
                    f"Rule #{checked.decision.id} was not checked in {shown(file.path)} ({file.skip})."
                )


def forbidden_lines(change: Change) -> Iterator[Finding]:
    for checked in change.decisions:
        try:
            if places := sorted(set(_matching_lines(change, checked))):
                yield Finding(BROKEN_RULE, f"This line breaks rule {quoted(checked.decision)}", places)
        except UsageError as error:
            change.unfinished.append(f"Rule #{checked.decision.id} was not checked. {error}")


def missing_companions(change: Change) -> Iterator[Finding]:
    """Findings for the rules that require a change of other files too, where none of those files changed."""
    for checked in change.decisions:
        touches = _touches(change, checked, watched_too=False)
        for glob in checked.decision.requires if touches else ():
            # A file that was changed before the part under review, and is not yet committed, counts too.
            uncommitted = change.workspace.status.paths if change.diff.span.target is None else ()
            if not globs.select(as_glob(glob), {*change.diff.paths, *uncommitted}):
                message = f"This changed, but no file of `{one_line(glob, 80)}` did. That breaks rule "
                yield Finding(BROKEN_RULE, message + quoted(checked.decision), _places(touches))


def _is_beside_the_point(change: Change, touch: _Touch, decision: Decision) -> bool:
    """Whether the edit of a long definition takes out nothing that the decision gives. Code that only moves stays."""
    file = touch.file
    old = next(
        (own for own in file.old.parsed.definitions if own.qualified == touch.anchor.anchor.symbol), None
    )
    if old is None or old.end - old.line < _LINES_OF_A_LONG_DEFINITION:
        return False
    removed = (file.old.lines[number - 1] for number in file.removed if old.line <= number <= old.end)
    added = (
        other.new.lines[number - 1]
        for other in change.files
        if other.role is file.role
        for number in other.added
    )
    lost = set(WORD.findall(" ".join(removed))) - set(WORD.findall(" ".join(added)))
    given_as_code = WORD.findall(" ".join(re.findall(r"`[^`\n]+`|\b\d+\b", decision.rationale)))
    # A plain word of the record counts only if the whole file has lost it, as `bcrypt` can be lost and `user` is not.
    gone = {word.lower() for word in lost.difference(WORD.findall(file.new.plain))}
    given_in_words = WORD.findall(f"{decision.title} {decision.rationale}".lower())
    return lost.isdisjoint(given_as_code) and gone.isdisjoint(given_in_words)


def _may_leave_it_intact(touch: _Touch) -> bool:
    """Whether an edit only adds, or is one of many that a test, a file, a class or a list of settings has room for."""
    types = [outer.qualified for outer in touch.file.new.parsed.definitions if outer.kind in OWNER_KINDS]
    symbol = touch.anchor.anchor.symbol
    old_words, new_words = (
        Counter(
            word
            for definition in side.parsed.definitions
            if definition.qualified == symbol
            for word in WORD.findall("\n".join(side.lines[definition.line - 1 : definition.end]))
        )
        for side in (touch.file.old, touch.file.new)
    )
    only_adds = old_words < new_words
    is_a_test = touch.file.role is Role.TEST
    is_a_section = not is_code(touch.file.language) and any(
        key.qualified == symbol and key.line < key.end for key in touch.file.new.parsed.definitions
    )
    return touch.anchor.state == CHANGED and (
        only_adds or is_a_test or is_a_section or symbol in ("", *types)
    )


def changed_decisions(change: Change) -> Iterator[Finding]:
    """Findings for the decisions that this change makes stale, and hints for the rules that cannot be checked."""
    for checked in change.decisions:
        decision, touches = checked.decision, _touches(change, checked, watched_too=True)
        # A rule with a pattern expects its code to change, so it is stale only if that code is gone.
        has_pattern = bool(decision.forbid or decision.requires)
        stale_states = (GONE,) if has_pattern else (GONE, CHANGED)
        # An anchor that is stale but untouched was stale before, which is not this change's doing.
        stale = [touch for touch in touches if touch.anchor.state in stale_states]
        if stale and checked.stale:
            anchor = stale[0].anchor
            name = (anchor.place or anchor.anchor.place).symbol or anchor
            what = anchor.how or f"`{name}` {'is gone' if anchor.state == GONE else 'changed'}"
            message = (
                f"{what[0].upper()}{what[1:]}, under decision {quoted(decision)} Either the code or the decision "
                f"must change: if it still holds, run `cf decision confirm {decision.id}`."
            )
            is_implied = len(decision.history) == 1 and decision.history[0].note.startswith("From ")
            # A proposal binds nobody yet, and a record that names many places gives most of them as background.
            is_loose = "proposed" in decision.tags or len(decision.anchors) > _FEW_ANCHORS
            is_intact = all(
                _may_leave_it_intact(touch)
                or (touch.anchor.state == CHANGED and _is_beside_the_point(change, touch, decision))
                for touch in stale
            )
            is_hint = is_implied and (is_loose or is_intact)
            yield Finding(DECISION_CHANGED, message, _places(stale), certain=not is_hint)
        elif not has_pattern and (by_glob := [touch for touch in touches if touch.anchor.anchor.is_glob]):
            message = f"Not checked, as it has no pattern: rule {quoted(decision)}"
            yield Finding(RULE_IN_FORCE, message, [by_glob[0].place], certain=False)
