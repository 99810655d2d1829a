"""Completing anchors that a decision's file gives no shape for: code that an ADR names, and anchors typed by hand.

Such an anchor stands for the code as it was in the commit that last changed the file, so every clone agrees on it.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from cadre.base.model import Parsed, Role
from cadre.decisions.anchoring import MOST_ANCHORS, named_places
from cadre.decisions.code import Code
from cadre.decisions.markdown import Record
from cadre.decisions.model import ACTIVE, Anchor, Decision, Place, timestamp
from cadre.git import lineage
from cadre.syntax.languages import is_code, language_of
from cadre.syntax.roles import role_of, skip_unread

_MOST_FILES_PER_NAME = 20
_NOT_CODE = (".md", ".mdx", ".rst", ".txt")


def _lacks_shape(anchor: Anchor) -> bool:
    return not anchor.shape and not anchor.is_glob


def _last_commits(code: Code, files: Sequence[str]) -> Mapping[str, Sequence[str]]:
    """For each committed file, the commit that last changed it and that commit's time."""
    if not files or not code.past.head:
        return {}
    key = ("last commits", code.past.head, *files)
    return code.past.memo.recall(key, lambda: lineage.last_commits(code.workspace.repo, files))


def _places_that_are_gone(code: Code, commit: str, names: Sequence[str]) -> list[Place]:
    """The files and definitions that had these names at a commit, where only one thing had the name."""

    def look_up() -> list[Place]:
        repo = code.workspace.repo
        last_parts = {name.rpartition(".")[2] for name in names if "/" not in name}
        candidates = {
            path
            for files in lineage.files_with_words(repo, commit, last_parts).values()
            if len(files) <= _MOST_FILES_PER_NAME
            for path in files
            if not path.endswith(_NOT_CODE) and not code.workspace.why_withheld(path)
            if role_of(path, Parsed(language_of(path))) is not Role.DATA
            if not skip_unread(path, 0, code.workspace.settings)
        }
        outlines = code.past.outlines([(commit, path) for path in candidates])
        places = []
        for name in names:
            meanings = [
                Place(path, symbol)
                for (_, path), outline in outlines.items()
                for symbol in outline
                if f".{symbol}".endswith(f".{name}")
                # Any file of settings may have a key that is a plain word, such as `version`.
                if is_code(language_of(path)) or not (name.isalpha() and name.islower())
            ]
            if "/" in name and lineage.content_at(repo, commit, name):
                meanings.append(Place(name))
            places += meanings if len(meanings) == 1 else []
        return places

    return [Place(*place) for place in code.past.memo.recall(("named then", commit, *names), look_up)]


def _anchor_at(code: Code, place: Place, commit: str) -> Anchor:
    """An anchor for the code in a commit. Without a commit, or if that lacks the code, today's code is taken."""
    key = (commit, place.path)
    version, shapes = code.shapes_at([key])[key] if commit else ("", {})
    if place.symbol in shapes:
        return Anchor(*place, shapes[place.symbol], version, commit, committed=True)
    if shape := code.shape(place):
        return Anchor(*place, shape, code.version(place.path) or "")
    # No code has the shape "0", so a place that never existed is gone.
    return Anchor(*place, "0")


def with_implied_anchors(
    code: Code, decisions: Sequence[Decision], records: Mapping[str, Record]
) -> list[Decision]:
    """The decisions with their anchors completed. A record without a date gets the date of its last commit."""
    workspace = code.workspace
    incomplete = [
        decision.file
        for decision in decisions
        if not records[decision.file].has_id or any(map(_lacks_shape, decision.anchors))
    ]
    last = _last_commits(code, sorted(path for path in incomplete if not workspace.view.is_draft(path)))
    completed, wanted = {}, {}
    for decision in filter(lambda decision: decision.file in incomplete, decisions):
        commit, seconds = last.get(decision.file, ("", ""))
        if not decision.history[0].at:
            made = timestamp(datetime.fromtimestamp(int(seconds), UTC) if seconds else None)
            decision = decision._replace(history=(decision.history[0]._replace(at=made),))
        places = [anchor.place for anchor in decision.anchors if _lacks_shape(anchor)]
        if decision.status == ACTIVE and not records[decision.file].has_id:
            named = named_places(workspace, f"{decision.title}\n\n{decision.rationale}")
            gone = _places_that_are_gone(code, commit, named.unknown) if commit and named.unknown else []
            places = [place for place in (*named.places, *gone) if place.path != decision.file][:MOST_ANCHORS]
        completed[decision.file], wanted[decision.file] = decision, (commit, places)
    # This parses all the earlier versions with one worker, and caches them for `_anchor_at`.
    code.shapes_at({(commit, place.path) for commit, places in wanted.values() if commit for place in places})
    for path, (commit, places) in wanted.items():
        complete = (anchor for anchor in completed[path].anchors if not _lacks_shape(anchor))
        anchors = (*complete, *(_anchor_at(code, place, commit) for place in places))
        completed[path] = completed[path]._replace(anchors=anchors)
    return [completed.get(decision.file, decision) for decision in decisions]
