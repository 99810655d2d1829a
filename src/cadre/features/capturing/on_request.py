"""Runs a capture that a user or a git hook asked for, as opposed to one that a query needs."""

import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.secrets.masking import mask
from cadre.base.text.quoting import counted
from cadre.store.locations import FAILURE_FILE, locate
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace


def capture_and_report(workspace: Workspace, full: bool = False) -> Reply:
    started = time.perf_counter()
    index = workspace.index = workspace.enter_context(closing(workspace.catch_up.open(full, patient=True)))
    captured, commit = workspace.catch_up.captured, index.marker().commit
    skipped = Counter(str(info.skip) for info in index.files.values() if info.skip)
    files = len(index.files) - skipped.total()
    seconds = round(time.perf_counter() - started, 2)
    if not commit:
        text = "There are no commits yet, so nothing was captured. Queries still find the files on disk."
    elif captured.updated or captured.removed:
        text = f"Captured {commit[:8]} in {seconds} s: {captured.updated:,} updated, {captured.removed:,} removed."
    else:
        text = f"The index is up to date at {commit[:8]}."
    if commit:
        reasons = ", ".join(f"{number:,} {reason}" for reason, number in skipped.most_common())
        text += f" {counted(files, 'file')} indexed" + (f"; skipped {reasons}." if skipped else ".")
    data = {"commit": commit or None, "files": files, "skipped": dict(skipped), "seconds": seconds}
    data |= {"updated": captured.updated, "removed": captured.removed, "rebuilt": captured.rebuilt}
    return Reply.of(text, data)


def capture_unattended(caller: Caller, full: bool) -> None:
    """Capture for a git hook. Nobody reads a hook's output, so a failure is left in a file for `cf doctor`."""
    with Workspace(caller) as workspace:
        try:
            workspace.catch_up.open(full, patient=True).close()
        except Exception as error:
            with suppress(CadreError, OSError):
                note = _failure_folder(workspace) / FAILURE_FILE
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text(mask(str(error) or type(error).__name__), encoding="utf-8", errors="replace")
            raise
        (workspace.cache_folder / FAILURE_FILE).unlink(missing_ok=True)


def _failure_folder(workspace: Workspace) -> Path:
    try:
        return workspace.locations.worktree
    except CadreError:
        # The settings themselves are broken.
        return locate(workspace.repo.git_dir, workspace.repo.common_dir, "").worktree
