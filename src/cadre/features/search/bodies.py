"""The source of the functions around a search's best hits, which saves the caller a read."""

from collections.abc import Iterator, Sequence

from cadre.base.model import Role
from cadre.base.reply import Block
from cadre.base.text.paths import shown
from cadre.base.text.quoting import fenced, numbered
from cadre.features.search.listing import FileHits
from cadre.features.search.request import Search
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.workspace.workspace import Workspace

_FEW_HITS = 4
_MOST_LINES = 60
_MOST_CHARACTERS = 4_000


def bodies(workspace: Workspace, search: Search, results: Sequence[FileHits]) -> Iterator[Block]:
    """Quotes the functions that the query names or else, if the hits are few, the functions that hold them."""
    in_source = [file for file in results if workspace.view.files[file.path].role is Role.SOURCE]
    hits = [(file.path, line) for file in in_source for line in file.lines]
    named = [(path, line) for path, line in hits if line.kind and line.symbol.endswith(search.query)]
    room = _MOST_CHARACTERS // (2 if search.is_one_of_many else 1)
    chosen = named[:2] or (hits if len(hits) <= _FEW_HITS else [])
    enclosing = (workspace.graph.enclosing_symbol(path, line.number) for path, line in chosen)
    for path, owner in dict.fromkeys(enclosing):
        if owner.kind in CALLABLE_KINDS and 1 < owner.end - owner.line < _MOST_LINES:
            text = numbered(workspace.source(path).lines[owner.line - 1 : owner.end], owner.line)
            if (room := room - len(text)) >= 0:
                yield Block((f"{shown(path)}:{owner.line}-{owner.end}\n{fenced(text)}",), -1.5)
