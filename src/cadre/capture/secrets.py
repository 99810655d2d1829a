"""The values that are known to be secret. They are read from where they stand, and never stored."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from cadre.base.model import FileInfo, Skip
from cadre.base.secrets.file_kinds import is_local_settings, is_secret_path, text_kind_of
from cadre.base.secrets.masking import is_distinctive, secrets_in, values_in_secret_file
from cadre.base.text.decoding import decode, unix_newlines
from cadre.git import listing, objects, worktree
from cadre.git.repo import GitError, Repo

_LARGEST_FILE = 256 << 10
_MOST_HIDDEN_FILES = 200
_MAY_BE_SECRET = re.compile(
    r"(?i)(?<![^/])(?:[._]|id_)|env$|key$|secrets|credentials|tfstate|tfvars|settings\.json$|config"
)


@lru_cache(maxsize=4096)
def _values_at(repo: Repo, info: FileInfo) -> frozenset[str]:
    data = worktree.read(repo.root, info.path, info.size) or b""
    if hashlib.sha256(data).hexdigest() != info.sha256:
        try:
            data = objects.read_blob(repo, info.blob)
        except GitError:  # An uncommitted file has been saved again.
            return frozenset()
    text = unix_newlines(data.decode(info.encoding, "replace"))
    return frozenset(text[slice(*map(int, extent.split(":")))] for extent in info.secrets.split())


def files_holding_secrets(files: Iterable[FileInfo]) -> list[FileInfo]:
    return [info for info in files if info.secrets or info.skip == Skip.EXCLUDED]


def masked_values(repo: Repo, files: Iterable[FileInfo]) -> set[str]:
    """Those that are masked in these indexed files."""
    return {value for info in files if info.secrets for value in _values_at(repo, info)}


@lru_cache(maxsize=512)
def _values_in(path: str, data: bytes, is_for_secrets: bool) -> frozenset[str]:
    text = unix_newlines(decoded.text) if (decoded := decode(data)) else ""
    if is_for_secrets:
        return frozenset(values_in_secret_file(text))
    found = (text[start:end] for start, end in secrets_in(text, text_kind_of(path), only_certain=True))
    return frozenset(filter(is_distinctive, found))


def values_on_disk(repo: Repo, path: str, committed: FileInfo | None = None) -> frozenset[str]:
    """Nothing for a file that is as it was committed."""
    data = worktree.read(repo.root, path, _LARGEST_FILE) or b""
    return (
        frozenset()
        if committed and committed.sha256 == hashlib.sha256(data).hexdigest()
        else _values_in(path, data, is_secret_path(path))
    )


def values_in_secret_files(repo: Repo, untracked: Iterable[str]) -> set[str]:
    """Those in files that exist to hold secrets, and in local settings that git does not track."""
    candidates = (path for path in untracked if _MAY_BE_SECRET.search(path, path.rfind("/") + 1))
    holders = {path for path in candidates if is_secret_path(path) or is_local_settings(path)}
    holders.update(filter(is_secret_path, listing.tracked_matching(repo, _MAY_BE_SECRET)))
    found: set[str] = set()
    for path in holders:
        with suppress(OSError):
            found |= _values_in(path, worktree.read(repo.root, path, _LARGEST_FILE) or b"", True)
    return found


def values_in_hidden_files(repo: Repo, files: Iterable[FileInfo]) -> set[str]:
    """Those in the smallest of the indexed files that the user hides."""
    hidden = sorted((info.size, info.path) for info in files if info.skip == Skip.EXCLUDED)
    found: set[str] = set()
    for _, path in hidden[:_MOST_HIDDEN_FILES]:
        with suppress(OSError):
            found |= values_on_disk(repo, path)
    return found
