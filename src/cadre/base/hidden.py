"""What the user has hidden from agents: our `exclude`, the clients' ignore files and Claude Code's read denials.

Each source is judged by itself, so that none can bring back what another hides.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.base.text.globs import alternatives, gitignore_matcher

IGNORE_FILES = (
    *(".cursorignore", ".geminiignore", ".aiexclude", ".qwenignore", ".codeiumignore", ".windsurfignore"),
    *(
        ".devinignore",
        ".aiignore",
        ".aiderignore",
        ".clineignore",
        ".rooignore",
        ".kilocodeignore",
        ".continueignore",
    ),
)
CLAUDE_FILES = (".claude/settings.json", ".claude/settings.local.json")
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_LARGEST_FILE = 1 << 20
# Read as text, so that a comment or a slip elsewhere in the file does not uncover what it denies.
_DENIED = re.compile(r'"deny(Read)?"\s*:\s*\[((?:"(?:[^"\\]|\\.)*+"|[^"\]])*+)')


class Rule(NamedTuple):
    source: str
    patterns: tuple[str, ...]
    folder: str = ""
    """The patterns count from this folder of the repository."""
    above: str = ""
    """Or they count from outside it, and this leads from there to its root."""


@cache
def _matcher(rule: Rule) -> Callable[[str], bool]:
    try:
        return gitignore_matcher(rule.patterns)
    except ValueError as error:
        raise CadreError(f"Bad {rule.source}: {error}. Correct or remove it.") from error


def hidden_by(rules: Iterable[Rule], path: str) -> str:
    """The source that hides a path, or nothing."""
    for rule in rules:
        if (
            rule.patterns
            and path.startswith(rule.folder)
            and _matcher(rule)(rule.above + path[len(rule.folder) :])
        ):
            return rule.source
    return ""


def _text(file: Path) -> str:
    if not os.path.isfile(file):  # noqa: PTH113 (a folder that we may not enter holds no rules for us)
        return ""
    decoded = decode(file.read_bytes()) if file.stat().st_size <= _LARGEST_FILE else None
    if decoded is None:
        raise CadreError(
            f"{file} says what to hide, but is not a text file of at most 1 MiB. Correct or remove it."
        )
    return unix_newlines(decoded.text)


def _denials(file: Path, source: str, folder: str, root: Path) -> Iterator[Rule]:
    """`//` starts at the file system's root, `~/` at home, and the rest in the project."""
    for is_sandbox, listing in _DENIED.findall(_text(file)):
        form = r'"([^"]+)"' if is_sandbox else r'"Read\(([^"]+)\)"'
        for pattern in (
            each for given in re.findall(form, listing) for each in alternatives(given.replace("\\/", "/"))
        ):
            if pattern.startswith(("//", "~/")) or (pattern.startswith("/") and is_sandbox):
                absolute = Path(f"/{pattern.lstrip('/')}" if pattern[0] == "/" else pattern).expanduser()
                yield Rule(
                    source, (absolute.as_posix(),), above=f"{root.as_posix().replace(':', '').lstrip('/')}/"
                )
            else:
                # A denial of one name holds at any depth.
                name = pattern.removeprefix("./")
                yield Rule(source, (f"**/{name}" if re.fullmatch(r"[^/]+/\*\*", name) else name,), folder)


def client_rules(root: Path, main_root: Path, nested: Iterable[str]) -> tuple[Rule, ...]:
    """`nested` names the files of this kind below the root. A linked worktree obeys the main one's files too."""
    rules: list[Rule] = []
    for top in dict.fromkeys((root, main_root)):
        for path in (*IGNORE_FILES, *CLAUDE_FILES, *nested):
            file = top / paths.to_os(path)
            if path.endswith(CLAUDE_FILES):
                rules += _denials(file, path, path.rpartition(".claude/")[0], root)
            elif text := _text(file):
                rules.append(Rule(path, tuple(split_lines(text)), path[: path.rfind("/") + 1]))
    users = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path("~/.claude").expanduser())
    rules += _denials(users / "settings.json", "Claude Code's user settings", "", root)
    for folder in filter(Path.is_absolute, map(Path, _MANAGED)):
        for file in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
            rules += _denials(file, "Claude Code's managed settings", "", root)
    return tuple(dict.fromkeys(rules))
