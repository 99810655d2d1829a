"""Rules that a change breaks, and decisions whose code it changes."""

from collections.abc import Iterator, Sequence

from cadre.base.errors import UsageError
from cadre.base.model import Skip
from cadre.base.text import globs
from cadre.base.text.expressions import Expression
from cadre.base.text.paths import shown
from cadre.base.text.quoting import one_line
from cadre.decisions.model import Decision, as_glob, quoted
from cadre.decisions.states import CHANGED, GONE, AnchorCheck, Checked
from cadre.features.review.change import Change
from cadre.features.review.finding import BROKEN_RULE, DECISION_CHANGED, RULE_IN_FORCE, Finding, Location
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import is_code, is_prose
from cadre.syntax.name_table import NameTable

_SECONDS_FOR_A_PATTERN = 2.0


def _changed_lines(file: FileChange, anchor: AnchorCheck) -> list[int] | None:
    """The added lines of code inside an anchor's place. None if the change does not touch its code."""
    path, symbol = anchor.place or anchor.anchor.place
    if not (
        globs.select(path, [file.path, file.old.path])
        if anchor.anchor.is_glob
        else path in (file.path, file.old.path)
    ):
        return None
    added = file.new.code(file.added)
    if not symbol:
        return added if file.changed_code or file.skip or file.status != "changed" else None
    inside = [
        number
        for definition in file.new.parsed.definitions
        if definition.qualified == symbol
        for number in added
        if definition.start <= number <= definition.end
    ]
    names = (f"{changed.definition.qualified}." for changed in file.definitions)
    is_touched = any(name.startswith(f"{symbol}.") or f"{symbol}.".startswith(name) for name in names)
    return inside if is_touched or file.skip or file.status == "deleted" else None


def _touched(
    change: Change, checked: Checked, watched_too: bool
) -> list[tuple[FileChange, AnchorCheck, list[int]]]:
    return [
        (file, anchor, lines)
        for anchor in checked.anchors
        if watched_too or not anchor.anchor.watched
        for file in change.diff.files
        if file.path != checked.decision.file and (lines := _changed_lines(file, anchor)) is not None
    ]


def _first_place(file: FileChange, lines: Sequence[int]) -> Location:
    return Location(file.path, max(next(iter(lines or [hunk.added.start for hunk in file.hunks]), 1), 1))


def _added_matches(file: FileChange, lines: Sequence[int], pattern: Expression) -> Iterator[Location]:
    """A comment breaks no rule, and neither does a line that only moved or was indented."""
    text = (
        NameTable(file.new.parsed.names)
        .without_text("\n".join(file.new.lines), strings_too=False)
        .split("\n")
    )
    moved = {file.old.lines[number - 1].strip() for number in file.removed}
    for number in lines:
        if file.new.lines[number - 1].strip() not in moved and any(pattern.matches(text[number - 1])):
            yield Location(file.path, number)


def touched_decisions(change: Change) -> list[Decision]:
    return [checked.decision for checked in change.decisions if _touched(change, checked, watched_too=True)]


def _matching_lines(change: Change, checked: Checked) -> Iterator[Location]:
    for pattern in checked.decision.forbid:
        expression = Expression(pattern, _SECONDS_FOR_A_PATTERN)
        for file, anchor, lines in _touched(change, checked, watched_too=False):
            # A rule for a folder is about its code, and not about the docs that explain the rule.
            is_doc_in_folder = is_prose(file.language) and not anchor.anchor.path.endswith(
                file.path.rpartition(".")[2]
            )
            yield from () if is_doc_in_folder else _added_matches(file, lines, expression)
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
    """A file that was changed before the part under review, and is not yet committed, counts too."""
    for checked in change.decisions:
        touched = _touched(change, checked, watched_too=False)
        for glob in checked.decision.requires if touched else ():
            uncommitted = change.workspace.status.paths if change.diff.span.target is None else ()
            if not globs.select(as_glob(glob), {*change.diff.paths, *uncommitted}):
                message = f"This changed, but no file of `{one_line(glob, 80)}` did. That breaks rule "
                yield Finding(
                    BROKEN_RULE,
                    message + quoted(checked.decision),
                    list(dict.fromkeys(_first_place(file, lines) for file, _, lines in touched)),
                )


def _is_edit_of_something_large(file: FileChange, anchor: AnchorCheck) -> bool:
    """A record that merely names a file or a class says little about any one edit inside it."""
    types = {
        definition.qualified for definition in file.new.parsed.definitions if definition.kind in OWNER_KINDS
    }
    return anchor.state == CHANGED and anchor.anchor.symbol in ("", *types)


def changed_decisions(change: Change) -> Iterator[Finding]:
    """A rule with a pattern expects its code to change. A decision that was stale before is not this change's doing."""
    for checked in change.decisions:
        decision, touched = checked.decision, _touched(change, checked, watched_too=True)
        is_checked_by_pattern = bool(decision.forbid or decision.requires)
        stale = [
            row
            for row in touched
            if row[1].state == GONE or (row[1].state == CHANGED and not is_checked_by_pattern)
        ]
        if stale and checked.stale:
            anchor = stale[0][1]
            name = (anchor.place or anchor.anchor.place).symbol or anchor
            what = anchor.how[:1].upper() + anchor.how[1:]
            what = what or f"`{name}` {'is gone' if anchor.state == GONE else 'changed'}"
            message = (
                f"{what}, under decision {quoted(decision)} Either the code or the decision must change: "
                f"if it still holds, run `cf decision confirm {decision.id}`."
            )
            is_implied = len(decision.history) == 1 and decision.history[0].note.startswith("From ")
            is_loose = is_implied and all(
                _is_edit_of_something_large(file, anchor) for file, anchor, _ in stale
            )
            yield Finding(
                DECISION_CHANGED,
                message,
                list(dict.fromkeys(_first_place(file, lines) for file, _, lines in stale)),
                certain=not is_loose,
            )
        elif not is_checked_by_pattern and (under := [row for row in touched if row[1].anchor.is_glob]):
            message = f"Not checked, as it has no pattern: rule {quoted(decision)}"
            yield Finding(RULE_IN_FORCE, message, [_first_place(under[0][0], under[0][2])], certain=False)
