"""Recent commits, with their messages and files."""

from collections.abc import Collection

from cadre.base.model import Commit
from cadre.git.records import as_input, commit_records
from cadre.git.repo import GitError, Repo


def recent_ids(repo: Repo, head: str, limit: int) -> list[str]:
    """Returns commit ids, newest first and without merges. git stops at the limit, however long the history."""
    return repo.run("rev-list", "--no-merges", f"--max-count={limit}", head, "--").decode().split()


def commits(repo: Repo, ids: Collection[str]) -> list[Commit]:
    """Reads these commits. One without parents lists no files, since a root or a shallow boundary seems to add all."""
    if not ids:
        return []
    # `diff-tree` is plumbing, so no user setting changes its format. Detecting renames would need the blobs.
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
    parsed = []
    for header, changed in commit_records(listing):
        commit, time, message = header.split(" ", 2)
        parsed.append(Commit(commit, int(time or 0), message.strip(), changed))
    return parsed
