"""Splitting a command line into words as a shell would, but refusing pipes, redirections and substitutions."""

import errno
import glob
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cadre.base.errors import CadreError, UsageError

MAX_COMMAND_CHARS = 100_000
MAX_GLOB_MATCHES = 10_000
_LONGEST_NAME = 255

# On Windows a backslash separates folders; it escapes nothing.
_ESCAPE = r"(?!)" if os.name == "nt" else r"\\"
_PIECE = re.compile(
    rf"""(?P<space>[ \t]+2>&1(?!\S)|[ \t]+)
      | (?P<continued>\\\r?\n)
      | '(?P<single>[^']*)'
      | "(?P<double>(?:[^"\\]|\\.)*)"
      | {_ESCAPE}(?P<escaped>.)
      | (?P<operator>&&|\|\||>>|\$\(|\$\{{?[A-Za-z_]\w*|[;&|<>`\r\n])
      | (?P<unclosed>['"])
      | (?P<bare>[\w./=-]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_ADVICE = {
    "|": "Run the first program alone: long output is condensed, and all of it is stored for a search.",
    ">": "Output is captured and stored without it.",
    "<": "Give the file as an argument.",
    "$": "Write the value out.",
    "`": "Write the value out.",
}


class RefusedError(CadreError):
    """The policy does not allow a command. The message gives the reason, then what to do."""

    exit_code = 126


def split(command: str, cwd: Path, root: Path) -> list[str]:
    """The words of a command line, with quotes removed and unquoted globs expanded."""
    if len(command) > MAX_COMMAND_CHARS or "\0" in command:
        raise UsageError(f"A command holds at most {MAX_COMMAND_CHARS:,} characters, and no NUL. Shorten it.")
    words = [
        match for word, pattern in _words(command.strip()) for match in _expand(word, pattern, cwd, root)
    ]
    if not words:
        raise UsageError("The command is empty. Give one, such as: git status")
    return words


def is_inside(path: str, cwd: Path, root: Path) -> bool:
    """Whether a path stays in the repository once symlinks are followed."""
    try:
        real = os.path.realpath(cwd / path, strict=True)
    except OSError as error:
        # The system can follow short links to a place whose full path is too long for realpath to check.
        if error.errno == errno.ENAMETOOLONG and len(os.fsencode(Path(error.filename).name)) <= _LONGEST_NAME:
            return False
        real = os.path.realpath(cwd / path)
    return not path.startswith("~") and Path(real).is_relative_to(root)


def _words(command: str) -> Iterator[tuple[str, str]]:
    """Each word, and the same word as a glob in which only unquoted characters are special."""
    pieces: list[tuple[str, str]] = []
    for match in _PIECE.finditer(command + " "):
        kind = match.lastgroup or ""
        text = match[kind]
        if kind == "operator":
            advice = _ADVICE.get(
                text[0] if text != "||" else "", "Run one command a call, with cwd for its folder."
            )
            raise RefusedError(
                f"{text!r} needs a shell, and there is none. {advice} If it is text, quote it."
            )
        if kind == "unclosed":
            raise UsageError(f"The command has an unclosed {text} quote. Close it.")
        if kind == "continued":
            continue
        if kind == "double":
            text = re.sub(r'\\(?:([\\"$`])|\n)', r"\1", text)
        if kind != "space":
            pieces.append((text, text if kind == "bare" else glob.escape(text)))
        elif pieces:
            yield "".join(text for text, _ in pieces), "".join(pattern for _, pattern in pieces)
            pieces = []


def _expand(word: str, pattern: str, cwd: Path, root: Path) -> list[str]:
    # `**` goes to the program unexpanded. Treating it as `*` would silently miss files.
    if pattern == glob.escape(word) or "**" in pattern or not is_inside(word, cwd, root):
        return [word]
    matches = [""]
    for step in re.findall(r"/*[^/]+/*", pattern):
        # A folder outside the repository is never listed. Its pattern stays, and the path check refuses it later.
        candidates = (
            match
            for folder in matches
            for match in (
                glob.iglob(glob.escape(folder) + step, root_dir=cwd)  # noqa: PTH207 - Path.glob matches hidden files
                if is_inside(str(cwd / folder), cwd, root) or not glob.has_magic(step)
                else [folder + step]
            )
        )
        matches = sorted(islice(candidates, MAX_GLOB_MATCHES + 1))
        if len(matches) > MAX_GLOB_MATCHES:
            raise UsageError(
                f"{word[:60]} matches over {MAX_GLOB_MATCHES:,} files. Name their folder instead."
            )
    # A file called `--fix` must not become a flag.
    return [f"./{match}" if match.startswith("-") else match for match in matches] or [word]
