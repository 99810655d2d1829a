"""How the work tree differs from HEAD. git decides, as only it knows of autocrlf, LFS and sparse checkouts."""

import os
import re
from typing import NamedTuple

from cadre.git.repo import Repo
from cadre.text import paths

# How many fields come before the path in each kind of record.
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}


class Status(NamedTuple):
    branch: str = ""
    """Empty when HEAD is detached."""
    paths: frozenset[str] = frozenset()
    """Every file that may differ from HEAD: changed, deleted, staged or untracked."""


def status(repo: Repo) -> Status:
    options = (
        "--branch",
        "--no-ahead-behind",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=all",
    )
    branch = ""
    touched = set()
    for record in repo.run("status", "--porcelain=v2", "-z", *options).split(b"\0"):
        if record.startswith(b"# branch.head ") and not record.endswith(b" (detached)"):
            branch = record.split(b" ", 2)[2].decode(errors="replace")
        # A name that ends in a slash is a repository or worktree of its own.
        elif record[:1] in _FIELDS_BEFORE_PATH and not record.endswith(b"/"):
            touched.add(paths.from_bytes(record.split(b" ", _FIELDS_BEFORE_PATH[record[:1]])[-1]))
    return Status(branch, frozenset(touched | _unwatched(repo)))


def _unwatched(repo: Repo) -> set[str]:
    """Files on disk that git was told not to look at, by `assume-unchanged` or `skip-worktree`."""
    # In a sparse checkout git itself clears the flag of a file that is present.
    tags = b"h" if (repo.git_dir / "info" / "sparse-checkout").exists() else b"hsS"
    flagged = re.findall(b"\0[" + tags + b"] ([^\0]+)", b"\0" + repo.run("ls-files", "-v", "-z"))
    return {paths.from_bytes(name) for name in flagged if os.path.lexists(repo.root / os.fsdecode(name))}
