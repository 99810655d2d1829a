"""Which files a work tree has. Unlike `git status`, this reads no content, and so starts no filter or file monitor."""

import os
import re
from collections import defaultdict, deque
from dataclasses import replace
from functools import lru_cache

from cadre.base.text import paths
from cadre.git.repo import Repo

_MOST_FOLDERS = 100
_INSTALLED_OR_CACHED = re.compile(
    r"node_modules|__pycache__|site-packages|\.(git|tox|nox|next|nuxt|gradle|\w*_?cache)"
)


def index_stamp(repo: Repo) -> tuple[int, ...] | None:
    try:
        details = (repo.git_dir / "index").stat()
    except FileNotFoundError:
        return None
    return details.st_ino, details.st_mtime_ns, details.st_size


@lru_cache(maxsize=8)
def _cached_tagged_files(repo: Repo, stamp: object) -> bytes:
    return b"\0" + repo.run("ls-files", "-v", "-z")


def tagged_files(repo: Repo) -> bytes:
    """The output of `git ls-files -v -z`, with a NUL before each entry."""
    # The cache gets a copy of `repo`, because holding the original would keep its blob reader open.
    return _cached_tagged_files(replace(repo), index_stamp(repo))


@lru_cache(maxsize=8)
def _paths_by_file_name(listing: bytes) -> dict[str, list[str]]:
    """Groups paths by file name. Many files share a name, so a pattern has far fewer names than paths to try."""
    grouped = defaultdict(list)
    for entry in paths.from_bytes(listing).split("\0"):
        grouped[entry[2:].rpartition("/")[2]].append(entry[2:])
    return grouped


@lru_cache(maxsize=16)
def _tracked_matching(listing: bytes, pattern: re.Pattern[str]) -> list[str]:
    grouped = _paths_by_file_name(listing)
    return sorted(path for name in filter(pattern.search, grouped) for path in grouped[name])


def tracked_matching(repo: Repo, pattern: re.Pattern[str]) -> list[str]:
    """Returns the tracked files whose file names match the pattern, including files in submodules."""
    return [
        f"{folder}/{path}".lstrip("/")
        for folder, repository in {"": repo, **repo.submodules}.items()
        for path in _tracked_matching(tagged_files(repository), pattern)
    ]


def untracked_files(repo: Repo) -> list[str]:
    """Returns the files that git does not track, ignored or not, including files in submodules.

    Installed packages and caches are left out, and of any other ignored folder only its first hundred folders count.
    """
    untracked = []
    for folder, repository in {"": repo, **repo.submodules}.items():
        prefix = f"{folder}/" if folder else ""
        names, too_large = [], []
        listing = repository.run("ls-files", "--others", "--directory", "-z")
        for name in map(os.fsdecode, listing.split(b"\0")[:-1]):
            below, is_whole = _files_below(repository, name) if name.endswith("/") else ([name], True)
            names += below
            too_large += [] if is_whole else [name]
        if too_large:
            rest = repository.run("ls-files", "--others", "--exclude-standard", "-z", "--", *too_large)
            names += map(os.fsdecode, rest.split(b"\0")[:-1])
        untracked += [prefix + paths.from_os(name) for name in dict.fromkeys(names)]
    return untracked


def _files_below(repo: Repo, top: str) -> tuple[list[str], bool]:
    """Returns the files under a folder, shallowest first, and whether the list is complete."""
    files, waiting, opened = list[str](), deque([top]), 0
    while waiting and opened < _MOST_FOLDERS:
        folder = waiting.popleft()
        if _INSTALLED_OR_CACHED.fullmatch(folder[:-1].rpartition("/")[2]):
            continue
        opened += 1
        try:
            entries = {
                entry.name: entry.is_dir(follow_symlinks=False)
                for entry in os.scandir(f"{repo.root}/{folder}")
            }
        except OSError:
            continue
        if "pyvenv.cfg" not in entries and ".git" not in entries:
            waiting += sorted(f"{folder}{name}/" for name, is_folder in entries.items() if is_folder)
            files += (folder + name for name, is_folder in entries.items() if not is_folder)
    return files, not waiting
