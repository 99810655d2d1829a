"""One file's text, as it may be shown."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from cadre.base.errors import CadreError
from cadre.base.model import FileInfo
from cadre.base.secrets.file_kinds import text_kind_of
from cadre.base.secrets.masking import mask, with_masks
from cadre.base.text import paths
from cadre.base.text.decoding import decode, split_lines, unix_newlines

LARGEST_READ = 32 << 20


@dataclass(frozen=True)
class Source:
    path: str
    data: bytes
    """The bytes on disk. They may hold secrets, so never show or store them."""
    sha256: str
    encoding: str
    text: str
    """The text with its secrets masked and with LF line ends."""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def excerpt(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start - 1 : end])


def source_of(
    path: str,
    data: bytes,
    info: FileInfo | None,
    encodings: tuple[str, ...],
    secrets: Callable[[], Collection[str]],
) -> Source:
    digest = hashlib.sha256(data).hexdigest()
    if info and info.sha256 == digest and info.encoding:
        # Capture has already found the encoding of these very bytes, and the secrets in them.
        plain = unix_newlines(data.decode(info.encoding, "replace"))
        return Source(path, data, digest, info.encoding, with_masks(plain, info.masks))
    decoded = decode(data, encodings)
    if decoded is None:
        raise CadreError(f"{paths.shown(path)} is a binary file of {len(data):,} bytes.")
    masked = mask(unix_newlines(decoded.text), text_kind_of(path), secrets())
    return Source(path, data, digest, decoded.encoding, masked)
