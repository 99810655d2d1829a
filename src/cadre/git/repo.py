"""Finding a repository and running git in it."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.text import paths

# Hooks inherit these, and they would point git at another repository or index.
_REMOVED_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_EXTERNAL_DIFF",
    # git refuses these together with literal pathspecs.
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_QUIET_AND_OFFLINE = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_OBJECT_COMMANDS = ("cat-file", "ls-tree")
_LOCATION_OPTIONS = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
_NO_WORK_TREE = (b"not a git repository", b"must be run in a work tree", b"cannot use bare repository")


class GitError(CadreError):
    """git ran and failed."""


def environment() -> dict[str, str]:
    """Returns an environment in which git takes no optional lock and never downloads."""
    kept = {name: value for name, value in os.environ.items() if name not in _REMOVED_VARIABLES}
    # Some clients start servers with next to no PATH.
    return kept | _QUIET_AND_OFFLINE | {"PATH": os.pathsep.join(filter(None, (kept.get("PATH"), os.defpath)))}


def _command(directory: Path, args: Sequence[str]) -> list[str]:
    """Builds a git command line. The file monitor is turned off, except for `status`, which alone gains from it."""
    return ["git", "-C", str(directory), *(() if args[0] == "status" else ("-c", "core.fsmonitor=")), *args]


def _git(
    directory: Path, args: tuple[str, ...], stdin: bytes = b"", variables: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            _command(directory, args),
            input=stdin,
            capture_output=True,
            env=environment() | dict(variables),
            check=False,
        )
    except FileNotFoundError as error:
        raise CadreError("git is not on PATH. Install git, or add its folder to PATH.") from error


def _error_text(result: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(result.stderr.decode(errors="replace").split()).removeprefix("fatal: ")[:400]


@dataclass(frozen=True)
class Repo:
    root: Path
    git_dir: Path
    common_dir: Path

    @classmethod
    def discover(cls, directory: Path) -> "Repo":
        if not directory.is_dir():
            raise CadreError(f"{directory} is not a folder. Name a folder in a git repository with -C.")
        # A bare repository that was committed inside a project brings its own config, which can name programs.
        result = _git(directory, ("-c", "safe.bareRepository=explicit", "rev-parse", *_LOCATION_OPTIONS))
        if any(words in result.stderr for words in _NO_WORK_TREE):
            raise CadreError(
                f"{directory} is not a git repository with a work tree. "
                "Run `git init` there, or name one with `cf -C DIR` or CF_PROJECT_ROOT."
            )
        if result.returncode:
            raise GitError(f"git cannot open {directory}: {_error_text(result)}")
        folders = result.stdout.split(b"\n")[:-1]
        if len(folders) != len(_LOCATION_OPTIONS):
            # A folder's name holds a line break.
            folders = [_git(directory, ("rev-parse", option)).stdout[:-1] for option in _LOCATION_OPTIONS]
        return cls(*((directory / os.fsdecode(folder)).resolve() for folder in folders))

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Runs git and returns its stdout. An exit status outside `ok` raises `GitError`."""
        variables = self._submodule_object_variables if args[0] in _OBJECT_COMMANDS else {}
        result = _git(self.root, args, stdin, variables)
        command = next(word for word in args if not word.startswith("-") and "=" not in word)
        if result.returncode < 0:
            # Not a `GitError`, which some callers take for an answer about the repository.
            raise CadreError(f"git {command} was killed by signal {-result.returncode}. Try again.")
        if result.returncode not in ok:
            raise GitError(f"git {command} failed: {_error_text(result)}")
        return result.stdout

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        """Starts git with pipes for stdin and stdout, for a dialogue or for streaming its output."""
        return subprocess.Popen(
            _command(self.root, args),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment() | self._submodule_object_variables,
        )

    @cached_property
    def submodules(self) -> dict[str, "Repo"]:
        """The submodules that are checked out, at any depth, by their folders."""
        submodules: dict[str, Repo] = {}
        listing = self.run("ls-files", "-sz") if (self.root / ".gitmodules").is_file() else b""
        for name in re.findall(rb"\x00160000 \w+ 0\t([^\x00]+)", b"\0" + listing):
            folder, path = self.root / os.fsdecode(name), paths.from_bytes(name)
            if folder.resolve() == folder and os.path.lexists(folder / ".git"):
                with suppress(CadreError):
                    if (submodule := Repo.discover(folder)).root == folder:
                        submodules[path] = submodule
                        for nested_path, nested in submodule.submodules.items():
                            submodules[f"{path}/{nested_path}"] = nested
        return submodules

    @property
    def _submodule_object_variables(self) -> dict[str, str]:
        """The environment variables that let git read a submodule's objects by id from this repository."""
        folders = os.pathsep.join(str(repo.common_dir / "objects") for repo in self.submodules.values())
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": folders} if folders else {}

    def find_commit(self, ref: str) -> str | None:
        spec = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.run("rev-parse", *spec, ok=(0, 1, 128)).decode().strip() or None

    def head(self) -> str | None:
        """Returns the id of the commit at HEAD, or None before the first commit."""
        commit = self.find_commit("HEAD")
        if commit is None and self.run("rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)):
            raise GitError("git cannot read the commit at HEAD. Check the repository with `git fsck`.")
        return commit

    def shallow_boundary(self) -> frozenset[str]:
        """Returns the commits whose parents a shallow clone lacks."""
        listing = self.common_dir / "shallow"
        return frozenset(listing.read_text().split() if listing.exists() else ())

    def promised_packs(self) -> list[str]:
        """Returns the names of the packs that a partial clone has downloaded so far. A full clone has none."""
        return sorted(pack.name for pack in (self.common_dir / "objects" / "pack").glob("*.promisor"))
