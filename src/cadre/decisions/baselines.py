"""What anchored code looked like when its decision was made or last confirmed."""

from typing import NamedTuple

from cadre.decisions.code import Code, version_of
from cadre.decisions.model import Anchor
from cadre.git import lineage
from cadre.store.decisions import DecisionRows

_MOST_VERSIONS = 30


class Baseline(NamedTuple):
    anchor: Anchor
    """Its `commit` is where following a rename starts."""
    text: str | None
    """None if the text cannot be had."""


def baseline_of(code: Code, anchor: Anchor, is_in_file: bool) -> Baseline:
    """For a decision in a file, only HEAD's history is asked, because every clone has that and nothing else."""
    if not is_in_file:
        return Baseline(anchor, DecisionRows(code.workspace.state).code(anchor.version, anchor.symbol))
    if anchor.is_glob or not code.past.head or code.is_hidden(anchor.path):
        return Baseline(anchor._replace(commit=""), None)
    key = ("baseline", code.past.head, anchor.commit, anchor.path, anchor.symbol, anchor.version)
    commit, text = code.past.memo.recall(key, lambda: _from_history(code, anchor))
    return Baseline(anchor._replace(commit=commit), text)


def _from_history(code: Code, anchor: Anchor) -> tuple[str, str | None]:
    """The anchor's own commit may lack the code, which was not committed yet, or may itself have been rebased."""
    repo = code.workspace.repo
    own = (
        [anchor.commit] if anchor.commit and lineage.fork_point(repo, anchor.commit) == anchor.commit else []
    )
    if own and anchor.committed:
        origin = anchor.commit
    else:
        commits = lineage.touching(repo, [anchor.path], "", _MOST_VERSIONS)
        origin = _with_same_file(code, anchor, commits) or _with_same_code(code, anchor, commits)
    if not origin:
        return "".join(own), None
    return origin, code.past.code([(origin, anchor.path)])[origin, anchor.path].get(anchor.symbol)


def _with_same_file(code: Code, anchor: Anchor, commits: list[str]) -> str:
    contents = ((commit, lineage.content_at(code.workspace.repo, commit, anchor.path)) for commit in commits)
    return next((commit for commit, content in contents if version_of(content) == anchor.version), "")


def _with_same_code(code: Code, anchor: Anchor, commits: list[str]) -> str:
    code.load_earlier([(commit, anchor.path) for commit in commits])
    return next(
        (commit for commit in commits if anchor.shape in code.shapes_at(commit, anchor.path)[1].values()), ""
    )
