"""What the user has hidden in the clients' own files: their ignore files, and Claude Code's read denials.

The clients match without regard to case, so these rules do too.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.hidden import Rule, hidden_by
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines
from cadre.base.text.globs import alternatives
from cadre.syntax.jsonc import plain_json

IGNORE_FILES = (
    ".agentignore",
    ".aiderignore",
    ".aiexclude",
    ".aiignore",
    ".clineignore",
    ".codeiumignore",
    ".continueignore",
    ".cursorignore",
    ".devinignore",
    ".geminiignore",
    ".kilocodeignore",
    ".qwenignore",
    ".rooignore",
    ".windsurfignore",
)
CLAUDE_FILES = (".claude/settings.json", ".claude/settings.local.json")
RULE_FILES = (*IGNORE_FILES, *CLAUDE_FILES)
_CUSTOM_IGNORE_FILE_SETTINGS = {
    ".qwen/settings.json": "customIgnoreFiles",
    ".gemini/settings.json": "customIgnoreFilePaths",
}
_ADMIN_DIRS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_LARGEST_FILE = 1 << 20
_ALLOW_READ = "allowRead"


class _ClaudeSettings(NamedTuple):
    source: str
    values: Any
    folder: str = ""
    """The folder of the repository where relative paths start."""
    is_trusted: bool = False
    """Whether the user or an administrator wrote the file, so that it cannot have come with a clone."""


def _read_text(file: Path) -> str:
    if not os.path.isfile(file):  # noqa: PTH113 (`Path.is_file` raises in a folder without access)
        return ""
    decoded = decode(file.read_bytes()) if file.stat().st_size <= _LARGEST_FILE else None
    if decoded is None:
        raise CadreError(
            f"{file} says what to hide, but is not a text file of at most 1 MiB. Correct or remove it."
        )
    return unix_newlines(decoded.text)


def _read_json(file: Path, keywords: Sequence[str]) -> Any:
    """Parses a client's settings file, if it has one of the `keywords` with which it could hide files."""
    # Most such files hide nothing. Decoding one would add a tenth of a second to every call.
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    if file.stat().st_size <= _LARGEST_FILE:
        data = file.read_bytes().replace(b"\0", b"")  # Without NULs, UTF-16 spells the keywords like ASCII.
        if not any(word.encode() in data for word in (*keywords, "\\u00")):
            return None
    try:
        return json.loads(plain_json(text := _read_text(file)))
    except (ValueError, RecursionError) as error:
        if any(word in text for word in keywords if word != _ALLOW_READ):
            raise CadreError(
                f"{file} says what to hide, but is not valid JSON ({error}). Correct it."
            ) from error
        return None


def _strings(values: Any, *keys: str) -> list[str]:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return [value for value in values if isinstance(value, str) and value] if isinstance(values, list) else []


def _absolute_pattern(path: str) -> str:
    """Turns a path that starts with `/` or `~/` into a pattern that is anchored at the root of the file system."""
    expanded = Path(path).expanduser().as_posix() if path.startswith("~") else path
    return "/" + expanded.replace(":", "").removesuffix("/**").strip("/")


def _prefix_of(root: Path) -> str:
    return f"{root.as_posix().replace(':', '').lstrip('/')}/"


def _read_denials(settings: _ClaudeSettings, root: Path) -> Iterator[Rule]:
    """Yields rules for `Read(...)` denials. `//` starts at the file system root, `~/` at home, others in the project.

    A `!pattern` reopens files that earlier relative patterns hide, but never those in a folder that is denied whole.
    """
    absolute, anchored, relative = list[str](), list[str](), list[str]()
    for permission in _strings(settings.values, "permissions", "deny"):
        if not (denied := re.fullmatch(r"Read\((.+)\)", permission.strip())):
            continue
        for pattern in alternatives(re.sub(r"\\([()\\])", r"\1", denied[1])):
            if pattern.startswith(("//", "~/")):
                absolute.append(_absolute_pattern(pattern).rstrip("/") or "*")
            elif not pattern.startswith("!./") and pattern != "!":
                pattern = pattern.removeprefix("./").removesuffix("/**") or "*"
                (anchored if pattern.startswith("/") else relative).append(pattern)
    yield Rule(settings.source, tuple(absolute), above=_prefix_of(root), ignores_case=True)
    yield Rule(settings.source, tuple(anchored), settings.folder, ignores_case=True)
    yield Rule(settings.source, tuple(relative), settings.folder, ignores_case=True)


