"""How HEAD has moved since some moment."""

from cadre.base.text import paths
from cadre.git.objects import tree
from cadre.git.repo import Repo

_MOST_ENTRIES = 500


def differing_paths(repo: Repo, before: str, after: str) -> set[str]:
    """Returns the paths that differ between two commits. An empty id stands for the state before the first commit."""
    if not (before and after):
        return set(tree(repo, before or after)) if before or after else set()
    listing = repo.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)
    return set(map(paths.from_bytes, listing.split(b"\0")[:-1]))


def moves_without_committing(repo: Repo, start: str, since: float) -> list[tuple[str, str]]:
    """Returns (from, to) commits for each time that a pull, rebase, reset or switch moved HEAD, oldest first.

    Consecutive steps count as one move. If the reflog does not reach back to `start`, the whole way is one move.
    """
    output = ("--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    log = repo.run("log", "-g", f"-{_MOST_ENTRIES}", *output, "HEAD", "--", ok=(0, 128))
    steps: list[tuple[str, bool]] = []
    for entry in log.decode(errors="replace").splitlines():
        commit, selector, action = f"{entry} ".split(" ", 2)
        if commit == start and int(selector.rpartition("{")[2].rstrip("}")) <= since:
            break
        is_imported = action.startswith(("commit (merge", "commit (cherry"))
        steps.append((commit, action.startswith("commit") and not is_imported))
    else:
        if start or not steps:
            return [(start, repo.head() or "")]
    moves, before, is_moving = list[tuple[str, str]](), start, False
    for commit, is_new_work in reversed(steps):
        if not is_new_work:
            moves.append((moves.pop()[0] if is_moving else before, commit))
        before, is_moving = commit, not is_new_work
    return moves
