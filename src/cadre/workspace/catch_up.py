"""Opening a worktree's index at HEAD, whatever state it was left in."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from cadre.base.config import Settings
from cadre.base.errors import BusyError, CadreError, DamagedError
from cadre.base.model import Progress, Skip
from cadre.base.programs import OUR_MODULE
from cadre.base.text.quoting import counted, one_line
from cadre.capture.version import Captured, is_current, wanted_marker
from cadre.git.repo import Repo
from cadre.store import locations
from cadre.store.database import discard
from cadre.store.health import is_being_written
from cadre.store.index import Index
from cadre.store.locations import DRAFTS_FILE, FAILURE_FILE, INDEX_FILE, Locations
from cadre.store.memo import MEMO_FILE
from cadre.store.served import SERVED_FILE

REBUILT = "The index was corrupt, and has been rebuilt."
_PATIENT_SECONDS = 900
_HURRIED_SECONDS = 2.0


def index_folder(places: Locations, warn: Callable[[str], None]) -> Path:
    if locations.can_write(places.worktree):
        return places.worktree
    warn(
        f"{places.worktree} is read-only, so the index is kept in a temporary folder. CF_STATE_DIR moves it."
    )
    return locations.stand_in(places.worktree)


def _seed(path: Path, sources: list[Path], wanted_format: str) -> None:
    """Start from a copy of another worktree's index. It only saves time, so any failure just skips it."""
    for source in sources:
        copy = path.with_name(f"{path.name}.{os.getpid()}.{time.monotonic_ns()}")
        with suppress(CadreError, OSError), closing(Index(source)) as sibling:
            if sibling.marker().format == wanted_format:
                sibling.db.copy_to(copy)
                # Unlike a rename, a link cannot replace an index that another process has just begun.
                os.link(copy, path)
        discard(copy)
        if path.exists():
            return


class CatchUp:
    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        places: Locations,
        progress: Progress,
        warn: Callable[[str], None],
    ) -> None:
        self._repo, self._settings, self._places = repo, settings, places
        self._progress, self._warn = progress, warn
        self.folder = index_folder(places, warn)
        self.captured = Captured()
        self.behind = False
        self.may_defer = False
        """Set before `open` by a caller that can answer without tests and translations."""
        self._left_pending = False

    def open(self, full: bool = False, patient: bool = False) -> Index:
        """Unless `patient`, an index that another process has locked is returned as it is, and `behind` is set."""
        path = self.folder / INDEX_FILE
        try:
            return self._open(path, full, patient)
        except DamagedError:
            discard(path)
            self._warn(REBUILT)
            return self._open(path, full, patient)

    def _open(self, path: Path, full: bool, patient: bool) -> Index:
        wanted = wanted_marker(self._repo, self._settings, self._repo.head())
        if not path.exists() and not full:
            own = [self._places.worktree / INDEX_FILE] if self.folder != self._places.worktree else []
            _seed(path, [*filter(Path.exists, own), *self._places.sibling_indexes()], wanted.format)
        index = Index(path)
        try:
            if full or not is_current(index, wanted, self.may_defer):
                if index.marker().format not in ("", wanted.format):
                    # What the user has just hidden may be in these too.
                    for name in (DRAFTS_FILE, SERVED_FILE, MEMO_FILE):
                        discard(self.folder / name)
                usable = index.marker().format == wanted.format and not index.marker().pending
                self._capture(index, full, patient or not usable)
            self._left_pending = bool(index.marker().pending) and not is_being_written(index.db, wait=0)
            index.pin()
            if self.captured.updated:
                self._warn_of_unreadable(index)
        except BaseException:
            index.close()
            raise
        return index

    def capture_the_rest(self) -> None:
        """In a process of its own, which outlives this call. If it dies, the next call starts another."""
        if self._left_pending:
            subprocess.Popen(
                [sys.executable, *OUR_MODULE, "-C", self._repo.root, "capture", "--silent"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def _warn_of_unreadable(self, index: Index) -> None:
        if failed := [info for info in index.files.values() if info.skip == Skip.UNREADABLE]:
            cause = one_line(failed[0].problem)
            self._warn(
                f"{counted(len(failed), 'file')} could not be indexed ({cause}). `cf doctor` lists them."
            )

    def _capture(self, index: Index, full: bool, patient: bool) -> None:
        from cadre.capture.committed import capture

        started = time.monotonic()
        while (waited := time.monotonic() - started) < _PATIENT_SECONDS:
            try:
                self.captured = capture(
                    self._repo, self._settings, index, self._progress, _HURRIED_SECONDS, full, self.may_defer
                )
            except BusyError:
                if not patient:
                    self.behind = True
                    self._warn(
                        "The index is behind HEAD, as another process holds its lock. Files are read from disk."
                    )
                    return
                self._progress("Waiting for another capture", int(waited), 0)
            else:
                (self.folder / FAILURE_FILE).unlink(missing_ok=True)
                return
        raise BusyError(f"{index.db.path} stays locked by another process. End that process, and try again.")
