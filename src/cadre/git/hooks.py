"""Where git looks for hooks: a folder, and in newer versions its config too."""

import os
from collections.abc import Iterable
from pathlib import Path

from cadre.git.repo import Repo

_SECTION = "hook.cadre"
_CONFIG_HOOKS_SINCE = (2, 54)


def live_folder(repo: Repo) -> Path:
    """Returns the folder whose hooks git runs in this worktree, following `core.hooksPath` and symlinks."""
    folder = repo.run("rev-parse", "--git-path", "hooks").removesuffix(b"\n")
    return Path(os.path.realpath(repo.root / os.fsdecode(folder)))


def version(repo: Repo) -> str:
    return repo.run("version").decode().split()[2]


def runs_config_hooks(repo: Repo) -> bool:
    return tuple(map(int, version(repo).split(".")[:2])) >= _CONFIG_HOOKS_SINCE


def configured_events(repo: Repo) -> list[str]:
    return repo.run("config", "--local", "--get-all", f"{_SECTION}.event", ok=(0, 1)).decode().split()


def configure(repo: Repo, command: str, events: Iterable[str]) -> None:
    unconfigure(repo)
    repo.run("config", "--local", f"{_SECTION}.command", command)
    for event in events:
        repo.run("config", "--local", "--add", f"{_SECTION}.event", event)


def unconfigure(repo: Repo) -> None:
    if configured_events(repo):
        repo.run("config", "--local", "--remove-section", _SECTION)
