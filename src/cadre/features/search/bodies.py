"""The definitions around a search's best hits, so that no read has to follow."""

from collections.abc import Iterator, Sequence

from cadre.base.model import Role
from cadre.base.reply import Block
from cadre.base.text.paths import shown
from cadre.base.text.quoting import fenced, numbered
from cadre.features.search.listing import FileHits
from cadre.features.search.request import Search
from cadre.graph.files import CALLABLE_KINDS
from cadre.workspace.workspace import Workspace

_FEW_HITS = 4
_LONGEST = 60
_CHARACTERS = 4_000


def bodies(workspace: Workspace, search: Search, findings: Sequence[FileHits]) -> Iterator[Block]:
    """A function that the query names; and where hits are few, those that hold them."""
    source = [each for each in findings if workspace.view.files[each.path].role is Role.SOURCE]
    hits = [(each.path, line) for each in source for line in each.lines]
    named = [(path, line) for path, line in hits if line.kind and line.symbol.endswith(search.query)]
    room = _CHARACTERS // (2 if search.is_one_of_many else 1)
    wanted = named[:2] or (hits if len(hits) <= _FEW_HITS else [])
    for path, each in dict.fromkeys(workspace.graph.step_at(path, line.number) for path, line in wanted):
        if each.kind in CALLABLE_KINDS and each.line + 1 < each.end < each.line + _LONGEST:
            text = numbered(workspace.source(path).lines[each.line - 1 : each.end], each.line)
            if (room := room - len(text)) >= 0:
                yield Block((f"{shown(path)}:{each.line}-{each.end}\n{fenced(text)}",), -1.5)
