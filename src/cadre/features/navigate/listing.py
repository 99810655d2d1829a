"""Places in code as a reply: under headings, grouped by file, each line with the definition around it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.navigate.engine import Engine
from cadre.features.navigate.index_engine import IndexEngine
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Found, Site, unaccounted
from cadre.workspace.workspace import Workspace

_WIDTH = 120
_FEW = 3
"""With more uses than this, nobody takes a definition for unused or its change for harmless."""


class Row(NamedTuple):
    file: str
    """The line that the rows of one file share."""
    scope: str
    """The definition around it, which is shown when it differs from that of the row before."""
    line: int
    result: Mapping[str, Any]


def basis(engine: Engine) -> str:
    """How far the answer can be trusted."""
    if isinstance(engine, IndexEngine):
        return f"resolved by the index alone ({engine.why})" if engine.why else "resolved by the index"
    return f"resolved by {engine.name}"


def extent(sites: Sequence[Site]) -> str:
    return f"{len(sites):,} in {counted(len({site.path for site in sites}), 'file')}" if sites else "none"


def some_files(files: Sequence[str]) -> str:
    return ", ".join(map(paths.shown, files[:3])) + (
        f" and {counted(len(files) - 3, 'other file')}" if len(files) > 3 else ""
    )


class Listing:
    def __init__(self, workspace: Workspace, limit: int, include_tests: bool = True) -> None:
        self._workspace = workspace
        self.limit = limit
        self.include_tests = include_tests
        self._blocks: list[Block] = []
        self.facts: dict[str, Any] = {"total": 0, "exact": True}

    def note(self, text: str, priority: float = 1) -> None:
        self._blocks.append(Block((text,), priority))

    def answered_by(self, engine: Engine, is_explained: bool = False) -> str:
        """`is_explained` says that every occurrence of the name was resolved, which makes any answer exact."""
        self.facts |= {"engine": engine.name, "exact": self.facts["exact"] and (engine.exact or is_explained)}
        return basis(engine)

    def row(
        self, path: str, line: int, text: str, scope: str = "", priority: float = 0, **facts: Any
    ) -> None:
        result = {"path": path, "line": line, "text": text} | facts
        self._blocks.append(
            Block((text,), priority, item=Row(self._workspace.label(path), scope, line, result), overhead=6)
        )

    def file(self, path: str, remark: str, **facts: Any) -> None:
        result = {"path": path, "line": 1} | facts
        self._blocks.append(Block((f" {self._workspace.label(path)}{remark}",), item=Row("", "", 0, result)))

    def is_test(self, path: str) -> bool:
        return self._workspace.view.files[path].role is Role.TEST

    def rest(self, number: int, among: Sequence[str] = ()) -> None:
        """Marks what `maxResults` has cut, and says where most of it is."""
        if number > 0:
            where = f" in {some_files(list(dict.fromkeys(among)))}" if among else ""
            self.note(f"[{number:,} more{where}; raise {advice('maxResults')}]", 0.5)

    def sites(self, sites: Sequence[Site], limit: int, priority: float = 0, **facts: Any) -> None:
        order = {path: place for place, path in enumerate(dict.fromkeys(site.path for site in sites))}
        grouped = sorted(sites, key=lambda site: (order[site.path], site.line))
        for path, line, definition, sure in grouped[:limit]:
            text = one_line("".join(self._workspace.source(path).lines[line - 1 : line]), _WIDTH)
            name = definition.qualified if definition else ""
            # On its own first line, a definition needs only its owner's name.
            scope = definition.parent if definition and definition.line == line else name
            self.row(path, line, text, scope, priority, symbol=name, sure=sure, **facts)
        self.facts["total"] += len(sites)
        self.rest(len(grouped) - limit, [site.path for site in grouped[limit:]])

    def gaps(self, unread: int, unindexed: Sequence[str]) -> None:
        if unread:
            self.note(f"[Incomplete: {counted(unread, 'file')} that may hold more went unexamined]", 2)
        hidden = [path for path in unindexed if self._workspace.why_withheld(path)]
        if hidden:
            self.note(
                f"[Hidden by the user, and so left alone, but they hold the name: {some_files(hidden)}]", 2
            )
        if skipped := [path for path in unindexed if path not in hidden]:
            self.note(
                f"[Not examined, as the index skips them, but they hold the name: {some_files(skipped)}]", 2
            )
        self.facts["unexamined"] = self.facts.get("unexamined", 0) + unread + len(unindexed)

    def found(self, title: str, engine: Engine, target: Symbol | None, found: Found, **facts: Any) -> None:
        """`target` is the symbol whose name was searched for, if one was."""
        kept = [site for site in found.sites if self.include_tests or not self.is_test(site.path)]
        sure, doubtful = [site for site in kept if site.sure], [site for site in kept if not site.sure]
        hidden = f", and {len(found.sites) - len(kept):,} in tests" if len(kept) < len(found.sites) else ""
        seen = {site.path for site in found.sites}
        unindexed = [path for path in engine.unindexed(target) if path not in seen] if target else []
        passed = [site for site in found.passed_on if self.include_tests or not self.is_test(site.path)]
        quoted = (
            unaccounted(engine.graph, target) if target and len({site[:2] for site in sure}) <= _FEW else []
        )
        is_explained = not (doubtful or found.unread or unindexed or passed or quoted)
        total = extent(sure) if sure or is_explained else "no certain one"
        self.note(f"{title}, {self.answered_by(engine, is_explained)}: {total}{hidden}", 2)
        self.sites(sure, self.limit, **facts)
        if doubtful:
            self.note(f"Uncertain, same name but the type is unknown: {extent(doubtful)}")
            self.sites(doubtful, max(self.limit - len(sure), 0), -1, **facts)
        if passed:
            places = listed([f"{paths.shown(site.path)}:{site.line}" for site in passed], 3)
            self.note(f"[Also used without a call, as a callback is: {places}; references shows these]")
        if quoted:
            places = listed([f"{paths.shown(site.path)}:{site.line}" for site in quoted], 5)
            self.note(f"[Uncertain: the name also stands in a string or a setting, in {places}]", 2)
            self.facts["unexamined"] = self.facts.get("unexamined", 0) + len({site.path for site in quoted})
        self.gaps(found.unread, unindexed)

    def reply(self, exit_code: int = 0) -> Reply:
        def data(selection: Selection) -> dict[str, Any]:
            return {"results": [row.result for row in selection.items()]}

        return Reply(self._blocks, self.facts, render=_render, exit_code=exit_code, data_of_shown=data)


def _render(selection: Selection) -> str:
    lines = []
    file = scope = ""
    for block, text in selection.shown:
        row: Row | None = block.item
        if row is None or not row.file:
            lines.append(text)
            file = ""
            continue
        if row.file != file:
            lines.append(row.file)
            scope = ""
        where = f" in {row.scope}" if row.scope and row.scope != scope else ""
        lines.append(f" {row.line}{where}: {text}")
        file, scope = row.file, row.scope
    return "\n".join(
        lines
        + (
            [advice(f"[{len(selection.left_out):,} more left out; raise maxTokens]")]
            if selection.left_out
            else []
        )
    )
