"""Repository paths as text. A byte that is not UTF-8 is spelled `\\xe9`, so every name can be stored and typed."""

import os
import re
from pathlib import PurePath

_LOOKS_ESCAPED = re.compile(rb"\\(?=x(?:[0189a-f][0-9a-f]|5c|7f))")
_ESCAPE = re.compile(rb"\\x([0189a-f][0-9a-f]|5c|7f)")
_CONTROL = re.compile("[\x00-\x1f\x7f]")


def from_bytes(raw: bytes) -> str:
    if b"\\" in raw:
        raw = _LOOKS_ESCAPED.sub(rb"\\x5c", raw)
    return raw.decode("utf-8", "backslashreplace")


def to_bytes(path: str) -> bytes:
    return _ESCAPE.sub(
        lambda match: bytes.fromhex(match[1].decode()), path.encode("utf-8", "surrogateescape")
    )


def to_os(path: str) -> str:
    """Returns a repository path in the form that the file system and child processes take."""
    return os.fsdecode(to_bytes(path))


def from_os(name: str) -> str:
    return from_bytes(os.fsencode(name))


def shown(path: str) -> str:
    """Escapes control characters, so that a file name cannot pose as part of a reply. `to_bytes` reverses this."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", path)


def inside(root: PurePath, file: PurePath) -> str:
    """Returns the repository path for an absolute path, or "" if the file is outside the root."""
    return from_os(file.relative_to(root).as_posix()) if file.is_relative_to(root) else ""
