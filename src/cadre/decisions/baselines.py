"""What anchored code looked like when its decision was made or last confirmed."""

from typing import NamedTuple

from cadre.decisions.code import Code, version_of
from cadre.decisions.model import Anchor
from cadre.git import lineage
from cadre.store.decisions import DecisionRows

_MOST_VERSIONS = 30


class Baseline(NamedTuple):
    anchor: Anchor
    """The anchor, whose `commit` is the one from which renames are followed."""
    text: str | None
    """The anchored code at that time. None if this clone does not have it."""


def baseline_of(code: Code, anchor: Anchor, is_in_file: bool) -> Baseline:
    """The baseline of an anchor. For a decision in a file it comes from HEAD's history, which every clone shares."""
    if not is_in_file:
        return Baseline(anchor, DecisionRows(code.workspace.state).code(anchor.version, anchor.symbol))
    if anchor.is_glob or not code.past.head or code.is_hidden(anchor.path):
        return Baseline(anchor._replace(commit=""), None)
    key = ("baseline", code.past.head, anchor.commit, anchor.path, anchor.symbol, anchor.version)
    commit, text = code.past.memo.recall(key, lambda: _from_history(code, anchor))
    return Baseline(anchor._replace(commit=commit), text)


def _from_history(code: Code, anchor: Anchor) -> tuple[str, str | None]:
    """The commit of HEAD that holds the anchored code, and that code.

    The anchor's own commit will not do if the code was uncommitted then, or if that commit has been rebased.
    """
    repo = code.workspace.repo
    is_ancestor = anchor.commit and lineage.fork_point(repo, anchor.commit) == anchor.commit
    origin = anchor.commit if is_ancestor and anchor.committed else _commit_with_code(code, anchor)
    if not origin:
        return anchor.commit if is_ancestor else "", None
    return origin, code.past.code([(origin, anchor.path)])[origin, anchor.path].get(anchor.symbol)


def _commit_with_code(code: Code, anchor: Anchor) -> str:
    """The newest commit with the anchor's version of the file, or else with code of its shape. Empty if none."""
    repo = code.workspace.repo
    commits = lineage.commits_touching(repo, [anchor.path], "", _MOST_VERSIONS)
    for commit in commits:
        if version_of(lineage.content_at(repo, commit, anchor.path)) == anchor.version:
            return commit
    earlier = code.shapes_at([(commit, anchor.path) for commit in commits])
    return next(
        (commit for (commit, _), (_, shapes) in earlier.items() if anchor.shape in shapes.values()), ""
    )
