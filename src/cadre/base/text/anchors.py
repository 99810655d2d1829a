"""How a reply names a version of a file, and a line in it, so that a later call can refer to them."""

import re
import zlib
from collections.abc import Sequence
from string import ascii_lowercase

from cadre.base.errors import CadreError, UsageError
from cadre.base.text.quoting import one_line

_HASH_DIGITS = 10
_CHECK_LETTERS = 3
_HASH = re.compile(r"(?:#|sha256:)?([0-9a-f]{8,64})")
_ANCHOR = re.compile(rf"([1-9][0-9]{{0,8}}):([a-z]{{{_CHECK_LETTERS}}})(?:\|.*)?", re.DOTALL)


def file_hash(sha256: str) -> str:
    """Returns the short form of a file's hash, which replies show."""
    return sha256[:_HASH_DIGITS]


def given_hash(given: str) -> str:
    """Validates a hash that a caller passed and returns its digits: the short form, or more of the SHA-256."""
    if not (match := _HASH.fullmatch(given.strip().lower())):
        raise UsageError(
            f"{one_line(given, 70)!r} is not a file hash. Pass the one that the last read showed."
        )
    return match[1]


def is_hash_of(given: str, sha256: str) -> bool:
    return sha256.startswith(given_hash(given))


def anchor(number: int, line: str) -> str:
    """Returns an anchor such as `12:kqa`: the line's number and a checksum of its masked text."""
    checksum = zlib.crc32(line.encode("utf-8", "replace"))
    # Letters cost fewer tokens than hex digits.
    letters = (ascii_lowercase[checksum // 26**place % 26] for place in range(_CHECK_LETTERS))
    return f"{number}:{''.join(letters)}"


def anchored_line(given: str, lines: Sequence[str]) -> int:
    """Returns the line number of an anchor. Raises if that line of the masked text has changed since it was read."""
    if not (match := _ANCHOR.fullmatch(given.strip())):
        raise UsageError(f"{one_line(given, 40)!r} is not an anchor such as 12:kqa. Read with mode=anchored.")
    number, wanted = int(match[1]), f"{match[1]}:{match[2]}"
    if number > len(lines) or anchor(number, lines[number - 1]) != wanted:
        raise CadreError(
            f"The line at {wanted} has changed since it was read. Read again with mode=anchored."
        )
    return number
