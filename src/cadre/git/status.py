"""How the work tree differs from HEAD. git decides, as only it knows of autocrlf, LFS and sparse checkouts."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cadre.base.text import paths
from cadre.git.listing import index_stamp, tagged_files
from cadre.git.objects import tree
from cadre.git.repo import Repo

# How many fields come before the path in each kind of record.
_FIELDS_BEFORE_PATH = {b"1": 8, b"u": 10, b"?": 1}


class Status(NamedTuple):
    branch: str = ""
    """The branch's name, or empty when HEAD is detached."""
    paths: frozenset[str] = frozenset()
    """Every file that may differ from HEAD: changed, deleted, staged or untracked."""
    commit: str = ""
    """The commit at HEAD when git ran, or empty before the first commit."""
    untracked: frozenset[str] = frozenset()


def status(repo: Repo) -> Status:
    output = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind")
    selection = ("--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    branch = commit = ""
    touched, untracked = set[str](), set[str]()
    for record in repo.run("status", *output, *selection).split(b"\0"):
        if record.startswith(b"# branch.head ") and not record.endswith(b" (detached)"):
            branch = record.split(b" ", 2)[2].decode(errors="replace")
        elif record.startswith(b"# branch.oid ") and not record.endswith(b" (initial)"):
            commit = record.split()[2].decode()
        # A name that ends in a slash is a repository or worktree of its own.
        elif record[:1] in _FIELDS_BEFORE_PATH and not record.endswith(b"/"):
            path = paths.from_bytes(record.split(b" ", _FIELDS_BEFORE_PATH[record[:1]])[-1])
            (untracked if record.startswith(b"?") else touched).add(path)
    untracked = _without_virtualenvs(untracked)
    touched |= untracked | _unwatched(repo) | _changed_in_submodules(repo, commit)
    return Status(branch, frozenset(touched), commit, frozenset(untracked))


def _without_virtualenvs(untracked: set[str]) -> set[str]:
    """Drops the files of virtual environments, which are no part of the project even if git does not ignore them."""
    environments = tuple(
        path.removesuffix("pyvenv.cfg") for path in untracked if path.endswith("/pyvenv.cfg")
    )
    return {path for path in untracked if not path.startswith(environments)}


def _changed_in_submodules(repo: Repo, commit: str) -> set[str]:
    """Returns the files in submodules that differ from the submodule commits that `commit` records."""
    touched = set()
    for folder, submodule in repo.submodules.items():
        if any(folder.startswith(f"{outer}/") for outer in repo.submodules):
            continue
        touched |= {f"{folder}/{path}" for path in status(submodule).paths}
        recorded = repo.run(
            "rev-parse", "--verify", "--quiet", f"{commit}:{paths.to_os(folder)}", ok=(0, 1, 128)
        )
        before, now = submodule.find_commit(recorded.decode().strip()), submodule.head()
        if now and now != before:
            differing = tree(submodule, now).items() ^ (tree(submodule, before) if before else {}).items()
            touched |= {f"{folder}/{path}" for path, _ in differing}
    return touched


def _unwatched(repo: Repo) -> set[str]:
    """Returns the `assume-unchanged` files, and the `skip-worktree` files that are on disk. git status skips both."""
    flagged = _flagged_files(replace(repo), index_stamp(repo))
    return {
        paths.from_bytes(name)
        for tag, name in flagged
        if tag == b"h" or os.path.lexists(repo.root / os.fsdecode(name))
    }


@lru_cache(maxsize=4)
def _flagged_files(repo: Repo, stamp: object) -> list[tuple[bytes, bytes]]:
    flagged = re.findall(b"\0([hsS]) ([^\0]+)", tagged_files(repo))
    # In a sparse checkout git itself clears the flag of a file that is present.
    if flagged and repo.run("config", "--bool", "core.sparseCheckout", ok=(0, 1)).strip() == b"true":
        return [(tag, name) for tag, name in flagged if tag == b"h"]
    return flagged
