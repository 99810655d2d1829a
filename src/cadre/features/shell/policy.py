"""Deciding whether a command may run, and exactly what is started if it may."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.programs import find_program
from cadre.base.text.quoting import one_line
from cadre.features.shell import readers, runners
from cadre.features.shell.readers import Arguments
from cadre.features.shell.rules import Reader, Words, rules
from cadre.features.shell.words import RefusedError, split

_LOCAL_BIN = (".venv/bin", ".venv/Scripts", "venv/bin", "node_modules/.bin", "vendor/bin")
# A read-only program gets only these variables. Others, such as RIPGREP_CONFIG_PATH, could make it do more than read.
_READER_VARIABLES = re.compile(
    r"HOME|LANG|LC_\w+|TZ|TMPDIR|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|SYSTEMROOT|USERPROFILE"
)
# Inside a git hook, these variables would point the project's own tests at the wrong repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_RUNNER_ENVIRONMENT = {
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",  # Otherwise a timeout would lose the buffered output.
    "npm_config_yes": "false",  # npx must not download what the project lacks.
    "npm_config_update_notifier": "false",
}
_ALTERNATIVES = {
    "cd": "Give the folder as cwd (`cf -C DIR` on the command line).",
    "timeout": "Leave it out, and set the timeout argument.",
    "awk": "Use grep, cut or sed -n.",
}


@dataclass(frozen=True)
class Plan:
    """An allowed command, ready to start."""

    name: str  # The command's name in the allowlist, such as `git log`, or else the program's name.
    kind: str
    program: list[str]  # The executable, and the words that always follow it.
    cwd: Path
    environment: dict[str, str]
    reader: Reader | None = None
    arguments: Arguments = field(default_factory=Arguments)

    def argv(self, excludes: Sequence[str] = ()) -> list[str]:
        arguments = readers.assemble(self.reader, self.arguments, excludes) if self.reader else []
        return self.program + arguments


def plan(command: str, cwd: Path, root: Path, allow: Sequence[str] = (), deny: Sequence[str] = ()) -> Plan:
    """What to start for a command line. Raises RefusedError if it may not run."""
    root = root.resolve()
    words = split(command, cwd, root)
    variables = _take_variables(words)
    as_given = list(words)
    git_cwd = _take_git_options(words, cwd, root)
    if prefix := _matching_prefix(deny, runners.layers(words)):
        raise RefusedError(f"`{prefix}` is listed in the shell_deny setting. Ask the user to run it.")
    try:
        return _reader_plan(words, git_cwd, root) or _runner_plan(words, variables, cwd, root)
    except RefusedError:
        if not _matching_prefix(allow, [tuple(as_given)]):
            raise
    return _project_plan(as_given, "shell", variables, cwd, root)


def _prefix_words(prefix: str) -> Words:
    try:
        return tuple(split(prefix, Path(os.devnull), Path(os.devnull))) if prefix.strip() else ()
    except CadreError as error:
        raise RefusedError(
            f"{one_line(prefix, 60)!r} in the shell_allow or shell_deny setting is not plain words. "
            "Ask the user to correct it."
        ) from error


def _matching_prefix(prefixes: Sequence[str], commands: list[Words]) -> str | None:
    for prefix in prefixes:
        if start := _prefix_words(prefix):
            forms = (start, (runners.program_name(start[0]), *start[1:]))
            if any(command[: len(start)] in forms for command in commands):
                return prefix
    return None


def _take_variables(words: list[str]) -> dict[str, str]:
    variables = {}
    while len(words) > 1 and re.match(r"[A-Za-z_]\w*=", words[0]):
        name, _, value = words.pop(0).partition("=")
        if name not in rules().variables:
            raise RefusedError(
                f"{name} could change what runs. These may be set: {' '.join(rules().variables)}."
            )
        variables[name] = value
    return variables


def _take_git_options(words: list[str], cwd: Path, root: Path) -> Path:
    """Remove the harmless options that stand before git's subcommand, and return the folder that -C names."""
    while runners.program_name(words[0]) == "git" and len(words) > 2:
        if words[1] == "-C":
            readers.check_path(words[2], cwd, root, shown=False)
            cwd /= words.pop(2)
        elif words[1] not in ("--no-pager", "-P", "--no-optional-locks"):
            break
        del words[1]
    return cwd


def _reader_plan(words: list[str], cwd: Path, root: Path) -> Plan | None:
    program = runners.program_name(words[0])
    prefixes = [(program, *words[1:length]) for length in (3, 2, 1)]
    prefix = next((prefix for prefix in prefixes if prefix in rules().readers), None)
    if prefix is None:
        return None
    name, reader = " ".join(prefix), rules().readers[prefix]
    arguments = readers.check(name, reader, words[len(prefix) :], cwd, root)

    folders = [
        folder
        for folder in os.get_exec_path()
        if Path(folder).is_absolute()
        if not Path(folder).is_relative_to(root) and not Path(os.path.realpath(folder)).is_relative_to(root)
    ]
    executable = _executable(program, folders)
    if words[0] != program and os.path.realpath(cwd / words[0]) != os.path.realpath(executable):
        raise RefusedError(f"{words[0]} is not the system's {program}. Call it as: {program}")
    environment = {key: value for key, value in os.environ.items() if _READER_VARIABLES.fullmatch(key)}
    # `which` must report the program that a test or a build would find.
    environment["PATH"] = os.pathsep.join(_search_path(cwd, root) if program == "which" else folders)
    kind = "diff" if name in ("diff", "git diff", "git show") else "shell"
    return Plan(name, kind, [executable, *prefix[1:]], cwd, environment, reader, arguments)


def _runner_plan(words: list[str], variables: dict[str, str], cwd: Path, root: Path) -> Plan:
    kind = runners.check(words, cwd, root)
    if kind is None:
        allowed = "Allowed are git's reading commands, listing and search, tests, linters and builds."
        advice = _ALTERNATIVES.get(words[0], f"{allowed} {runners.ASK_USER}")
        raise RefusedError(f"`{shlex.join(words[:2])[:60]}` is not on the allowlist. {advice}")
    return _project_plan(words, kind, variables, cwd, root)


def _project_plan(words: list[str], kind: str, variables: dict[str, str], cwd: Path, root: Path) -> Plan:
    folders = _search_path(cwd, root)
    executable = _executable(words[0], folders) if Path(words[0]).name == words[0] else str(cwd / words[0])
    inherited = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    environment = inherited | _RUNNER_ENVIRONMENT | variables | {"PATH": os.pathsep.join(folders)}
    return Plan(runners.program_name(words[0]), kind, [executable, *words[1:]], cwd, environment)


def _search_path(cwd: Path, root: Path) -> list[str]:
    """The folders in which to look for a program: the project's, nearest first, and then those on PATH."""
    ancestors = [folder for folder in (cwd, *cwd.parents) if folder.resolve().is_relative_to(root)]
    local = [str(folder / name) for folder in ancestors for name in _LOCAL_BIN if (folder / name).is_dir()]
    return local + os.get_exec_path()


def _executable(program: str, folders: list[str]) -> str:
    """A program's full path. For one that is not installed, a path that the runner will report as missing."""
    return find_program(program, folders) or str(Path(os.devnull, program))
