"""Following a client into another worktree of the repository in which the server was started."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.git.repo import Repo


def working_folder(start: Path, client_roots: Iterable[Path]) -> Path:
    """Return `start`, or its counterpart in the worktree of the client's first root that is in the same repository.

    Roots in other repositories are ignored, so that a client can never widen what the server reads.
    """
    for root in client_roots:
        if root == start:
            break
        with suppress(CadreError):
            client_repo, server_repo = Repo.discover(root), Repo.discover(start)
            if client_repo == server_repo:
                break
            if client_repo.common_dir == server_repo.common_dir:
                counterpart = client_repo.root / start.resolve().relative_to(server_repo.root)
                return counterpart if counterpart.is_dir() else client_repo.root
    return start
