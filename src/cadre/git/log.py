"""Recent commits, with their messages and files."""

from collections.abc import Collection

from cadre.git.repo import GitError, Repo
from cadre.model import Commit
from cadre.text import paths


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
            stdin="".join(f"{commit}\n" for commit in ids).encode(),
        )
    except GitError:
        if repo.promised_packs():
            # A treeless clone would have to download what its commits changed.
            return []
        raise
    found = []
    for record in (b"\0" + listing).removesuffix(b"\0").split(b"\0\0")[1:]:
        header, _, names = record.partition(b"\0")
        commit, time, message = header.decode(errors="replace").split(" ", 2)
        changed = names.removeprefix(b"\n").split(b"\0") if names else []
        found.append(Commit(commit, int(time or 0), message.strip(), tuple(map(paths.from_bytes, changed))))
    return found
