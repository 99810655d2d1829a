"""A task's files, and whether they have changed since its checkpoint."""

import re
from contextlib import suppress

from cadre.base.errors import CadreError
from cadre.base.secrets.file_kinds import is_secret_path
from cadre.base.secrets.masking import mask
from cadre.git import worktree
from cadre.git.branch import committed_since
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

MOST_FILES = 200
_HASH_UP_TO = 4 << 20
_PATH_LIKE = re.compile(r"[\w@+./-]+")


def _fingerprint(workspace: Workspace, path: str) -> str:
    """A hash of the file's content, or its size if it is large. Empty if there is no such file."""
    on_disk = worktree.fingerprint(workspace.repo.root, path, _HASH_UP_TO)
    return (on_disk.sha256 or f"{on_disk.size} bytes") if on_disk else ""


def mentioned(workspace: Workspace, text: str) -> list[str]:
    """The existing files that a text names."""
    words = dict.fromkeys(word.rstrip(".") for word in _PATH_LIKE.findall(text))
    existing = []
    for word in [word for word in words if "." in word or "/" in word][:MOST_FILES]:
        with suppress(CadreError, OSError):
            if worktree.fingerprint(workspace.repo.root, path := workspace.resolve(word), -1):
                existing.append(path)
    return existing


def worked_on(workspace: Workspace, task: Task) -> list[str]:
    """The files that were committed since the last checkpoint, and those with uncommitted changes."""
    committed = committed_since(workspace.repo, task.head, task.saved_at) if task.saved_at else []
    return committed + sorted(workspace.status.paths, key=lambda path: (path.count("/"), path))


def record(workspace: Workspace, task: Task, named: list[str], others: list[str]) -> None:
    """Record the present state of the task's files, and add these. At the limit, `others` are the first to go."""
    known = tasks.files(workspace.state, task.id)
    wanted = dict.fromkeys([*named, *known, *others])
    allowed = [path for path in wanted if not is_secret_path(path)]
    if len(allowed) > MOST_FILES:
        workspace.warn(
            f"A checkpoint follows {MOST_FILES} files; {len(allowed) - MOST_FILES:,} more were left out."
        )
    now = {path: _fingerprint(workspace, path) for path in allowed[:MOST_FILES] if mask(path) == path}
    tasks.set_files(workspace.state, task.id, now)


def changes(workspace: Workspace, task: Task) -> dict[str, str]:
    """For each of the task's files: `changed`, `deleted`, `new`, or empty if it is as it was."""
    states = {}
    for path, saved in tasks.files(workspace.state, task.id).items():
        current = _fingerprint(workspace, path)
        difference = "deleted" if not current else "changed" if saved else "new"
        states[path] = "" if current == saved else difference
    return states
