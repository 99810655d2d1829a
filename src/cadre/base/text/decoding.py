"""Decoding bytes to text, and handling line ends."""

from collections.abc import Sequence
from typing import NamedTuple

_ASCII = bytes(range(128))
_PRINTABLE_ASCII = bytes(range(32, 127)) + b"\t\r\n"
_DECLARATION_BYTES = 200
_FEW_BYTES = 6
_ENCODINGS_IF_MOSTLY_ASCII = (
    *("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_SURE_CONFIDENCE = 0.3


class Decoded(NamedTuple):
    text: str
    """The text keeps the file's own line ends, but not its BOM."""
    encoding: str
    is_sure: bool


def decode(data: bytes, encodings: Sequence[str] = ()) -> Decoded | None:
    """Guesses the encoding, among `encodings` if any are given, and decodes. Returns None for binary data."""
    import chardet

    unusual_bytes = data.translate(None, _PRINTABLE_ASCII)
    # A few accented letters fit any Latin code page, so the commonest one is the only one offered for them.
    is_mostly_ascii = (
        not data.isascii()
        and len(unusual_bytes.translate(None, _ASCII)) <= _FEW_BYTES
        and b"coding" not in data[:_DECLARATION_BYTES]
    )
    guess = chardet.detect(
        data.replace(b"\x1b[", b"["),  # Colour codes would make a script look binary.
        # Trailing ASCII does not help the guess. The extra bytes cover an encoding declared at the start.
        max_bytes=(data.rindex(unusual_bytes[-1]) + 1 if unusual_bytes else 0) + _DECLARATION_BYTES,
        include_encodings=encodings or (_ENCODINGS_IF_MOSTLY_ASCII if is_mostly_ascii else None),
        # UTF-7 looks like ASCII, so guessing it garbles text such as `+AGE-`, and can yield lone surrogates.
        exclude_encodings=["utf-7"],
    )
    if (encoding := guess["encoding"]) is None or "\0" in (text := data.decode(encoding, "replace")):
        return None
    is_sure = bool(encodings) or guess["confidence"] >= _SURE_CONFIDENCE
    # What is added to an ASCII file should be written as UTF-8.
    return Decoded(text, "utf-8" if encoding == "ascii" else encoding, is_sure)


def unix_newlines(text: str) -> str:
    """Converts line ends to LF. A lone CR counts only in a file with no LF, so that line numbers agree with git's."""
    if "\r" not in text:  # Several times faster than a search for two characters.
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Splits text into lines as git counts them. `str.splitlines` would also break at form feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def well_formed(text: str) -> str:
    """Makes text encodable: a lone surrogate, from JSON or the command line, becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
