"""Any language, from the graph alone."""

from collections.abc import Collection

from cadre.features.edit.writing.syntax_check import broken_lines
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.graph import uses as known
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Found, in_order
from cadre.workspace.workspace import Workspace


class IndexEngine(Engine):
    name = "index"
    exact = False

    def __init__(self, workspace: Workspace, seconds: float, why: str = "") -> None:
        super().__init__(workspace, seconds)
        self.why = why
        """Why a better engine is not at work."""
        self.checks = "syntax only" + (f" ({why})" if why else "")

    def definitions(self, spot: Spot) -> list[Spot]:
        file = self.graph.file(spot.path)
        found: list[Symbol] = []
        for meant in (
            self.graph.names.meaning(file, token) for token in file.tokens_at(spot.line, spot.name)
        ):
            found += meant.symbols or (
                self.graph.names.members_named(spot.name, file.family) if meant.is_open else ()
            )
        return list(dict.fromkeys(map(self.spot_of, found)))

    def uses(self, target: Symbol) -> Uses:
        named, unread = known.by_name(self.graph, target)
        uses = Uses([self.spot_of(target)], [], unread)
        for use in named:
            if use.name == target.definition.name and not use.is_remote:
                (uses.sure if use.site.sure else uses.doubtful).append(
                    Spot(*use.site[:2], use.column, use.name)
                )
        return uses

    def overlooked(self, target: Symbol, seen: Collection[Spot]) -> list[known.Use]:
        return []

    def references(self, target: Symbol) -> Found:
        found = known.references(self.graph, target)
        return found._replace(
            sites=in_order(self.workspace.view, [self.site(self.spot_of(target)), *found.sites])
        )

    def implementations(self, target: Symbol) -> Found:
        if self.graph.file(target.path).scoping.is_typed and target.definition.parent:
            found = self.graph.hierarchy.overrides(target)
            return Found([known.Site(path, each.line, each) for path, each in found])
        return super().implementations(target)

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        """For a preview only."""
        uses = self.uses(target)
        return Renaming(dict.fromkeys(uses.sure, new_name), uses.doubtful, uses.unread)

    def problems(self, path: str) -> list[Problem]:
        (lines,) = broken_lines([(path, self.workspace.source(path).text)])
        return [Problem(path, line, "warning", "the grammar cannot parse this") for line in lines]
