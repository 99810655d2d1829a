"""Writing changes to the work tree: all of them, or none."""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from cadre.edit.editable import Change
from cadre.errors import BusyError, CadreError
from cadre.git import worktree
from cadre.text import paths
from cadre.workspace.source import LARGEST_READ
from cadre.workspace.workspace import Workspace

_LOCK_FILE = "edit.lock"
_LOCK_SECONDS = 30
_NOTHING = "Nothing was written."


def _stage(file: Path, data: bytes, cleanup: ExitStack) -> Path:
    """A finished copy beside the file, which one rename puts in its place."""
    handle, name = tempfile.mkstemp(dir=file.parent, prefix=".cf-edit-")
    staged = Path(name)
    cleanup.callback(staged.unlink, missing_ok=True)
    with os.fdopen(handle, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(handle)
    details = file.stat()
    if (details.st_uid, details.st_gid) != (staged.stat().st_uid, staged.stat().st_gid):
        with suppress(PermissionError):
            os.chown(staged, details.st_uid, details.st_gid)
    shutil.copystat(file, staged)
    os.utime(staged)
    return staged


def _create(file: Path, data: bytes, undo: ExitStack) -> None:
    for folder in reversed([each for each in file.parents if not each.exists()]):
        folder.mkdir()
        undo.callback(folder.rmdir)
    with file.open("xb") as stream:
        undo.callback(file.unlink)
        stream.write(data)


def _check(root: Path, change: Change) -> None:
    shown = paths.shown(change.path)
    if change.before is None:
        return
    if worktree.read(root, change.path, LARGEST_READ) != change.before.data:
        raise CadreError(f"{shown} has just changed, or is not checked out. {_NOTHING} Read it again.")
    if not (root / paths.to_os(change.path)).stat().st_mode & stat.S_IWUSR:
        raise CadreError(f"{shown} is read-only. {_NOTHING}")


def _write_all(root: Path, changes: Sequence[Change]) -> None:
    with ExitStack() as cleanup, ExitStack() as undo:
        swaps = []
        for change in changes:
            file = root / paths.to_os(change.path)
            _check(root, change)
            try:
                if change.before is None:
                    _create(file, change.data, undo)
                else:
                    # The old text is staged too, so that going back needs no room on the disk.
                    swaps.append(
                        (file, _stage(file, change.data, cleanup), _stage(file, change.before.data, cleanup))
                    )
            except OSError as error:
                raise CadreError(
                    f"{paths.shown(change.path)} cannot be written: {error.strerror}. {_NOTHING}"
                ) from error
        for change in changes:
            _check(root, change)
        for file, new, old in swaps:
            try:
                new.replace(file)
            except OSError as error:
                raise CadreError(
                    f"{file.relative_to(root)} cannot be written: {error.strerror}. {_NOTHING}"
                ) from error
            undo.callback(old.replace, file)
        undo.pop_all()


def write(workspace: Workspace, changes: Sequence[Change]) -> None:
    from filelock import FileLock, Timeout

    workspace.require_edits()
    try:
        with FileLock(workspace.catch_up.folder / _LOCK_FILE, timeout=_LOCK_SECONDS):
            _write_all(workspace.repo.root, changes)
    except Timeout as error:
        raise BusyError(f"Another edit is still under way. {_NOTHING} Try again.") from error
