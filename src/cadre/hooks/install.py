"""Installing, inspecting and removing the git hooks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.git import hooks as git_hooks
from cadre.git.repo import Repo
from cadre.hooks import scripts
from cadre.hooks.folder import HookFolder, read_script, write_script


class HookStatus(NamedTuple):
    installed: bool
    interpreter: str
    """The Python that the hooks start."""
    up_to_date: bool
    silent: tuple[str, ...]
    """The events on which git does not reach cf's hook."""
    advice: str
    """What the user must add by hand to a folder that `install` may not write to. Empty if nothing is needed."""

    @property
    def program_exists(self) -> bool:
        return os.access(self.interpreter, os.X_OK)

    @property
    def runs(self) -> bool:
        return self.program_exists and not self.silent


def _runner_path(repo: Repo) -> Path:
    return repo.common_dir / scripts.RUNNER


def _active_folder(repo: Repo) -> HookFolder:
    return HookFolder(git_hooks.live_folder(repo), repo.common_dir)


@contextmanager
def _explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CadreError(
            f"Cannot change the git hooks: {error}. Check the permissions; queries work without hooks."
        ) from error


def status(repo: Repo) -> HookStatus:
    folder = _active_folder(repo)
    by_config = git_hooks.configured_events(repo) if git_hooks.runs_config_hooks(repo) else []
    silent = tuple(event for event in scripts.EVENTS if event not in by_config and not folder.runs(event))
    advice = ""
    if silent and not folder.is_private and not git_hooks.runs_config_hooks(repo):
        advice = (
            f"cf's hook does not run on {', '.join(silent)}, and cf leaves {folder.path} alone as it may be tracked "
            "or shared. Queries catch up by themselves. To save them the wait, add this line near the top of the "
            f"executable shell script of each name in {folder.slot(silent[0]).parent}:\n  {scripts.LINE_TO_ADD}"
        )
    installed = _runner_path(repo).exists() or (folder.is_private and folder.has_cadre_hook())
    runner = read_script(_runner_path(repo))
    return HookStatus(installed, scripts.interpreter(runner), runner == scripts.runner(), silent, advice)


def install(repo: Repo) -> HookStatus:
    """Install the hooks. This changes nothing outside the git dir, and nothing at all when it is repeated."""
    folder = _active_folder(repo)
    with _explaining_os_errors():
        if read_script(_runner_path(repo)) != scripts.runner():
            write_script(_runner_path(repo), scripts.runner())
        silent = status(repo).silent
        if folder.is_private:
            for event in silent:
                folder.add(event)
            if not os.path.lexists(folder.path / scripts.WATCH_EVENT):
                folder.add(scripts.WATCH_EVENT)
        elif silent and git_hooks.runs_config_hooks(repo):
            missing = [event for event in scripts.EVENTS if not folder.runs(event)]
            git_hooks.configure(repo, scripts.CONFIG_COMMAND, missing)
    return status(repo)


def rejoin_lfs(repo: Repo) -> None:
    """Put cf's hooks back after `git lfs install` has written over them."""
    from filelock import FileLock

    hook = repo.common_dir / "hooks" / "post-commit"
    if _runner_path(repo).exists() and "git lfs" in read_script(hook):
        with FileLock(_runner_path(repo).with_suffix(".lock")):
            install(repo)


def uninstall(repo: Repo) -> list[str]:
    """Remove the hooks, and return notes for the user."""
    default = HookFolder(Path(os.path.realpath(repo.common_dir / "hooks")), repo.common_dir)
    notes = []
    with _explaining_os_errors():
        for folder in {_active_folder(repo), default}:
            if folder.is_private:
                notes += folder.remove()
        git_hooks.unconfigure(repo)
        _runner_path(repo).unlink(missing_ok=True)
    return notes
