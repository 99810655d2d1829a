"""Finding a language server that may be run. The project's own programs need the user's permission."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cadre.base.programs import find_program
from cadre.base.text import paths
from cadre.features.navigate.lsp.dialects import Dialect
from cadre.features.navigate.servers import ServerError
from cadre.workspace.workspace import Workspace

_WRAPPER = "typescript-language-server"
_FIRST_NATIVE_VERSION = 7


class Launch(NamedTuple):
    dialect: Dialect
    command: tuple[str, ...]
    search_path: str
    """The server's PATH, on which it finds its tool."""
    trusted: bool
    """Whether the server may load the project's own programs."""


def _is_in(root: Path, file: Path) -> bool:
    return file.is_relative_to(root) or file.resolve().is_relative_to(root)


def _speaks_lsp(tsc: Path) -> bool:
    """Whether this `tsc` has a language server. Its package.json tells, which saves starting Node to ask."""
    folder = tsc.resolve().parent
    # On Windows, npm's launcher finds the package in the second of these places.
    for package in (folder.parent, folder / "node_modules" / "typescript", folder.parent / "typescript"):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            version = json.loads((package / "package.json").read_bytes())["version"]
            return int(version.split(".")[0]) >= _FIRST_NATIVE_VERSION
    return False


def _typescript_servers(folders: list[str]) -> Iterator[tuple[str, ...]]:
    for folder in folders:
        if (tsc := find_program("tsc", [folder])) and _speaks_lsp(Path(tsc)):
            yield tsc, "--lsp", "--stdio"
        if wrapper := find_program(_WRAPPER, [folder]):
            yield wrapper, "--stdio"
        if preview := find_program("tsgo", [folder]):
            yield preview, "--lsp", "--stdio"


def _command_from_setting(setting: str, root: Path, search_path: str) -> tuple[str, ...]:
    try:
        program, *arguments = shlex.split(setting, posix=os.name != "nt")
    except ValueError as error:
        raise ServerError(f"typescript_server is not a command: {error}.") from error
    program = program.strip('"')
    is_path = Path(program).name != program
    folders = [str(root)] if is_path else search_path.split(os.pathsep)
    if not (executable := find_program(str(Path(program).expanduser()), folders)):
        raise ServerError(f"typescript_server names {program}, which was not found.")
    if not arguments:
        arguments = ["--lsp", "--stdio"] if Path(program).stem in ("tsc", "tsgo") else ["--stdio"]
    return executable, *arguments


def locate(workspace: Workspace, dialect: Dialect, path: str) -> Launch:
    """How to start the server for a file. If there is no server, the error says what the user can do."""
    root, settings = workspace.repo.root, workspace.settings
    trusted = settings.allow_project_server
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    folders = [folder for folder in folders if trusted or not _is_in(root, Path(folder))]
    search_path = os.pathsep.join(folders)
    above = [folder for folder in (root / paths.to_os(path)).parents if folder.is_relative_to(root)]
    project_bins = [str(folder / "node_modules" / ".bin") for folder in reversed(above)]
    if dialect.server:
        executable = find_program(dialect.server, folders)
        commands: list[tuple[str, ...]] = [(executable,)] if executable else []
    elif settings.typescript_server.strip():
        commands = [_command_from_setting(settings.typescript_server, root, search_path)]
    else:
        commands = list(_typescript_servers(project_bins + folders))
    for command in commands:
        if trusted or not any(Path(part).is_absolute() and _is_in(root, Path(part)) for part in command):
            return Launch(dialect, command, search_path, trusted)
    if commands:
        raise ServerError("The project's own language server needs the user setting allow_project_server.")
    wanted = dialect.server or f"TypeScript {_FIRST_NATIVE_VERSION} or {_WRAPPER}"
    raise ServerError(f"No language server: install {wanted}.")
