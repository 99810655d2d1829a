"""Keeping git's read-only commands read-only, whatever git's configuration and a repository's attributes say."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from cadre.base.text.quoting import one_line
from cadre.features.shell.policy import Plan
from cadre.features.shell.words import RefusedError, is_inside
from cadre.git.repo import Repo

_NO_PROGRAM = f"{os.devnull}/none"
_SETTINGS = {
    # A bare repository committed inside a project brings its own config, which git would obey.
    "safe.bareRepository": "explicit",
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.splitIndex": "false",
    "core.quotePath": "false",
    "diff.submodule": "short",
    "status.submoduleSummary": "false",
    "submodule.recurse": "false",
    "log.diffMerges": "separate",  # Merging again would run merge drivers.
    "log.showSignature": "false",
    **{f"gpg.{kind}program": _NO_PROGRAM for kind in ("", "openpgp.", "x509.", "ssh.")},
}
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Filters and hooks have names that the configuration chooses, so these keys are set for every name found there.
_SWITCHED_OFF = {
    "filter": {"clean": "", "smudge": "", "process": "", "required": "false"},
    "hook": {"enabled": "false"},
}
# These settings name files from which git quotes in its output and its errors.
_FILE_KEYS = (
    "core.attributesfile",
    "core.excludesfile",
    "mailmap.file",
    "diff.orderfile",
    "blame.ignorerevsfile",
)
_COMPARE_WORK_TREE = ("git status", "git diff", "git describe", "git blame", "git ls-files")
_ENTER_SUBMODULES = ("git status", "git diff", "git describe", "git submodule status")
# These commands refresh the index even where optional locks are off.
_WRITE_INDEX = ("git diff", "git describe")
_QUERY_SECONDS = 30


@contextmanager
def guarded(plan: Plan, repo: Repo, warn: Callable[[str], None]) -> Iterator[Plan]:
    """Yield the plan, changed so that git cannot start a program, write a file, or read outside the repository."""
    if not plan.name.startswith("git ") or not plan.reader:
        yield plan
        return
    settings = dict(_SETTINGS)
    plan = _with_settings(plan, settings)
    top, git_dir = _locate(plan, plan.cwd, repo)
    config = _config(plan, top)
    if not any(scope == "command" for scope, _, _ in config):
        raise RefusedError(
            "git before 2.31 cannot be kept from starting programs. Ask the user to update it."
        )
    has_filters = any(key.startswith("filter.") for _, key, _ in config)
    for scope, key, value in config:
        # The user's configuration may name any file, but git looks up a relative name in the repository.
        is_trusted = scope in ("global", "system") and (value.startswith("~") or Path(value).is_absolute())
        is_in_repository = is_inside(value, top, repo.root) or is_inside(value, top, repo.common_dir)
        if key in _FILE_KEYS and not is_trusted and (value.startswith("%(") or not is_in_repository):
            warn(f"git ran without {key}, which leads outside the repository.")
            settings[key] = os.devnull
    if plan.name == "git blame" and "blame.ignorerevsfile" in settings:
        # This setting is a list, so the override above only adds to it.
        plan = replace(plan, program=[*plan.program, "--no-ignore-revs-file"])
    if plan.name == "git config":  # It starts no program, and must not print the overrides.
        yield _with_settings(plan, {"safe.bareRepository": "explicit"})
        return
    for submodule in _submodules(plan, top, repo) if plan.name in _ENTER_SUBMODULES else ():
        config += _config(plan, submodule)
    for _, key, _ in config:
        section, name = key.partition(".")[0], key.rpartition(".")[0]
        if name != section and section in _SWITCHED_OFF:
            settings |= {f"{name}.{option}": off for option, off in _SWITCHED_OFF[section].items()}
    plan = _with_settings(plan, settings)
    if plan.name in _COMPARE_WORK_TREE and has_filters:
        _warn_of_filtered_files(plan, top, warn)
    if plan.name not in _WRITE_INDEX:
        yield plan
        return
    with tempfile.TemporaryDirectory(prefix="cf-index-") as folder:
        copy = str(Path(folder, "index"))
        with suppress(FileNotFoundError):
            shutil.copy2(git_dir / "index", copy)
        yield replace(plan, environment=plan.environment | {"GIT_INDEX_FILE": copy})


def _with_settings(plan: Plan, settings: dict[str, str]) -> Plan:
    """The plan with git settings in its environment. Unlike `-c`, the variables can take a key with `=` in it."""
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return replace(plan, environment=plan.environment | _VARIABLES | variables)


def _git(plan: Plan, folder: Path, *words: str) -> str:
    """Run the plan's git in the plan's environment, and return what it prints. A failure refuses the command."""
    try:
        result = subprocess.run(
            [plan.program[0], "-C", str(folder), *words],
            env=plan.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_QUERY_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise RefusedError(f"`git {words[0]}` hangs in {folder}. Ask the user to look at it.") from error
    if result.returncode:
        complaint = one_line(result.stderr.decode(errors="replace"))
        raise RefusedError(f"git cannot check this folder ({complaint}). Run the command in another.")
    return os.fsdecode(result.stdout)


def _locate(plan: Plan, folder: Path, repo: Repo) -> tuple[Path, Path]:
    """The work tree and git dir that git finds from a folder. Refuses a nested repository that points outside."""
    if folder == repo.root:
        return repo.root, repo.git_dir
    printed = _git(plan, folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
    places = [(folder / line).resolve() for line in printed.removesuffix("\n").split("\n")]
    inside = (place.is_relative_to(repo.root) or place.is_relative_to(repo.common_dir) for place in places)
    if len(places) != 3 or not all(inside):
        raise RefusedError(f"The repository in {folder} leads outside this one. Ask the user to run it.")
    return places[0], places[1]


def _config(plan: Plan, top: Path) -> list[tuple[str, str, str]]:
    """The scope, key and value of each git setting, also of those in included files."""
    return re.findall(r"(\w+)\0([^\0\n]*)\n?([^\0]*)\0", _git(plan, top, "config", "-lz", "--show-scope"))


def _submodules(plan: Plan, top: Path, repo: Repo) -> Iterator[Path]:
    """The folders of all checked-out submodules. git runs itself in each, under that submodule's configuration."""
    for name in re.findall("\0" + r"160000 \w+ \d\t([^\0]+)", "\0" + _git(plan, top, "ls-files", "-sz")):
        folder = top / name
        if folder.resolve() == folder != top and os.path.lexists(folder / ".git"):
            _locate(plan, folder, repo)
            yield folder
            yield from _submodules(plan, folder, repo)


def _warn_of_filtered_files(plan: Plan, top: Path, warn: Callable[[str], None]) -> None:
    if names := _git(plan, top, "ls-files", "-mz", "--", ".", ":(exclude,attr:!filter)").split("\0")[:-1]:
        listed = one_line(", ".join(names), 100)
        warn(f"git ran without filters such as LFS, so these may only seem changed: {listed}")
