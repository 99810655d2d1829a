"""Recent commits, with their messages and files."""

from collections.abc import Collection

from cadre.base.model import Commit
from cadre.git.records import as_input, commit_records
from cadre.git.repo import GitError, Repo


def recent_ids(repo: Repo, head: str, limit: int) -> list[str]:
    """Newest first, without merges. git stops walking at the limit, however long the history."""
    return repo.run("rev-list", "--no-merges", f"--max-count={limit}", head, "--").decode().split()


def commits(repo: Repo, ids: Collection[str]) -> list[Commit]:
    """A commit without parents lists no files: it did not change them, or we cannot tell."""
    if not ids:
        return []
    # Plumbing, so that no setting of the user's changes the format. Renames would need blobs.
    try:
        listing = repo.run(
            *("diff-tree", "--stdin", "--always", "-r", "-z", "--name-only", "--no-renames"),
            *("--encoding=UTF-8", "--format=%x00%H %ct %B"),
            stdin=as_input(ids),
        )
    except GitError:
        if repo.promised_packs():
            # A treeless clone would have to download what its commits changed.
            return []
        raise
    found = []
    for header, changed in commit_records(listing):
        commit, time, message = header.split(" ", 2)
        found.append(Commit(commit, int(time or 0), message.strip(), changed))
    return found
