"""Collecting the values that are known to be secret. They are read from their files each time, and never stored."""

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
def _values_at_stored_offsets(repo: Repo, info: FileInfo) -> frozenset[str]:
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
    """Returns the secret values that were found and masked in these indexed files."""
    return {value for info in files if info.secrets for value in _values_at_stored_offsets(repo, info)}


@lru_cache(maxsize=512)
def _values_in_content(path: str, data: bytes, is_secret_file: bool) -> frozenset[str]:
    text = unix_newlines(decoded.text) if (decoded := decode(data)) else ""
    if is_secret_file:
        return frozenset(values_in_secret_file(text))
    values = (text[start:end] for start, end in secrets_in(text, text_kind_of(path), only_certain=True))
    return frozenset(filter(is_distinctive, values))


def values_on_disk(repo: Repo, path: str, committed: FileInfo | None = None) -> frozenset[str]:
    """Returns the secret values in a file on disk, or none if the file still equals `committed`."""
    data = worktree.read(repo.root, path, _LARGEST_FILE) or b""
    if committed and committed.sha256 == hashlib.sha256(data).hexdigest():
        return frozenset()
    return _values_in_content(path, data, is_secret_path(path))


def values_in_secret_files(repo: Repo, untracked: Iterable[str]) -> set[str]:
    """Returns the secret values in files such as `.env`, and in local settings that git does not track."""
    candidates = (path for path in untracked if _MAY_BE_SECRET.search(path, path.rfind("/") + 1))
    secret_files = {path for path in candidates if is_secret_path(path) or is_local_settings(path)}
    secret_files.update(filter(is_secret_path, listing.tracked_matching(repo, _MAY_BE_SECRET)))
    values: set[str] = set()
    for path in secret_files:
        with suppress(OSError):
            values |= _values_in_content(path, worktree.read(repo.root, path, _LARGEST_FILE) or b"", True)
    return values


def values_in_hidden_files(repo: Repo, files: Iterable[FileInfo]) -> set[str]:
    """Returns the secret values in the committed files that the user hides. Only the smallest files are read."""
    hidden = sorted((info.size, info.path) for info in files if info.skip == Skip.EXCLUDED)
    values: set[str] = set()
    for _, path in hidden[:_MOST_HIDDEN_FILES]:
        with suppress(OSError):
            values |= values_on_disk(repo, path)
    return values
