"""A task's files, and whether they have changed since its checkpoint."""

import re
from collections.abc import Iterable
from contextlib import suppress

from cadre.base.errors import CadreError
from cadre.base.secrets.files import is_secret_path
from cadre.base.secrets.masking import mask
from cadre.git import worktree
from cadre.git.branch import committed_since
from cadre.store import tasks
from cadre.store.tasks import Task
from cadre.workspace.workspace import Workspace

MOST_FILES = 200
_HASH_UP_TO = 4 << 20
_PATH_LIKE = re.compile(r"[\w@+./-]+")


def fingerprint(workspace: Workspace, path: str) -> str:
    """Empty if there is no such file. A large file is known by its size."""
    found = worktree.fingerprint(workspace.repo.root, path, _HASH_UP_TO)
    return (found.sha256 or f"{found.size} bytes") if found else ""


def mentioned(workspace: Workspace, texts: Iterable[str]) -> list[str]:
    """The existing files that the texts name."""
    words = dict.fromkeys(word.rstrip(".") for text in texts for word in _PATH_LIKE.findall(text))
    found = []
    for word in [word for word in words if "." in word or "/" in word][:MOST_FILES]:
        with suppress(CadreError, OSError):
            if worktree.fingerprint(workspace.repo.root, path := workspace.resolve(word), -1):
                found.append(path)
    return found


def worked_on(workspace: Workspace, task: Task) -> list[str]:
    """What was committed since the last checkpoint, and what is uncommitted now."""
    committed = committed_since(workspace.repo, task.head, task.saved_at) if task.saved_at else []
    return committed + sorted(workspace.status.paths, key=lambda path: (path.count("/"), path))


def keep(workspace: Workspace, task: Task, named: list[str], others: list[str]) -> None:
    """Note the present state of these files and of those that the task had."""
    known = tasks.files(workspace.state, task.id)
    wanted = dict.fromkeys([*named, *known, *others])
    allowed = [path for path in wanted if not is_secret_path(path)]
    if len(allowed) > MOST_FILES:
        workspace.warn(
            f"A checkpoint follows {MOST_FILES} files; {len(allowed) - MOST_FILES:,} more were left out."
        )
    now = {path: fingerprint(workspace, path) for path in allowed[:MOST_FILES] if mask(path) == path}
    tasks.set_files(workspace.state, task.id, now)


def changes(workspace: Workspace, task: Task) -> dict[str, str]:
    """For each of the task's files: `changed`, `deleted`, `new`, or empty if it is as it was."""
    found = {}
    for path, then in tasks.files(workspace.state, task.id).items():
        now = fingerprint(workspace, path)
        found[path] = "" if now == then else "deleted" if not now else "changed" if then else "new"
    return found
