"""Writing several files so that, whatever happens, all of them change or none.

The old and new bytes go to a journal in our own folder first. Files are then written in place, which keeps their
links, owners and modes, and leaves nothing else in the work tree. A journal that outlives its process is settled
by the next call.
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
from cadre.store.locations import stand_in_path
from cadre.workspace.workspace import Workspace

_JOURNAL, _DRAFT, _PROGRESS, _LOCK = "edit-journal.zip", "edit-journal.part", "edit-progress", "edit.lock"
_LOCK_SECONDS = 30
_LARGEST_FILE = 1 << 27
NOTHING = "Nothing was written."


class Rewrite(NamedTuple):
    path: str
    before: bytes | None
    """None for a new file."""
    after: bytes


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / _LOCK, timeout=_LOCK_SECONDS):
            yield
    except Timeout as error:
        raise BusyError(f"Another edit is still under way. {NOTHING} Try again.") from error


def _put(root: Path, path: str, data: bytes | None) -> None:
    if (file := worktree.location(root, path)) is None or file.is_symlink():
        raise CadreError(f"{paths.shown(path)} is behind a symlink. {NOTHING}")
    if data is None:
        file.unlink(missing_ok=True)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    # Not emptied first, so that going back needs no room on the disk.
    with file.open("r+b" if file.exists() else "xb") as stream:
        stream.write(data)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())


def _is_torn(now: bytes | None, one: bytes, other: bytes) -> bool:
    """Whether a file is what writing one of these over the other leaves when it is cut off."""
    if now is None:
        return False
    shared = ((len(os.path.commonprefix([now, new])), old) for new, old in ((one, other), (other, one)))  # noqa: RUF071
    return any(now[written:] == old[written:] for written, old in shared)


def _record(folder: Path, rewrites: Sequence[Rewrite], new_folders: Sequence[str]) -> None:
    from zipfile import ZipFile

    (folder / _PROGRESS).write_bytes(b"")
    with open(folder / _DRAFT, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        with ZipFile(stream, "w") as journal:
            journal.writestr("paths", json.dumps([[each.path for each in rewrites], new_folders]))
            for number, (_, before, after) in enumerate(rewrites):
                journal.writestr(f"after{number}", after)
                if before is not None:
                    journal.writestr(f"before{number}", before)
        stream.flush()
        os.fsync(stream.fileno())
    (folder / _DRAFT).replace(folder / _JOURNAL)


def _recorded(folder: Path) -> tuple[list[Rewrite], list[str]]:
    from zipfile import ZipFile

    with ZipFile(folder / _JOURNAL) as journal:
        parts = {name: journal.read(name) for name in journal.namelist()}
    names, new_folders = json.loads(parts["paths"])
    return [
        Rewrite(path, parts.get(f"before{n}"), parts[f"after{n}"]) for n, path in enumerate(names)
    ], new_folders


def _close(folder: Path) -> None:
    for name in (_JOURNAL, _DRAFT, _PROGRESS):
        (folder / name).unlink(missing_ok=True)


def _settle(root: Path, folder: Path) -> str:
    """Undo the journal's edit, or finish it if the user has built on it. Returns what was done."""
    rewrites, new_folders = _recorded(folder)
    begun = (folder / _PROGRESS).stat().st_size if (folder / _PROGRESS).exists() else 0
    now = {each.path: worktree.read(root, each.path, _LARGEST_FILE) for each in rewrites}
    theirs = {
        path: number < begun - 1
        for number, (path, before, after) in enumerate(rewrites)
        if now[path] not in (before, after)
        and not (number < begun and _is_torn(now[path], before or b"", after))
    }
    reverted = any(now[path] == before for path, before, _ in rewrites[: max(begun - 1, 0)])
    finish = bool(theirs) and all(theirs.values()) and not reverted
    for path, before, after in rewrites:
        if path not in theirs and now[path] != (wanted := after if finish else before):
            _put(root, path, wanted)
    for name in () if finish else reversed(new_folders):
        with suppress(OSError):
            (root / name).rmdir()
    _close(folder)
    outcome = "finished" if finish else "undone"
    done = f"An edit of {counted(len(rewrites), 'file')} was interrupted, and has been {outcome}."
    return (
        f"{done} Changed since, and left alone: {listed(list(map(paths.shown, theirs)), 5)}."
        if theirs
        else done
    )


def recover_edit(workspace: Workspace) -> None:
    """Every call starts here."""
    try:
        own = workspace.locations.worktree
    except CadreError:
        return  # The call itself will say what is wrong, if it needs a repository.
    for folder in (own, stand_in_path(own)):
        if (
            any(os.path.lexists(folder / name) for name in (_JOURNAL, _DRAFT))
            and folder == workspace.cache_folder
        ):
            with _locked(folder):
                _settle_any(workspace, folder)


def _settle_any(workspace: Workspace, folder: Path) -> None:
    if (folder / _JOURNAL).exists():
        workspace.warn(_settle(workspace.repo.root, folder))
    _close(folder)


def _require_as_before(root: Path, rewrite: Rewrite) -> None:
    shown, file = paths.shown(rewrite.path), root / paths.to_os(rewrite.path)
    if worktree.read(root, rewrite.path, _LARGEST_FILE) != rewrite.before:
        raise CadreError(f"{shown} has just changed, or is not checked out. {NOTHING} Read it again.")
    if rewrite.before is not None and not file.stat().st_mode & 0o200:
        raise CadreError(f"{shown} is read-only. {NOTHING}")


def write_all(workspace: Workspace, rewrites: Sequence[Rewrite]) -> None:
    workspace.require_edits()
    root, folder = workspace.repo.root, workspace.cache_folder
    with _locked(folder):
        _settle_any(workspace, folder)
        for rewrite in rewrites:
            _require_as_before(root, rewrite)
        above = {str(each) for rewrite in rewrites for each in Path(paths.to_os(rewrite.path)).parents}
        current = rewrites[0]
        try:
            _record(folder, rewrites, sorted(each for each in above if not (root / each).exists()))
            with (folder / _PROGRESS).open("ab", buffering=0) as progress:
                for current in rewrites:
                    _require_as_before(root, current)
                    progress.write(b".")
                    _put(root, current.path, current.after)
        except BaseException as error:
            if (folder / _JOURNAL).exists():
                _settle(root, folder)
            if isinstance(error, OSError):
                raise CadreError(
                    f"{paths.shown(current.path)} cannot be written: {error.strerror}. {NOTHING}"
                ) from error
            raise
        finally:
            (folder / _DRAFT).unlink(missing_ok=True)
        _close(folder)
