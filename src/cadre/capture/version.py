"""Whether an index is up to date. Every call asks this, so it is kept apart from the code that captures.

The index's format is a checksum of all the code that decides its rows, so nobody has to bump a version.
"""

import zlib
from collections.abc import Iterable
from functools import cache
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from cadre.base.config import Settings
from cadre.git.repo import Repo
from cadre.store.index import Index, Marker

_PACKAGE = Path(__file__).parent.parent
_SOURCES = (
    "capture/*.py",
    "syntax/*.py",
    "syntax/imports/*.py",
    "syntax/queries/*.scm",
    "syntax/frameworks.toml",
    "base/text/*.py",
    "base/secrets/*.py",
    "base/model.py",
    "store/index*.*",
    "store/history.py",
)
_LIBRARIES = ("tree_sitter", "chardet", "pystemmer")


@cache
def _extractor_checksum() -> int:
    checksum = 0
    # Every call runs this, and `Path.glob` would take several times as long.
    for pattern in _SOURCES:
        for source in sorted(glob(pattern, root_dir=_PACKAGE)):  # noqa: PTH207
            checksum = zlib.crc32((_PACKAGE / source).read_bytes(), checksum)
    # Folder names hold the versions, and cost far less than importlib.metadata.
    spec = find_spec("tree_sitter")
    installed = Path(spec.origin).parent.parent.glob("*.dist-info") if spec and spec.origin else ()
    versions = sorted(folder.name for folder in installed if folder.name.lower().startswith(_LIBRARIES))
    return zlib.crc32(" ".join(versions).encode(), checksum)


def index_format(settings: Settings) -> str:
    options = repr(([rule[1:] for rule in settings.hiding], settings.max_file_bytes, settings.encodings))
    return f"{_extractor_checksum():08x}-{zlib.crc32(options.encode()):08x}"


class Captured(NamedTuple):
    updated: int = 0
    removed: int = 0
    rebuilt: bool = False
    pending: int = 0


def checksum_of(names: Iterable[str]) -> str:
    return f"{zlib.crc32(' '.join(sorted(names)).encode(errors='replace')):x}"


def wanted_marker(repo: Repo, settings: Settings, commit: str | None) -> Marker:
    # A shallow clone can be deepened, and a partial one can download blobs, while HEAD stays where it is.
    # A submodule can also be checked out without moving HEAD.
    heads = (f"{folder} {inner.find_commit('HEAD')}" for folder, inner in repo.submodules.items())
    extent = f"{checksum_of(repo.shallow_boundary())} {checksum_of([*repo.promised_packs(), *heads])}"
    return Marker(index_format(settings), commit or "", extent)


def is_current(index: Index, wanted: Marker, may_defer: bool = False) -> bool:
    marker = index.marker()
    return marker._replace(generation="", pending="" if may_defer else marker.pending) == wanted
