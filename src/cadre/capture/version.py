"""The index's format version: a checksum of all that decides its rows, so that nobody has to remember to raise it."""

import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from cadre.base.config import Settings

_PACKAGE = Path(__file__).parent.parent
_SOURCES = (
    "capture/*.py",
    "syntax/**/*.py",
    "syntax/**/*.scm",
    "syntax/frameworks.toml",
    "base/text/*.py",
    "base/secrets/*.py",
    "store/index*.*",
)
_LIBRARIES = ("tree_sitter", "chardet", "pystemmer")


@cache
def _extractor_checksum() -> int:
    checksum = 0
    for pattern in _SOURCES:
        for source in sorted(_PACKAGE.glob(pattern)):
            checksum = zlib.crc32(source.read_bytes(), checksum)
    # Folder names hold the versions, and cost far less than importlib.metadata.
    spec = find_spec("tree_sitter")
    installed = Path(spec.origin).parent.parent.glob("*.dist-info") if spec and spec.origin else ()
    versions = sorted(folder.name for folder in installed if folder.name.lower().startswith(_LIBRARIES))
    return zlib.crc32(" ".join(versions).encode(), checksum)


def index_format(settings: Settings) -> str:
    chosen = repr(([rule[1:] for rule in settings.hiding], settings.max_file_bytes, settings.encodings))
    return f"{_extractor_checksum():08x}-{zlib.crc32(chosen.encode()):08x}"
