"""Laying out places in code as a reply: under headings, by file, each line with its enclosing definition."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cadre.base.model import Role
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.navigate.engine import Engine, Spot
from cadre.features.navigate.index_engine import IndexEngine
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Site, Sites, unresolved_mentions
from cadre.workspace.workspace import Workspace

_WIDTH = 120
_FEW_USES = 3
"""Strings are searched for a name only up to this many uses. With more, nobody takes its definition for unused."""


class Row(NamedTuple):
    file: str
    """The heading that the rows of one file share. Empty for a row that needs no heading."""
    scope: str
    """The enclosing definition, which is shown when it differs from that of the previous row."""
    line: int
    result: Mapping[str, Any]


def resolved_by(engine: Engine) -> str:
    """The words that tell which engine answered, and thus how far the answer can be trusted."""
    if isinstance(engine, IndexEngine):
        return f"resolved by the index alone ({engine.why})" if engine.why else "resolved by the index"
    return f"resolved by {engine.name}"


def site_count(sites: Sequence[Site]) -> str:
    return f"{len(sites):,} in {counted(len({site.path for site in sites}), 'file')}" if sites else "none"


def file_list(files: Sequence[str]) -> str:
    others = f" and {counted(len(files) - 3, 'other file')}" if len(files) > 3 else ""
    return ", ".join(map(paths.shown, files[:3])) + others


def place_list(places: Sequence[Site | Spot], most: int = 5) -> str:
    return listed([f"{paths.shown(place.path)}:{place.line}" for place in places], most)


class Listing:
    def __init__(self, workspace: Workspace, limit: int, include_tests: bool) -> None:
        self._workspace = workspace
        self.limit = limit
        self.include_tests = include_tests
        self._blocks: list[Block] = []
        self.facts: dict[str, Any] = {"total": 0, "exact": True}

    def note(self, text: str, priority: float = 1) -> None:
        self._blocks.append(Block((text,), priority))

    def answered_by(self, engine: Engine, resolves_all: bool = False) -> str:
        """Records the engine and returns the words for it. An answer that resolves every occurrence counts as exact."""
        self.facts |= {"engine": engine.name, "exact": self.facts["exact"] and (engine.exact or resolves_all)}
        return resolved_by(engine)

    def row(
        self, path: str, line: int, text: str, scope: str = "", priority: float = 0, **facts: Any
    ) -> None:
        result = {"path": path, "line": line, "text": text} | facts
        row = Row(self._workspace.label(path), scope, line, result)
        self._blocks.append(Block((text,), priority, item=row, overhead=6))

    def file(self, path: str, remark: str, **facts: Any) -> None:
        result = {"path": path, "line": 1} | facts
        self._blocks.append(Block((f" {self._workspace.label(path)}{remark}",), item=Row("", "", 0, result)))

    def is_test(self, path: str) -> bool:
        return self._workspace.view.files[path].role is Role.TEST

    def omitted(self, files: Sequence[str], name_files: bool = True) -> None:
        """Notes the results that `maxResults` has cut. `files` has the path of each of them."""
        if files:
            where = f" in {file_list(list(dict.fromkeys(files)))}" if name_files else ""
            self.note(f"[{len(files):,} more{where}; raise {advice('maxResults')}]", 0.5)

    def sites(self, sites: Sequence[Site], limit: int, priority: float = 0, **facts: Any) -> None:
        order = {path: place for place, path in enumerate(dict.fromkeys(site.path for site in sites))}
        grouped = sorted(sites, key=lambda site: (order[site.path], site.line))
        for path, line, definition, sure in grouped[:limit]:
            text = one_line("".join(self._workspace.source(path).lines[line - 1 : line]), _WIDTH)
            name = definition.qualified if definition else ""
            # A definition's first line already shows its name, so the scope given there is its owner.
            scope = definition.parent if definition and definition.line == line else name
            self.row(path, line, text, scope, priority, symbol=name, sure=sure, **facts)
        self.facts["total"] += len(sites)
        self.omitted([site.path for site in grouped[limit:]])

    def gaps(self, unread: int, unindexed: Sequence[str]) -> None:
        """Notes the files that may hold more uses but were not examined."""
        if unread:
            self.note(f"[Incomplete: {counted(unread, 'file')} that may hold more went unexamined]", 2)
        if hidden := [path for path in unindexed if self._workspace.why_withheld(path)]:
            names = file_list(hidden)
            self.note(f"[Hidden by the user, and so left alone, but they hold the name: {names}]", 2)
        if skipped := [path for path in unindexed if path not in hidden]:
            names = file_list(skipped)
            self.note(f"[Not examined, as the index skips them, but they hold the name: {names}]", 2)
        self.facts["unexamined"] = self.facts.get("unexamined", 0) + unread + len(unindexed)

    def search_result(
        self, title: str, engine: Engine, target: Symbol | None, result: Sites, **facts: Any
    ) -> None:
        """Lists the sites of a search, and what it may have missed. `target` is the symbol searched for by name."""
        kept = [site for site in result.sites if self.include_tests or not self.is_test(site.path)]
        sure, uncertain = [site for site in kept if site.sure], [site for site in kept if not site.sure]
        hidden = f", and {len(result.sites) - len(kept):,} in tests" if len(kept) < len(result.sites) else ""
        seen = {site.path for site in result.sites}
        unindexed = [path for path in engine.unindexed_files(target) if path not in seen] if target else []
        uncalled = [site for site in result.passed_on if self.include_tests or not self.is_test(site.path)]
        is_rarely_used = len({site[:2] for site in sure}) <= _FEW_USES
        quoted = unresolved_mentions(engine.graph, target) if target and is_rarely_used else []
        resolves_all = not (uncertain or result.unread or unindexed or uncalled or quoted)
        total = site_count(sure) if sure or resolves_all else "no certain one"
        self.note(f"{title}, {self.answered_by(engine, resolves_all)}: {total}{hidden}", 2)
        self.sites(sure, self.limit, **facts)
        if uncertain:
            self.note(f"Uncertain, same name but the type is unknown: {site_count(uncertain)}")
            self.sites(uncertain, max(self.limit - len(sure), 0), -1, **facts)
        if uncalled:
            places = place_list(uncalled, 3)
            self.note(f"[Also used without a call, as a callback is: {places}; references shows these]")
        if quoted:
            self.note(
                f"[Uncertain: the name also stands in a string or a setting, in {place_list(quoted)}]", 2
            )
            self.facts["unexamined"] = self.facts.get("unexamined", 0) + len({site.path for site in quoted})
        self.gaps(result.unread, unindexed)

    def reply(self) -> Reply:
        def data(selection: Selection) -> dict[str, Any]:
            return {"results": [row.result for row in selection.items()]}

        return Reply(self._blocks, self.facts, render=_render, data_of_shown=data)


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
    if selection.left_out:
        lines.append(advice(f"[{len(selection.left_out):,} more left out; raise maxTokens]"))
    return "\n".join(lines)
