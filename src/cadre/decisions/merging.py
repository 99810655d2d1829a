"""Whether the branch that a decision was made on has been merged here.

Rebases, squashes and cherry-picks give commits new ids, so where ancestry says no, the changed lines decide.
"""

from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Decision
from cadre.drift.likeness import share_found, telling_lines
from cadre.drift.past import text_at
from cadre.git import lineage
from cadre.git.repo import Repo
from cadre.store.decisions import DecisionRows

_MOST_FILES_COMPARED = 100


def is_unmerged(code: Code, anchor: Anchor, outside_head: bool, fresh: bool) -> bool:
    """For an anchor from another branch. `outside_head`: its commit is no ancestor of HEAD."""
    # Uncommitted code may have been carried over to this branch.
    if not outside_head and (anchor.committed or fresh or code.workspace.view.is_draft(anchor.path)):
        return False
    key = ("landed", code.past.head, anchor.commit, anchor.branch, anchor.path, anchor.symbol, anchor.version)
    return not code.past.memo.recall(key, lambda: _has_landed(code, anchor))


def was_made_elsewhere(code: Code, decision: Decision) -> bool:
    """Whether the commit that a decision was recorded at is on a branch whose work is not here."""
    commit = decision.history[0].commit
    if not commit or not code.past.head or not code.past.outside_head([commit]):
        return False
    return not _has_landed(code, Anchor("", commit=commit, committed=True))


def _has_landed(code: Code, anchor: Anchor) -> bool:
    repo = code.workspace.repo
    if not (fork := lineage.fork_point(repo, anchor.commit)):
        # An unknown commit, or a shallow clone: only the code itself can tell.
        return True
    tip = lineage.branch_tip(repo, anchor.branch) if anchor.branch else ""
    if tip and tip != anchor.commit:
        tip_fork = lineage.fork_point(repo, tip)
        if tip_fork == tip or (tip_fork and _share_landed(repo, tip_fork, tip, anchor.path, set()) > 0.5):
            return True
    share = _share_landed(repo, fork, anchor.commit, anchor.path, _uncommitted_lines(code, anchor))
    # A deleted branch may have gone on after the decision, so a small part of the work is evidence enough.
    return share > 0.5 if tip else share > 0


def _uncommitted_lines(code: Code, anchor: Anchor) -> set[str]:
    if anchor.committed:
        return set()
    workspace = code.workspace
    committed = text_at(workspace.repo, workspace.settings.encodings, (anchor.commit, anchor.path))
    anchored = DecisionRows(workspace.state).code(anchor.version, anchor.symbol) or ""
    return {f"+{line}" for line in set(anchored.split("\n")) - set(committed.split("\n"))}


def _share_landed(repo: Repo, fork: str, commit: str, path: str, more_lines: set[str]) -> float:
    """How much of the work from `fork` to `commit` was also done here: that on `path`, if there is any."""
    touched = sorted({name for change in lineage.file_changes(repo, fork, commit) for name in change if name})
    if not touched and not more_lines:
        return 1.0
    compared = [path] if path in touched or more_lines else touched[:_MOST_FILES_COMPARED]
    theirs = lineage.changed_lines(repo, [f"{commit} {fork}"], compared) | more_lines
    return share_found(
        telling_lines(theirs), telling_lines(lineage.lines_changed_since(repo, fork, compared))
    )
