"""Where the databases live."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

INDEX_FILE = "index.db"
STATE_FILE = "state.db"
DRAFTS_FILE = "drafts.db"
FAILURE_FILE = "capture-failure.txt"
REPLAY_FILE = "replay.json"
# A container's user may have no name. Windows has no user ids, but a temporary folder for each user.
_USER = os.getuid() if hasattr(os, "getuid") else 0


class Locations(NamedTuple):
    worktree: Path
    """The folder that holds this worktree's index."""
    shared: Path
    """The folder that holds `state.db` and the main worktree's index."""
    sibling_pattern: str
    """A glob for the linked worktrees' indexes, relative to the parent of `shared`."""

    def sibling_indexes(self) -> list[Path]:
        indexes = [self.shared / INDEX_FILE, *sorted(self.shared.parent.glob(self.sibling_pattern))]
        return [path for path in indexes if path.parent != self.worktree and path.exists()]


def _folder_name(directory: Path) -> str:
    return hashlib.sha256(os.fsencode(directory)).hexdigest()[:16]


def locate(git_dir: Path, common_dir: Path, state_dir: str) -> Locations:
    if not state_dir:
        return Locations(git_dir / "cadre", common_dir / "cadre", f"worktrees/*/cadre/{INDEX_FILE}")
    # One setting serves every repository, so each gets a subfolder. A relative path starts at the repository.
    name = _folder_name(common_dir)
    shared = common_dir.parent / Path(state_dir).expanduser() / name
    worktree = shared if git_dir == common_dir else shared / "worktrees" / git_dir.name
    return Locations(worktree, shared, f"{name}/worktrees/*/{INDEX_FILE}")


def hide_from_git(directory: Path) -> None:
    """Makes git ignore a state folder that lies inside a work tree."""
    if not (rules := directory / ".gitignore").exists() and can_write(directory):
        rules.write_text("*\n")


def can_write(directory: Path) -> bool:
    """Creates the folder if need be and tries a write, because sandboxes refuse writes that `os.access` allows."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        return False
    return True


def fallback_path(directory: Path) -> Path:
    return Path(tempfile.gettempdir(), f"cadre-{_USER}", _folder_name(directory))


def fallback_folder(directory: Path) -> Path:
    """Creates and returns a private temporary folder to use in place of a read-only one."""
    base = fallback_path(directory).parent
    base.mkdir(mode=0o700, exist_ok=True)
    if base.is_symlink() or base.stat().st_uid != _USER:
        base = Path(tempfile.mkdtemp(prefix="cadre-"))
    folder = base / _folder_name(directory)
    folder.mkdir(exist_ok=True)
    return folder
