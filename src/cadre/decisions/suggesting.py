"""Suggesting decisions from commits whose message gives a reason, and whose code is still there."""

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
        graph, blame = workspace.graph, authorship.blame(workspace.repo, path)
        lines = [number for number, revision in enumerate(blame, 1) if revision.id == commit.id]
        owners = Counter(
            graph.enclosing_symbol(path, line) for line in lines if graph.file(path).around(line)
        )
        return next((Place(path, owner.definition.qualified) for owner, _ in owners.most_common(1)), None)
    return None


def _commits_with_reasons(workspace: Workspace, id_prefix: str) -> Iterator[tuple[Commit, str]]:
    """Each recent, small commit that gives a reason and is not yet accepted or dismissed, with a source file of it."""
    files, settled = workspace.view.files, DecisionRows(workspace.state).settled_commits()
    recent = [commit_id for commit_id, _ in workspace.view.history.newest(_SEARCHED)]
    ids = [commit_id for commit_id in recent if commit_id.startswith(id_prefix) and commit_id not in settled]
    for commit in log.commits(workspace.repo, ids):
        sources = [path for path in commit.paths if path in files and files[path].role is Role.SOURCE]
        if sources and len(commit.paths) <= _MOST_FILES and _REASON.search(body_of(commit)):
            yield commit, sources[0]


def _suggestions(workspace: Workspace, id_prefix: str = "") -> Iterator[Suggestion]:
    for commit, path in islice(_commits_with_reasons(workspace, id_prefix), _MOST_BLAMED):
        if place := _anchor(workspace, commit, path):
            commit = commit._replace(message=workspace.mask(commit.message))
            reason = f"{one_line(body_of(commit), _LONGEST_REASON)} (From commit {commit.id[:8]}.)"
            title = one_line(commit.message.partition("\n")[0], LONGEST_TITLE - 1)
            yield Suggestion(commit.id, title, reason, f"{place.path}::{place.symbol}")


def suggest(workspace: Workspace) -> Reply:
    offers = list(islice(_suggestions(workspace), _OFFERED))
    if not offers:
        return Reply.of("No recent commit gives a reason for code that is still there.", {"suggestions": []})
    blocks = [
        Block((f"{offer.commit[:8]} {offer.title}\n  {offer.anchor}\n  > {one_line(offer.rationale, 400)}",))
        for offer in offers
    ]
    advice = Block(("Nothing is stored yet. Add --accept COMMIT or --dismiss COMMIT.",), 1)
    return Reply([*blocks, advice], {"suggestions": [offer._asdict() for offer in offers]})


def settle(workspace: Workspace, commit: str, is_accepted: bool) -> Reply:
    """Accept or dismiss the suggestion from a commit, so that it is not offered again."""
    if len(commit) < 7 or not (suggestion := next(_suggestions(workspace, commit), None)):
        raise CadreError(f"{one_line(commit, 50)!r} is no open suggestion. `cf decision suggest` lists them.")
    reply = (
        record(workspace, suggestion.title, suggestion.rationale, anchors=[suggestion.anchor])
        if is_accepted
        else Reply.of(f"Dismissed {suggestion.commit[:8]}.")
    )
    with workspace.state.writing():
        DecisionRows(workspace.state).settle(suggestion.commit)
    return reply
