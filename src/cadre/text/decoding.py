"""Bytes to text."""

from collections.abc import Sequence
from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    """With the file's own line ends and without its BOM."""
    encoding: str


def decode(data: bytes, encodings: Sequence[str] = ()) -> Decoded | None:
    """None for binary data. `encodings` narrows the guess."""
    import chardet

    # UTF-7 is ASCII to the eye, so a guess of it garbles text such as `+AGE-`, and can yield lone surrogates.
    encoding = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=encodings or None, exclude_encodings=["utf-7"]
    )["encoding"]
    if encoding is None or "\0" in (text := data.decode(encoding, "replace")):
        return None
    # What is added to an ASCII file should be written as UTF-8.
    return Decoded(text, "utf-8" if encoding == "ascii" else encoding)


def unix_newlines(text: str) -> str:
    """A lone CR ends a line only in a file with no LF; elsewhere git does not count it, so neither do we."""
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: `str.splitlines` would also break at form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def well_formed(text: str) -> str:
    """Text that can be encoded: a lone surrogate, from JSON or the command line, becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
