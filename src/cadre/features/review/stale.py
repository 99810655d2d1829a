"""The decisions and docs that a change leaves behind."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text import globs
from cadre.base.text.paths import shown
from cadre.base.text.quoting import listed, one_line
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.decisions.relevance import decisions_on
from cadre.drift.docs.stale import stale_mentions
from cadre.git import diff
from cadre.graph.diffs.callers import UsedDefinition
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.diffs.definitions import How
from cadre.workspace.workspace import Workspace

_PLACES = 4


class Stale(NamedTuple):
    what: str
    why: str


def _touches(file: FileChange, anchor: str) -> bool:
    """A decision that an earlier commit made stale is not this change's doing."""
    path, _, symbol = anchor.partition("::")
    if "*" in path and globs.select(path, [file.path]):
        return True
    if path not in (shown(file.path), shown(file.old.path), file.path, file.old.path):
        return False
    names = (f"{each.definition.qualified}." for each in file.definitions)
    inside = any(name.startswith(f"{symbol}.") or f"{symbol}.".startswith(name) for name in names)
    return inside or not symbol or bool(file.skip) or file.status == "deleted"


def _decisions(workspace: Workspace, change: Diff) -> Iterator[Stale]:
    for note in decisions_on(workspace, sorted(change.paths)):
        touched = [anchor for anchor in note.anchors if any(_touches(file, anchor) for file in change.files)]
        if touched and note.state in ("changed", "gone"):
            verb = "changed" if note.state == "changed" else "is gone"
            yield Stale(
                f"Decision {note.id}, {one_line(note.title, 100)}",
                f"{', '.join(touched)} {verb}. {note.how}".strip(". "),
            )
        elif rules := [anchor for anchor in touched if "*" in anchor]:
            yield Stale(
                f"Rule {note.id}, {one_line(note.title, 100)}",
                f"it holds for {', '.join(rules)}: {one_line(note.rationale, 200)}",
            )


def _docs_of_what_is_gone(workspace: Workspace, change: Diff) -> Iterator[Stale]:
    if not any(file.removed or file.status in ("deleted", "renamed") for file in change.files):
        return
    own = diff.commits(workspace.repo, change.span) | ({""} if change.span.target is None else set())
    places: dict[str, list[str]] = {}
    for mention in stale_mentions(workspace, workspace.view.files):
        if mention.commit in own:
            places.setdefault(mention.note, []).append(f"{shown(mention.path)}:{mention.line}")
    for note, lines in places.items():
        yield Stale(listed(lines, _PLACES), note)


def _docs_of_old_calls(workspace: Workspace, change: Diff, used: Sequence[UsedDefinition]) -> Iterator[Stale]:
    """Only a compound name with one definition is sure to mean that definition in prose."""
    view = workspace.view
    for changed in (use.changed for use in used if use.breaking and use.changed.how is How.SIGNATURE):
        name = changed.definition.name
        term = terms(name)[-1:]
        if not (term and term[0].endswith(WHOLE_MARK)) or len(view.definers([name])) > 1:
            continue
        call = re.compile(rf"(?<![\w$]){re.escape(name)}\((?!\)`)")
        docs = sorted({info.path for info, _ in view.search(term) if info.role is Role.DOC} - change.paths)
        lines = [
            f"{shown(path)}:{number}"
            for path in docs
            for number, line in enumerate(workspace.source(path).lines, 1)
            if call.search(line)
        ]
        if lines:
            yield Stale(listed(lines, _PLACES), f"calls `{name}`, whose signature changed")


def stale(workspace: Workspace, change: Diff, used: Sequence[UsedDefinition]) -> list[Stale]:
    return [
        *_decisions(workspace, change),
        *_docs_of_what_is_gone(workspace, change),
        *_docs_of_old_calls(workspace, change, used),
    ]