def _sandbox_paths(settings: _ClaudeSettings, key: str, root: Path) -> Iterator[str]:
    project = re.sub(r"[][*?]", r"\\\g<0>", f"/{_prefix_of(root)}{settings.folder}")
    for given in _strings(settings.values, "sandbox", "filesystem", key):
        for path in alternatives(given):
            is_absolute = path.startswith(("/", "~"))
            yield _absolute_pattern(
                path if is_absolute else os.path.normpath(project + path).replace(os.sep, "/")
            )


def _sandbox_denials(all_settings: Sequence[_ClaudeSettings], root: Path) -> Iterator[Rule]:
    """Yields rules for `denyRead`. `allowRead` reopens a place in a denied one, and a denial inside it still holds.

    A project's file cannot reopen a part of the repository that the user's own settings deny. It can only make the
    repository as a whole readable, as where the user denies the home folder.
    """
    above = _prefix_of(root)
    allowed = [
        (path, settings.is_trusted)
        for settings in all_settings
        for path in _sandbox_paths(settings, "allowRead", root)
    ]
    for settings in all_settings:
        for denied in _sandbox_paths(settings, "denyRead", root):
            rule = Rule(settings.source, (denied if denied != "/" else "*",))
            covers_repository = bool(hidden_by([rule], above.rstrip("/")))
            exceptions = tuple(
                path
                for path, is_trusted in allowed
                if (is_trusted or covers_repository or not settings.is_trusted) and path != "/"
                if hidden_by([rule], path.lstrip("/"))
            )
            yield rule._replace(above=above, ignores_case=True, exceptions=exceptions)


def _named_ignore_files(top: Path) -> Iterator[str]:
    """Yields the extra ignore files that Gemini CLI's and Qwen Code's settings name, if they are in the repository."""
    for settings, key in _CUSTOM_IGNORE_FILE_SETTINGS.items():
        for folder in (top, Path("~").expanduser()):
            for name in _strings(_read_json(folder / settings, [key]), "context", "fileFiltering", key):
                if (top / name).resolve().is_relative_to(top):
                    yield name


def client_rules(root: Path, main_root: Path, nested: Iterable[str]) -> tuple[Rule, ...]:
    """Returns all clients' rules. `nested` lists `RULE_FILES` in subfolders. The main worktree's files also apply."""
    rules, claude = list[Rule](), list[_ClaudeSettings]()
    keywords = ("Read(", "denyRead", _ALLOW_READ)
    for top in dict.fromkeys((root, main_root)):
        for path in (*RULE_FILES, *sorted(nested)):
            file = top / paths.to_os(path)
            if path.endswith(CLAUDE_FILES):
                project = path.rpartition(".claude/")[0]
                claude.append(_ClaudeSettings(path, _read_json(file, keywords), project))
            else:
                patterns = tuple(split_lines(_read_text(file)))
                rules.append(Rule(path, patterns, folder=path[: path.rfind("/") + 1], ignores_case=True))
        for name in _named_ignore_files(top):
            rules.append(Rule(name, tuple(split_lines(_read_text(top / name))), ignores_case=True))
    user_file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path("~/.claude").expanduser()) / "settings.json"
    values = _read_json(user_file, keywords)
    claude.append(_ClaudeSettings("Claude Code's user settings", values, is_trusted=True))
    for folder in filter(Path.is_absolute, map(Path, _ADMIN_DIRS)):
        for file in (folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))):
            values = _read_json(file, keywords)
            claude.append(_ClaudeSettings("Claude Code's managed settings", values, is_trusted=True))
    rules += [rule for settings in claude for rule in _read_denials(settings, root)]
    rules += _sandbox_denials(claude, root)
    return tuple(dict.fromkeys(rule for rule in rules if rule.patterns))
