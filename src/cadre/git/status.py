"""How the working tree differs from a commit. git decides, since only it knows of autocrlf, LFS and sparse checkouts."""

from typing import NamedTuple

from cadre.git.repo import Repo
from cadre.text import paths

# How many fields come before the path in each kind of record.
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}


class Status(NamedTuple):
    branch: str = ""
    """Empty when HEAD is detached."""
    paths: frozenset[str] = frozenset()
    """Changed, deleted, staged and untracked files."""


def status(repo: Repo) -> Status:
    options = ("--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    branch = ""
    touched = set()
    for record in repo.run("status", "--porcelain=v2", "-z", *options).split(b"\0"):
        if record.startswith(b"# branch.head ") and not record.endswith(b" (detached)"):
            branch = record.split(b" ", 2)[2].decode(errors="replace")
        # A name that ends in a slash is a repository or worktree of its own.
        elif record[:1] in _FIELDS_BEFORE_PATH and not record.endswith(b"/"):
            touched.add(paths.from_bytes(record.split(b" ", _FIELDS_BEFORE_PATH[record[:1]])[-1]))
    return Status(branch, frozenset(touched))
