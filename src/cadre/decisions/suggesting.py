"""Decisions to be had from commits that give a reason, and whose code is still there."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Commit, Role
from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import one_line
from cadre.decisions.model import LONGEST_TITLE, Place
from cadre.decisions.recording import record
from cadre.git import authorship, log
from cadre.route.commits import body_of
from cadre.store.decisions import DecisionRows
from cadre.workspace.workspace import Workspace

_SEARCHED = 2_000
_MOST_FILES = 6
_MOST_BLAMED = 30
_OFFERED = 8
_LONGEST_REASON = 1_500
_REASON = re.compile(
    r"(?i)\b(?:because|so that|in order to|to (?:avoid|prevent)|otherwise|rather than|on purpose)\b"
)


class Suggestion(NamedTuple):
    commit: str
    title: str
    rationale: str
    anchor: str


def _anchor(workspace: Workspace, commit: Commit, path: str) -> Place | None:
    """The definition that holds most of the commit's surviving lines."""
    with suppress(CadreError):
        lines = (
            number
            for number, each in enumerate(authorship.blame(workspace.repo, path), 1)
            if each.id == commit.id
        )
        owners = Counter(
            workspace.graph.step_at(path, line) for line in lines if workspace.graph.file(path).around(line)
        )
        return next((Place(path, each.definition.qualified) for each, _ in owners.most_common(1)), None)
    return None


def _suggestions(workspace: Workspace, only: str = "") -> Iterator[Suggestion]:
    files, settled = workspace.view.files, DecisionRows(workspace.state).settled_commits()
    recent = [
        each
        for each, _ in workspace.view.history.newest(_SEARCHED)
        if each.startswith(only) and each not in settled
    ]
    reasoned = (
        each
        for each in log.commits(workspace.repo, recent)
        if len(each.paths) <= _MOST_FILES and _REASON.search(body_of(each))
    )
    pairs = (
        (each, path)
        for each in reasoned
        for path in [path for path in each.paths if path in files and files[path].role is Role.SOURCE][:1]
    )
    for commit, path in islice(pairs, _MOST_BLAMED):
        if place := _anchor(workspace, commit, path):
            commit = commit._replace(message=workspace.mask(commit.message))
            reason = f"{one_line(body_of(commit), _LONGEST_REASON)} (From commit {commit.id[:8]}.)"
            title = one_line(commit.message.partition("\n")[0], LONGEST_TITLE - 1)
            yield Suggestion(commit.id, title, reason, f"{place.path}::{place.symbol}")


def suggest(workspace: Workspace) -> Reply:
    found = list(islice(_suggestions(workspace), _OFFERED))
    if not found:
        return Reply.of("No recent commit gives a reason for code that is still there.", {"suggestions": []})
    blocks = [
        Block((f"{each.commit[:8]} {each.title}\n  {each.anchor}\n  > {one_line(each.rationale, 400)}",))
        for each in found
    ]
    advice = Block(("Nothing is stored yet. Add --accept COMMIT or --dismiss COMMIT.",), 1)
    return Reply([*blocks, advice], {"suggestions": [each._asdict() for each in found]})


def settle(workspace: Workspace, commit: str, is_accepted: bool) -> Reply:
    if len(commit) < 7 or not (found := next(_suggestions(workspace, commit), None)):
        raise CadreError(f"{one_line(commit, 50)!r} is no open suggestion. `cf decision suggest` lists them.")
    reply = (
        record(workspace, found.title, found.rationale, anchors=[found.anchor])
        if is_accepted
        else Reply.of(f"Dismissed {found.commit[:8]}.")
    )
    with workspace.state.writing():
        DecisionRows(workspace.state).settle(found.commit)
    return reply
