"""Keeping a language server inside the repository, whatever its imports, settings and symlinks point at."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cadre.base.model import Skip
from cadre.base.programs import find_program
from cadre.base.text import paths
from cadre.features.navigate.lsp import sandbox
from cadre.features.navigate.lsp.locate import Launch
from cadre.features.navigate.servers import ServerError
from cadre.git import worktree
from cadre.syntax.languages import family
from cadre.workspace.workspace import Workspace

_SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/nix/store", "/snap", "/home/linuxbrew/.linuxbrew")
_SYSTEM_FILES = (
    "/etc/ld.so.cache",
    "/etc/ssl/openssl.cnf",
    "/sys/fs/cgroup",
    "/proc/meminfo",
    "/dev/urandom",
)
_LARGEST_SCAN = 32 << 20


def _installations(launch: Launch, root: Path) -> Iterator[Path]:
    """Where the server and its tool are installed: the folder above `bin`, or the `node_modules` around a script."""
    tool = find_program(launch.dialect.tool, launch.search_path.split(os.pathsep)) or ""
    for program in filter(Path.is_absolute, map(Path, [*launch.command, tool])):
        for file in (program, program.resolve()):
            packages = [folder for folder in file.parents if folder.name == "node_modules"]
            # The widest place wins, unless it would open up the whole repository or the home folder.
            yield next(
                place
                for place in (*packages[-1:], file.parent.parent, file.parent, file)
                if not (root.is_relative_to(place) or Path.home().is_relative_to(place))
            )


def _homes(launch: Launch, root: Path) -> list[Path]:
    homes = (Path(os.environ.get(name) or default).expanduser() for name, default in launch.dialect.homes)
    return [home for home in homes if not root.is_relative_to(home)]


def confined_command(launch: Launch, root: Path, scratch: str) -> tuple[str, ...]:
    """The command that starts the server: inside the sandbox, unless the project is trusted or there is none."""
    if launch.trusted or not sandbox.version():
        return launch.command
    rules = {
        "read": [str(root), *_SYSTEM_FILES],
        "run": [*_SYSTEM_FOLDERS, *map(str, _installations(launch, root)), *map(str, _homes(launch, root))],
        "write": [scratch, os.devnull],
    }
    return sys.executable, "-I", sandbox.__file__, json.dumps(rules), *launch.command


_checked_files: set[tuple[Path, str, str, str]] = set()


def _paths_in_file(root: Path, path: str, pattern: str) -> list[str]:
    text = (worktree.read(root, path, _LARGEST_SCAN) or b"").decode(errors="replace")
    return re.findall(pattern, text, re.MULTILINE)


def require_self_contained(workspace: Workspace, launch: Launch) -> None:
    """Refuses to start a language server if the repository's own settings could make it run a program.

    Where there is no sandbox, it also refuses if those settings name a path outside the repository.
    """
    root, dialect = workspace.repo.root, launch.dialect
    if launch.trusted:
        return
    for path in workspace.view.files if dialect.steering_files else ():
        if re.search(dialect.steering_files, path, re.IGNORECASE):
            raise ServerError(
                f"{paths.shown(path)} can choose what {dialect.tool} runs; "
                "a language server needs allow_project_server."
            )
    if sandbox.version():
        return
    for path, info in workspace.view.files.items():
        file = root / paths.to_os(path)
        if info.skip == Skip.SYMLINK:
            named = [file.name]
        elif (root, dialect.family, path, info.blob) in _checked_files:
            continue
        elif re.search(dialect.settings_files, path):
            named = _paths_in_file(root, path, dialect.paths_in_settings)
        else:
            is_code = family(info.language) == dialect.family or file.suffix in dialect.language_ids
            named = _paths_in_file(root, path, dialect.paths_in_code) if is_code else []
        places = (os.path.realpath(file.parent / name.replace("\\", "/").replace("\0", "")) for name in named)
        if not all(Path(place).is_relative_to(root) for place in places):
            raise ServerError(
                f"{paths.shown(path)} points outside the repository; a language server would need allow_project_server."
            )
        _checked_files.add((root, dialect.family, path, info.blob))
