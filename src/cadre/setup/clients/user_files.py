"""Reading and writing users' files in a way that preserves their encoding, line ends, mode and symlinks."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cadre.base.atomic_write import write_atomically
from cadre.base.errors import CadreError

_LARGEST_FILE = 1 << 20


class Contents(NamedTuple):
    data: bytes | None
    """The file's bytes. None if there is no file."""
    text: str = ""
    encoding: str = "utf-8"
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return text.replace("\n", self.newline).encode(self.encoding, "surrogateescape")


def describe_error(error: BaseException) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg}, line {error.lineno})"
    if isinstance(error, tomllib.TOMLDecodeError):
        return f"it is not valid TOML: {error}"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return str(error.strerror if isinstance(error, OSError) else error)


@contextmanager
def untouched_on_error(path: Path) -> Iterator[None]:
    """Turn a failure to read, parse or write `path` into an error which says that the file was left untouched."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise CadreError(
            f"Left {path} untouched: {describe_error(error)}. Correct that and run the command again."
        ) from error


def resolve_in_project(root: Path, name: str) -> Path:
    """The real file behind a name. A repository's symlinks may not lead out of it, or into its git dir."""
    real = Path(os.path.realpath(root / name))
    if root not in real.parents or ".git" in (part.lower() for part in real.relative_to(root).parts):
        raise CadreError(
            f"Left {root / name} untouched: a symlink leads out of the project's files. "
            "Replace the link and try again."
        )
    return real


def read(path: Path) -> Contents:
    if not os.path.lexists(path):
        return Contents(None)
    if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        raise ValueError("it is not a file of at most 1 MiB")
    data = path.read_bytes()
    # No legacy encoding is guessed, as an edit could change the guess. Bytes that are not UTF-8 pass through.
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    if "\0" in text:
        raise ValueError("it is not text")
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    contents = Contents(data, text.replace(newline, "\n"), encoding, newline)
    if contents.encode(contents.text) != data:
        raise ValueError("it would not survive a change unless it is saved as UTF-8")
    return contents


def write(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError("it is read-only")
    write_atomically(path, data)
