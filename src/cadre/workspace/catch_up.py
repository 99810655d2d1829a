"""Opening a worktree's index at HEAD, whatever state it was left in."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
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
    return locations.fallback_folder(places.worktree)


def _seed_from_sibling(path: Path, sources: Iterable[Path], wanted_format: str) -> None:
    """Creates an index as a copy of another worktree's. This only saves time, so a failure is ignored."""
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
        """A caller that can answer without tests and translations sets this before `open`."""
        self._left_pending = False

    def open(self, full: bool = False, patient: bool = False) -> Index:
        """Opens the index at HEAD. Unless `patient`, a locked index is returned as it is, and `behind` is set."""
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
            # The usual place may hold an index that is read-only.
            sources = [self._places.worktree / INDEX_FILE, *self._places.sibling_indexes()]
            _seed_from_sibling(path, filter(Path.exists, sources), wanted.format)
        index = Index(path)
        try:
            if full or not is_current(index, wanted, self.may_defer):
                if index.marker().format not in ("", wanted.format):
                    # The format changes when the user hides a file, and these caches may hold its text.
                    for name in (DRAFTS_FILE, SERVED_FILE, MEMO_FILE):
                        discard(self.folder / name)
                usable = index.marker().format == wanted.format and not index.marker().pending
                self._capture_or_fall_behind(index, full, patient or not usable)
            self._left_pending = bool(index.marker().pending) and not is_being_written(index.db, wait=0)
            index.pin()
            if self.captured.updated:
                self._warn_of_unreadable(index)
        except BaseException:
            index.close()
            raise
        return index

    def capture_the_rest(self) -> None:
        """Indexes the deferred files in a process that outlives this call. If it dies, the next call starts another."""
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

    def _capture_or_fall_behind(self, index: Index, full: bool, patient: bool) -> None:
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
