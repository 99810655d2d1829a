"""How HEAD has moved since some moment."""

from cadre.base.text import paths
from cadre.git.objects import tree
from cadre.git.repo import Repo

_MOST_ENTRIES = 500


def differing_paths(repo: Repo, before: str, after: str) -> set[str]:
    """An empty commit id stands for the time before the first commit."""
    if not (before and after):
        return set(tree(repo, before or after)) if before or after else set()
    listing = repo.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)
    return set(map(paths.from_bytes, listing.split(b"\0")[:-1]))


def moves_without_committing(repo: Repo, start: str, since: float) -> list[tuple[str, str]]:
    """From and to which commit HEAD went by a pull, a rebase, a reset or a switch, oldest first.

    Such steps in a row count as one move. If the log does not lead back to `start`, all of the way counts as one.
    """
    log = repo.run(
        "log",
        "-g",
        f"-{_MOST_ENTRIES}",
        "--no-show-signature",
        "--date=unix",
        "--format=%H %gd %gs",
        "HEAD",
        "--",
        ok=(0, 128),
    )
    steps: list[tuple[str, bool]] = []
    for entry in log.decode(errors="replace").splitlines():
        commit, selector, action = f"{entry} ".split(" ", 2)
        if commit == start and int(selector.rpartition("{")[2].rstrip("}")) <= since:
            break
        steps.append(
            (
                commit,
                action.startswith("commit") and not action.startswith(("commit (merge", "commit (cherry")),
            )
        )
    else:
        if start or not steps:
            return [(start, repo.head() or "")]
    moves, before, is_moving = list[tuple[str, str]](), start, False
    for commit, is_own in reversed(steps):
        if not is_own:
            moves.append((moves.pop()[0] if is_moving else before, commit))
        before, is_moving = commit, not is_own
    return moves
