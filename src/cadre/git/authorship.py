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
_REVISION_FORMAT = "--format=%x00%H%n%aN%n%aE%n%at%n%s"
_COMMIT_ID = re.compile(rb"^(?:[0-9a-f]{64}|[0-9a-f]{40})\b", re.MULTILINE)


class Revision(NamedTuple):
    id: str
    """The commit id, or empty for a line that is not committed."""
    author: str
    email: str
    time: int
    subject: str
    paths: tuple[str, ...] = ()


UNCOMMITTED = Revision("", "(uncommitted)", "", 0, "")


def _ignore_rev_options(repo: Repo) -> list[str]:
    """Returns blame's options for skipping the commits in `.git-blame-ignore-revs` that this clone has."""
    listed = _COMMIT_ID.findall(worktree.read(repo.root, IGNORED_COMMITS_FILE, _LARGEST_LIST) or b"")
    if not listed:
        return []
    stdin = b"\n".join(listed[:_MOST_IGNORED]) + b"\n"
    present = repo.run("rev-list", "--ignore-missing", "--no-walk", "--stdin", stdin=stdin)
    return [f"--ignore-rev={commit}" for commit in present.decode().split()]


def blame(repo: Repo, path: str) -> list[Revision]:
    """Returns the commit that last changed each line of a committed file, as that file is on disk."""
    on_disk = (repo.root / paths.to_os(path)).exists()
    options = ["--porcelain", "--no-textconv", "--encoding=UTF-8", *_ignore_rev_options(repo)]
    if not on_disk:
        options.append("HEAD")
    try:
        listing = repo.run("blame", *options, "--", paths.to_os(path))
    except GitError as error:
        if re.search("promisor|Cannot read blob|lazy fetch", str(error)):
            raise CadreError(
                f"This partial clone lacks older versions of {paths.shown(path)}. "
                "Run `git blame` on it once to fetch them."
            ) from error
        raise
    by_id: dict[str, Revision] = {}
    lines: list[Revision] = []
    commit, headers = "", dict[str, str]()
    for record in listing.decode(errors="replace").split("\n"):
        key, _, value = record.partition(" ")
        if not record.startswith("\t"):
            commit = commit or key
            headers[key] = value
            continue
        if commit not in by_id:
            author = headers["author"], headers["author-mail"].strip("<>"), int(headers["author-time"] or 0)
            by_id[commit] = (
                Revision(commit, *author, headers["summary"]) if commit.strip("0") else UNCOMMITTED
            )
        lines.append(by_id[commit])
        commit = ""
    return lines


def log(repo: Repo, path: str = "", since: int = 0, ids: Sequence[str] = ()) -> list[Revision]:
    """Returns HEAD's commits without merges, newest first; or, given `ids`, those commits with their files."""
    selection = ["--no-merges", "--no-follow", "--no-renames", *([f"--max-age={since}"] if since > 0 else [])]
    selection += ["--no-walk=unsorted", "--name-only", "--root", *ids] if ids else ["HEAD"]
    output = ("--no-show-signature", "--no-notes", "--encoding=UTF-8", "-z", _REVISION_FORMAT)
    listing = repo.run("log", *output, *selection, "--", *([paths.to_os(path)] if path else []))
    revisions = []
    for header, changed in commit_records(listing):
        commit, author, email, time, subject = header.split("\n", 4)
        revisions.append(Revision(commit, author, email, int(time or 0), subject, changed))
    return revisions
