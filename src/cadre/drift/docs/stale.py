"""Places in docs that name something which this repository once had and no longer has."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cadre.base.model import FileInfo, Role
from cadre.base.text import paths
from cadre.graph.checkout import Checkout

_RULE_FILE = re.compile(r"(^|/)\.(cursor|windsurf|cline)rules$")
_WORD_LIST = re.compile(r"(word[_-]?list|dictionary|spelling)[^/]*\.txt$", re.IGNORECASE)


class StaleMention(NamedTuple):
    path: str
    line: int
    name: str
    kind: str
    """One of "path", "symbol", "make target" and "script"."""
    commit: str
    """The commit that removed the name. Empty while the removal is uncommitted."""
    successor: str
    """The likely new name, if there is one."""

    @property
    def note(self) -> str:
        named = f"`{self.name}`" if self.kind in ("path", "symbol") else f"{self.kind} `{self.name}`"
        when = f"in {self.commit[:8]}" if self.commit else "by an uncommitted change"
        return paths.shown(
            f"{named} was removed {when}" + (self.successor and f"; likely now `{self.successor}`")
        )


def _is_doc(info: FileInfo) -> bool:
    if info.skip or _WORD_LIST.search(info.path):
        return False
    return info.role in (Role.DOC, Role.ADR) or bool(_RULE_FILE.search(info.path))


def stale_mentions(checkout: Checkout, candidate_paths: Iterable[str]) -> list[StaleMention]:
    """The stale mentions in the docs among these paths, ordered by path and line.

    Removals are known from uncommitted changes, the latest commits, and the older history that `scan_all` has read.
    """
    files = checkout.view.files
    docs = sorted({path for path in candidate_paths if path in files and _is_doc(files[path])})
    if not docs or not checkout.index.marker().commit:
        return []
    from cadre.drift.docs.checking import check_docs

    return [StaleMention._make(fields) for fields in check_docs(checkout, docs)]
