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
    """path, symbol, make target or script."""
    commit: str
    """The one that removed it; empty while the removal is uncommitted."""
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


def stale_mentions(checkout: Checkout, shown: Iterable[str]) -> list[StaleMention]:
    """By path and line, for the docs among these paths.

    It knows uncommitted changes, the latest commits, and as much older history as `scan.scan_all` has read.
    """
    files = checkout.view.files
    docs = sorted({path for path in shown if path in files and _is_doc(files[path])})
    if not docs or not checkout.index.marker().commit:
        return []
    from cadre.drift.docs.checking import check_docs

    return [StaleMention._make(found) for found in check_docs(checkout, docs)]
