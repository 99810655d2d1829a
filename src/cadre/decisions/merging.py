"""Whether the branch that a decision was made on has been merged here.

Rebases, squashes and cherry-picks give commits new ids, so if a commit is no ancestor of HEAD, its changed lines are
looked for in HEAD's history.
"""

from cadre.decisions.code import Code
from cadre.decisions.model import Anchor, Decision
from cadre.git import lineage
from cadre.git.repo import Repo
from cadre.graph.renames import WORD
from cadre.store.decisions import DecisionRows

_MOST_FILES_COMPARED = 100


def is_unmerged(code: Code, anchor: Anchor, is_outside_head: bool, is_fresh: bool) -> bool:
    """Whether the work that an anchor from another branch was made on is missing from this branch."""
    # Uncommitted code may have been carried over to this branch.
    if not is_outside_head and (anchor.committed or is_fresh or code.workspace.view.is_draft(anchor.path)):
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
    """The anchored lines that were not committed when the anchor was made, as the added lines of a diff."""
    if anchor.committed:
        return set()
    committed = code.past.text((anchor.commit, anchor.path))
    anchored = DecisionRows(code.workspace.state).code(anchor.version, anchor.symbol) or ""
    return {f"+{line}" for line in set(anchored.split("\n")) - set(committed.split("\n"))}


def _share_landed(repo: Repo, fork: str, commit: str, path: str, uncommitted: set[str]) -> float:
    """The share of the lines changed from `fork` to `commit` that HEAD's history changes too.

    If any of those lines are in `path`, only that file is compared.
    """
    touched = sorted({name for change in lineage.file_changes(repo, fork, commit) for name in change if name})
    if not touched and not uncommitted:
        return 1.0
    compared = [path] if path in touched or uncommitted else touched[:_MOST_FILES_COMPARED]
    wanted = _signs_and_words(lineage.changed_lines(repo, [f"{commit} {fork}"], compared) | uncommitted)
    landed = _signs_and_words(lineage.lines_changed_since(repo, fork, compared))
    return len(wanted & landed) / len(wanted) if wanted else 1.0


def _signs_and_words(diff_lines: set[str]) -> set[tuple[str, ...]]:
    """Each diff line as its sign and its words. Lines of mere punctuation would match anywhere, and are left out."""
    return {(line[0], *words) for line in diff_lines if (words := WORD.findall(line))}
