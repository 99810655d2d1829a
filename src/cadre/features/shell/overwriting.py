"""Refusing arguments that send a run's output to a tracked file, and noticing which files a run changed."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from cadre.base.model import Fingerprint
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.features.shell.policy import Plan
from cadre.features.shell.words import RefusedError
from cadre.git import worktree
from cadre.git.repo import Repo
from cadre.git.status import status

_NAMES_OUTPUT = re.compile(
    r"(?i)^-(?:o|MF|MJ)$|out(?!side)|junit|report(?!er$)|log|result|dest|temp|tmp|cache|profile$|trace$|dump|save|export"
    r"|emit|target-dir|build-?(?:dir|info)|data-file|baseline|(?:xml|html|json|clover|cobertura|text|debug|map)$"
    r"|coverage-?(?:dir|php|crap)|coverage\.\w*dir|declarationdir"
)
# These flags take no value, so the word after one is no output path.
_SWITCH = re.compile(
    r"(?i)^--no|^--?(?:json|debug|trace|cache|cache-clear|text|log|sourcemap|emit\w+only|save-temps)$|heap"
)
_SEPARATORS = re.compile(r"[\s=,:]+")
_LARGEST_HASHED = 64 << 20


def _output_flags(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each flag that names an output, with a word that may be its value. Nested flags count, as in `-Wl,-o,x`."""
    pieces = [piece for word in words for piece in _SEPARATORS.split(word) if piece]
    for number, word in enumerate(words):
        flag, equals, value = word.partition("=")
        if re.fullmatch(r"-(?:o|MF)[^=]+", word):
            yield word[:2], word.removeprefix("-o").removeprefix("-MF")
        if flag.startswith("-") and _NAMES_OUTPUT.search(flag) and (equals or not _SWITCH.search(flag)):
            value = value if equals else "".join(words[number + 1 : number + 2])
            yield from ((flag, candidate) for candidate in (value, value.rpartition(":")[2]))
    for flag, value in pairwise(pieces):
        is_nested_flag = flag not in words and re.fullmatch(r"-[\w.-]+|\w+_(?:file|dir)|out\w+", flag)
        if is_nested_flag and _NAMES_OUTPUT.search(flag):
            yield flag, value


def refuse_overwrites(plan: Plan, repo: Repo) -> None:
    for flag, value in _output_flags(plan.program[1:]) if plan.reader is None else ():
        file = Path(os.path.realpath(plan.cwd / value))
        is_project_path = os.path.lexists(file) and file.is_relative_to(repo.root)
        if not value or value.startswith("-") or not is_project_path:
            continue
        if repo.run("ls-files", "-z", "--recurse-submodules", "--", str(file)):
            raise RefusedError(
                f"{flag} would write over {one_line(value, 80)}, which git tracks, and editing is off. Name a new file."
            )


def tracked_state(repo: Repo) -> dict[str, Fingerprint | None]:
    """The fingerprint of each tracked file that differs from HEAD."""
    changes = status(repo)
    tracked = changes.paths - changes.untracked
    return {path: worktree.fingerprint(repo.root, path, _LARGEST_HASHED) for path in tracked}


def changed_since(repo: Repo, before: dict[str, Fingerprint | None]) -> list[str]:
    return sorted({paths.shown(path) for path, _ in before.items() ^ tracked_state(repo).items()})
