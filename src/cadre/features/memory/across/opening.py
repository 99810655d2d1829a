"""Opening the memory that all projects share. It also works outside a repository."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cadre.base import config
from cadre.base.errors import CadreError, DamagedError
from cadre.git.repo import Repo
from cadre.store.global_memory import GlobalMemory
from cadre.workspace.workspace import Workspace


class Shared(NamedTuple):
    store: GlobalMemory
    repo: Repo | None
    secrets: Collection[str]

    @property
    def project(self) -> str:
        """A hash that identifies the repository, whichever worktree the call is in. Empty outside a repository."""
        return self.store.hashed(str(self.repo.common_dir)) if self.repo else ""


def open_shared(workspace: Workspace) -> Shared:
    try:
        repo = workspace.repo
    except CadreError:
        repo = None
    settings = workspace.settings if repo else config.load(None, workspace.warn)
    if not settings.global_memory:
        raise CadreError(
            "Memory across projects is off. The user can turn it on with `global_memory = true` in "
            f"{config.user_file()}, or with CF_GLOBAL_MEMORY=1."
        )
    path = config.user_data_dir() / Path(settings.global_db or "global.db").expanduser()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    try:
        store = workspace.enter_context(closing(GlobalMemory(path)))
        return Shared(store, repo, workspace.secrets_if_known())
    except DamagedError as error:
        raise CadreError(f"{path} is corrupt. Move it aside to start afresh, or set global_db.") from error
