"""Writing several files so that, whatever happens, all of them change or none.

The old and new bytes first go to a journal in the cache folder. Files are then written in place, which keeps their
links, owners and modes, and leaves nothing else in the work tree. If the process dies, the next call finds the
journal and undoes or finishes the edit.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import BusyError, CadreError
from cadre.base.text import paths
from cadre.base.text.quoting import counted, listed
from cadre.git import worktree
from cadre.store.locations import fallback_path
from cadre.workspace.workspace import Workspace

_JOURNAL, _DRAFT, _PROGRESS, _LOCK = "edit-journal.zip", "edit-journal.part", "edit-progress", "edit.lock"
_LOCK_SECONDS = 30
_LARGEST_FILE = 1 << 27
_NOTHING_WRITTEN = "Nothing was written."


class Rewrite(NamedTuple):
    path: str
    before: bytes | None
    """The file's old content. None for a new file."""
    after: bytes


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / _LOCK, timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise BusyError(f"Another edit is still under way. {_NOTHING_WRITTEN} Try again.") from error


def _put(root: Path, path: str, data: bytes | None) -> None:
    """Write a file in place, or delete it if `data` is None."""
    if (file := worktree.location(root, path)) is None or file.is_symlink():
        raise CadreError(f"{paths.shown(path)} is behind a symlink. {_NOTHING_WRITTEN}")
    if data is None:
        file.unlink(missing_ok=True)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    # The file is not emptied first, so that undoing the write needs no free space on the disk.
    with file.open("r+b" if file.exists() else "xb") as stream:
        stream.write(data)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())


def _is_half_written(content: bytes | None, before: bytes, after: bytes) -> bool:
    """Whether `content` is what an interrupted write leaves, either of `after` over `before` or the reverse."""
    if content is None:
        return False
    for new, old in ((before, after), (after, before)):
        written = len(os.path.commonprefix([content, new]))  # noqa: RUF071
        if content[written:] == old[written:]:
            return True
    return False


def _write_journal(folder: Path, rewrites: Sequence[Rewrite], new_folders: Sequence[str]) -> None:
    from zipfile import ZipFile

    (folder / _PROGRESS).write_bytes(b"")
    with open(folder / _DRAFT, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        with ZipFile(stream, "w") as journal:
            journal.writestr("paths", json.dumps([[rewrite.path for rewrite in rewrites], new_folders]))
            for number, (_, before, after) in enumerate(rewrites):
                journal.writestr(f"after{number}", after)
                if before is not None:
                    journal.writestr(f"before{number}", before)
        stream.flush()
        os.fsync(stream.fileno())
    (folder / _DRAFT).replace(folder / _JOURNAL)


def _read_journal(folder: Path) -> tuple[list[Rewrite], list[str]]:
    from zipfile import ZipFile

    with ZipFile(folder / _JOURNAL) as journal:
        parts = {name: journal.read(name) for name in journal.namelist()}
    names, new_folders = json.loads(parts["paths"])
    rewrites = [Rewrite(path, parts.get(f"before{n}"), parts[f"after{n}"]) for n, path in enumerate(names)]
    return rewrites, new_folders


def _delete_journal(folder: Path) -> None:
    for name in (_JOURNAL, _DRAFT, _PROGRESS):
        (folder / name).unlink(missing_ok=True)


def _recover(root: Path, folder: Path) -> str:
    """Undo the journal's edit, or finish it if the user has built on it. Returns a message for the user."""
    rewrites, new_folders = _read_journal(folder)
    # The progress file gets one byte as each write begins, so all but the last of these writes were completed.
    begun = (folder / _PROGRESS).stat().st_size if (folder / _PROGRESS).exists() else 0
    completed = rewrites[: max(begun - 1, 0)]
    on_disk = {path: worktree.read(root, path, _LARGEST_FILE) for path, _, _ in rewrites}
    user_edited = [
        path
        for number, (path, before, after) in enumerate(rewrites)
        if on_disk[path] not in (before, after)
        and not (number < begun and _is_half_written(on_disk[path], before or b"", after))
    ]
    user_reverted = any(on_disk[path] == before for path, before, _ in completed)
    user_built_on_edit = user_edited and set(user_edited) <= {rewrite.path for rewrite in completed}
    finish = user_built_on_edit and not user_reverted
    for path, before, after in rewrites:
        if path not in user_edited and on_disk[path] != (wanted := after if finish else before):
            _put(root, path, wanted)
    for name in () if finish else reversed(new_folders):
        with suppress(OSError):
            (root / name).rmdir()
    _delete_journal(folder)
    outcome = "finished" if finish else "undone"
    message = f"An edit of {counted(len(rewrites), 'file')} was interrupted, and has been {outcome}."
    if user_edited:
        message += f" Changed since, and left alone: {listed(list(map(paths.shown, user_edited)), 5)}."
    return message


def recover_edit(workspace: Workspace) -> None:
    """Undo or finish an edit that was interrupted. The gateway runs this at the start of every call."""
    try:
        usual_folder = workspace.locations.worktree
    except CadreError:
        return  # The call itself will say what is wrong, if it needs a repository.
    for folder in (usual_folder, fallback_path(usual_folder)):
        has_journal = any(os.path.lexists(folder / name) for name in (_JOURNAL, _DRAFT))
        if has_journal and folder == workspace.cache_folder:
            with _locked(folder):
                _recover_if_interrupted(workspace, folder)


def _recover_if_interrupted(workspace: Workspace, folder: Path) -> None:
    if (folder / _JOURNAL).exists():
        workspace.warn(_recover(workspace.repo.root, folder))
    _delete_journal(folder)


def _require_unchanged_and_writable(root: Path, rewrite: Rewrite) -> None:
    shown, file = paths.shown(rewrite.path), root / paths.to_os(rewrite.path)
    if worktree.read(root, rewrite.path, _LARGEST_FILE) != rewrite.before:
        raise CadreError(
            f"{shown} has just changed, or is not checked out. {_NOTHING_WRITTEN} Read it again."
        )
    if rewrite.before is not None and not file.stat().st_mode & 0o200:
        raise CadreError(f"{shown} is read-only. {_NOTHING_WRITTEN}")


def write_all(workspace: Workspace, rewrites: Sequence[Rewrite]) -> None:
    workspace.require_edits()
    root, folder = workspace.repo.root, workspace.cache_folder
    with _locked(folder):
        _recover_if_interrupted(workspace, folder)
        for rewrite in rewrites:
            _require_unchanged_and_writable(root, rewrite)
        parents = {str(parent) for path, _, _ in rewrites for parent in Path(paths.to_os(path)).parents}
        current = rewrites[0]
        try:
            _write_journal(
                folder, rewrites, sorted(parent for parent in parents if not (root / parent).exists())
            )
            with (folder / _PROGRESS).open("ab", buffering=0) as progress:
                for current in rewrites:
                    _require_unchanged_and_writable(root, current)
                    progress.write(b".")
                    _put(root, current.path, current.after)
        except BaseException as error:
            if (folder / _JOURNAL).exists():
                _recover(root, folder)
            if isinstance(error, OSError):
                raise CadreError(
                    f"{paths.shown(current.path)} cannot be written: {error.strerror}. {_NOTHING_WRITTEN}"
                ) from error
            raise
        finally:
            (folder / _DRAFT).unlink(missing_ok=True)
        _delete_journal(folder)
