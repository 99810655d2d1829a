"""Reading the working tree without ever following a symlink."""

import hashlib
import os
import stat
from collections.abc import Collection, Sequence
from pathlib import Path

from cadre.base.model import Fingerprint, Skip
from cadre.base.text import paths
from cadre.git.records import as_input
from cadre.git.repo import Repo

_PATHS_AT_ONCE = 200


def location(root: Path, path: str) -> Path | None:
    """Returns where a repository path is on disk, or None if one of its parent folders is a symlink."""
    file = root / paths.to_os(path)
    return file if os.path.realpath(file.parent) == str(file.parent) else None


def fingerprint(root: Path, path: str, read_up_to: int) -> Fingerprint | None:
    """Returns a file's hash and size, or None if there is no file. One over `read_up_to` bytes is not hashed."""
    file = location(root, path)
    try:
        details = file.lstat() if file else None
        if file is None or details is None or stat.S_ISDIR(details.st_mode):
            return None
        if not stat.S_ISREG(details.st_mode):
            return Fingerprint("", 0, Skip.SYMLINK if stat.S_ISLNK(details.st_mode) else Skip.UNREADABLE)
        digest = hashlib.sha256(file.read_bytes()).hexdigest() if details.st_size <= read_up_to else ""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Fingerprint("", 0, Skip.UNREADABLE)
    return Fingerprint(digest, details.st_size)


def read(root: Path, path: str, limit: int) -> bytes | None:
    """Returns a file's content, or None unless the path is a regular file of at most `limit` bytes."""
    file = location(root, path)
    if file is None or file.is_symlink() or not file.is_file() or file.stat().st_size > limit:
        return None
    return file.read_bytes()


def any_has_a_word(repo: Repo, files: Sequence[str], words: Collection[str]) -> bool:
    """Whether one of the files has one of the words, in upper or lower case."""
    search = ("grep", "--untracked", "--no-exclude-standard", "-l", "-w", "-i", "-a", "-F", "-f", "-", "--")
    batches = (files[start : start + _PATHS_AT_ONCE] for start in range(0, len(files), _PATHS_AT_ONCE))
    return any(
        repo.run(*search, *map(paths.to_os, batch), stdin=as_input(words), ok=(0, 1)) for batch in batches
    )
