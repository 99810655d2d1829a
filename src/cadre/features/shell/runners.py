"""Checking a command that runs the project's own code: a test runner, linter, type checker or build."""

import os
import re
from itertools import dropwhile, pairwise
from pathlib import Path

from cadre.features.shell.readers import check_path
from cadre.features.shell.rules import Runner, Words, rules
from cadre.features.shell.words import RefusedError

_PLAIN = re.compile(r"[\w:.,/@=+-]+")
_INSTALL_WITH_CI = ("npm", "pnpm", "yarn", "bun")
ASK_USER = "If it is needed, ask the user to run it, or to add it to shell_allow in their own settings."


def program_name(word: str) -> str:
    """`python` for `.venv/bin/python3.12`, `gcc` for `gcc-13`, `npm` for `npm.cmd`."""
    name = re.sub(r"(?i)\.(exe|cmd|bat)$", "", re.split(r"[/\\]", word)[-1])
    return re.sub(r"^(python|pip)[\d.]+$|^(gcc|g\+\+|clang|clang\+\+)-\d+$", r"\1\2", name)


def layers(words: list[str]) -> list[Words]:
    """The command, then each command that it wraps: `uv run python -m pytest` has three layers."""
    commands = [(program_name(words[0]), *words[1:])]
    while len(commands) < 5:
        outer = commands[-1]
        wrapper = next((prefix for prefix in rules().wrappers if outer[: len(prefix)] == prefix), ())
        inner = list(dropwhile(rules().wrapper_flags.__contains__, outer[len(wrapper) :]))
        if not wrapper or not inner:
            break
        commands.append((program_name(inner[0]), *inner[1:]))
    return commands


def check(words: list[str], cwd: Path, root: Path) -> str | None:
    """The kind of output that an allowed command gives, or None if no rule knows the command."""
    runners = rules().runners
    programs = {command[0] for command in (*runners, *rules().wrappers)}
    for layer in reversed(layers(words)):
        if layer[0] in programs and layer[1:] in (("--version",), ("--help",)):
            return "shell"
        for length in (3, 2, 1):
            if runner := runners.get(tuple(word.removeprefix("./") for word in layer[:length])):
                for word in layer[1:]:
                    _check_path(word.rpartition("=")[2], cwd, root)
                return _check_arguments(" ".join(layer[:length]), runner, layer[length:])
    return None


def _check_path(word: str, cwd: Path, root: Path) -> None:
    """Check a word as a path only if that exists or could be created: `-k /api/users` merely looks like a path."""
    path = cwd / word
    could_be_created = os.path.isdir(path.parent) and path.parent != path.parent.parent  # noqa: PTH112
    if word != os.devnull and (os.path.lexists(path) or could_be_created):
        check_path(word, cwd, root, shown=os.path.isfile(path))  # noqa: PTH113


def _check_arguments(name: str, runner: Runner, words: Words) -> str:
    for word in words:
        flag = word.partition("=")[0]
        if flag in runner.deny or word[:2] in runner.deny or (runner.tasks == "all" and _may_hide_flag(word)):
            raise RefusedError(
                f"`{name} {flag}` rewrites files or starts another program. Leave it out. {ASK_USER}"
            )
    if runner.needs and not set(runner.needs) & set(words):
        raise RefusedError(f"`{name}` rewrites files. Add {runner.needs[0]} to see what it would change.")

    operands = [
        word
        for before, word in pairwise(("", *words))
        if not word.startswith("-") and before not in runner.values
    ]
    tasks = [word for word in operands if not (runner.words and re.fullmatch(runner.words, word))]
    if runner.tasks == "first":
        tasks = tasks[:1]
    elif not runner.words:
        tasks = []
    for task in tasks:
        if not (runner.tasks and _is_safe_task(task)) or (task == "ci" and name in _INSTALL_WITH_CI):
            raise RefusedError(f"`{name} {task}` is not known as a test, check or build. {ASK_USER}")
    if runner.tasks == "first" and not tasks and not name.endswith("run"):
        raise RefusedError(f"`{name}` alone installs packages. Name a script, such as: {name} test")
    return _kind(runner, operands)


def _may_hide_flag(word: str) -> bool:
    """Whether a flag has unusual characters, and so may hide another: make reads `-sE'$(shell …)'` as two flags."""
    return word.startswith("-") and not _PLAIN.fullmatch(word)


def _is_safe_task(task: str) -> bool:
    # In `build:release`, the last word is the kind of build.
    words = set(re.findall(r"[a-z0-9]+", re.sub(r"^build\W(release)$", "build", task.lower())))
    plain = re.fullmatch(r"[\w:./-]+", task)
    return bool(plain and words & set(rules().task_words) and not words & set(rules().unsafe_task_words))


def _kind(runner: Runner, operands: list[str]) -> str:
    """The kind of a run's output. A task's name, as in `make test` or `npm run lint`, overrides the runner's kind."""
    if runner.tasks or runner.values:
        for kind, pattern in (("test", "test|spec|e2e|verify"), ("lint", "lint|type")):
            if any(re.search(pattern, word.lower()) for word in operands):
                return kind
    return runner.kind
