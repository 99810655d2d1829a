"""Who wrote which line, and who made which commits. Names and addresses go through `.mailmap`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.text import paths
from cadre.git import worktree
from cadre.git.records import commit_records
from cadre.git.repo import GitError, Repo

IGNORED_COMMITS_FILE = ".git-blame-ignore-revs"
_LARGEST_LIST = 1 << 20
_MOST_IGNORED = 1_000
_COMMIT_ID = re.compile(rb"^(?:[0-9a-f]{64}|[0-9a-f]{40})\b", re.MULTILINE)


class Revision(NamedTuple):
    id: str
    """Empty for a line that is not committed."""
    author: str
    email: str
    time: int
    subject: str
    paths: tuple[str, ...] = ()


UNCOMMITTED = Revision("", "(uncommitted)", "", 0, "")


def _ignored(repo: Repo) -> list[str]:
    """The reformatting commits that the repository lists, as far as this clone has them."""
    listed = _COMMIT_ID.findall(worktree.read(repo.root, IGNORED_COMMITS_FILE, _LARGEST_LIST) or b"")
    if not listed:
        return []
    known = repo.run(
        "rev-list",
        "--ignore-missing",
        "--no-walk",
        "--stdin",
        stdin=b"\n".join(listed[:_MOST_IGNORED]) + b"\n",
    )
    return [f"--ignore-rev={commit}" for commit in known.decode().split()]


def blame(repo: Repo, path: str) -> list[Revision]:
    """For each line of a committed file as it is on disk, the commit that last changed it."""
    on_disk = (repo.root / paths.to_os(path)).exists()
    options = (
        "--porcelain",
        "--no-textconv",
        "--encoding=UTF-8",
        *_ignored(repo),
        *(["HEAD"] if not on_disk else []),
    )
    try:
        listing = repo.run("blame", *options, "--", paths.to_os(path))
    except GitError as error:
        if re.search("promisor|Cannot read blob|lazy fetch", str(error)):
            raise CadreError(
                f"This partial clone lacks older versions of {paths.shown(path)}. "
                "Run `git blame` on it once to fetch them."
            ) from error
        raise
    known: dict[str, Revision] = {}
    lines: list[Revision] = []
    commit, facts = "", dict[str, str]()
    for record in listing.decode(errors="replace").split("\n"):
        key, _, value = record.partition(" ")
        if not record.startswith("\t"):
            commit = commit or key
            facts[key] = value
            continue
        if commit not in known:
            author = facts["author"], facts["author-mail"].strip("<>"), int(facts["author-time"] or 0)
            known[commit] = Revision(commit, *author, facts["summary"]) if commit.strip("0") else UNCOMMITTED
        lines.append(known[commit])
        commit = ""
    return lines


def _revisions(listing: bytes) -> list[Revision]:
    found = []
    for header, changed in commit_records(listing):
        commit, author, email, time, subject = header.split("\n", 4)
        found.append(Revision(commit, author, email, int(time or 0), subject, changed))
    return found


def log(repo: Repo, path: str = "", since: int = 0, ids: Sequence[str] = ()) -> list[Revision]:
    """The commits of HEAD without merges, newest first. Those named in `ids` come with their files."""
    options = [
        "--no-merges",
        "--no-show-signature",
        "--no-follow",
        "--no-renames",
        "--no-notes",
        "--encoding=UTF-8",
        "-z",
    ]
    options += ["--format=%x00%H%n%aN%n%aE%n%at%n%s", *([f"--max-age={since}"] if since > 0 else [])]
    options += ["--no-walk=unsorted", "--name-only", "--root", *ids] if ids else ["HEAD"]
    return _revisions(repo.run("log", *options, "--", *([paths.to_os(path)] if path else [])))


def renames(repo: Repo, since: int) -> dict[str, str]:
    """For each file that has moved since then, where it ended up."""
    options = (
        "--no-show-signature",
        "--format=",
        "--name-status",
        "-z",
        "--diff-filter=R",
        f"--max-age={since}",
    )
    try:
        listing = repo.run("log", *options, "-M", "HEAD", "--")
    except GitError:
        # A partial clone lacks the blobs to compare, but can still see that a file has moved unchanged.
        listing = repo.run("log", *options, "-M100%", "HEAD", "--")
    fields = [paths.from_bytes(field) for field in listing.split(b"\0")]
    moved: dict[str, str] = {}
    for old, new in zip(fields[1::3], fields[2::3], strict=False):
        moved.setdefault(old, moved.get(new, new))
    return moved
