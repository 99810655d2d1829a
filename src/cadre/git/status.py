"""How the work tree differs from HEAD. git decides, as only it knows of autocrlf, LFS and sparse checkouts."""

import os
import re
from dataclasses import replace
from functools import lru_cache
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
    commit: str = ""
    """What HEAD was; empty before the first commit."""


def status(repo: Repo) -> Status:
    options = (
        "--branch",
        "--no-ahead-behind",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=all",
    )
    branch = commit = ""
    touched = set()
    for record in repo.run("status", "--porcelain=v2", "-z", *options).split(b"\0"):
        if record.startswith(b"# branch.head ") and not record.endswith(b" (detached)"):
            branch = record.split(b" ", 2)[2].decode(errors="replace")
        elif record.startswith(b"# branch.oid ") and not record.endswith(b" (initial)"):
            commit = record.split()[2].decode()
        # A name that ends in a slash is a repository or worktree of its own.
        elif record[:1] in _FIELDS_BEFORE_PATH and not record.endswith(b"/"):
            touched.add(paths.from_bytes(record.split(b" ", _FIELDS_BEFORE_PATH[record[:1]])[-1]))
    return Status(branch, frozenset(touched | _unwatched(repo)), commit)


def _unwatched(repo: Repo) -> set[str]:
    """Files that git was told not to look at. With `skip-worktree`, being absent is no change."""
    try:
        details = (repo.git_dir / "index").stat()
    except FileNotFoundError:
        return set()
    # A copy, or the cache would keep the caller's blob reader open.
    flagged = _flagged(replace(repo), (details.st_ino, details.st_mtime_ns, details.st_size))
    return {
        paths.from_bytes(name)
        for tag, name in flagged
        if tag == b"h" or os.path.lexists(repo.root / os.fsdecode(name))
    }


@lru_cache(maxsize=4)
def _flagged(repo: Repo, index_version: object) -> list[tuple[bytes, bytes]]:
    flagged = re.findall(b"\0([hsS]) ([^\0]+)", b"\0" + repo.run("ls-files", "-v", "-z"))
    # In a sparse checkout git itself clears the flag of a file that is present.
    if flagged and repo.run("config", "--bool", "core.sparseCheckout", ok=(0, 1)).strip() == b"true":
        return [(tag, name) for tag, name in flagged if tag == b"h"]
    return flagged
