"""The engine that answers for any language from the index alone. Its answers are not exact."""

from collections.abc import Collection

from cadre.features.edit.writing.syntax_check import syntax_error_lines
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.graph import uses as graph_uses
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Sites, in_order
from cadre.workspace.workspace import Workspace


class IndexEngine(Engine):
    name = "index"
    exact = False

    def __init__(self, workspace: Workspace, seconds: float, why: str = "") -> None:
        super().__init__(workspace, seconds)
        self.why = why
        """Why an exact engine could not be used. Empty if none was tried."""
        self.checks = "syntax only" + (f" ({why})" if why else "")

    def definitions(self, spot: Spot) -> list[Spot]:
        file = self.graph.file(spot.path)
        symbols: list[Symbol] = []
        for token in file.tokens_at(spot.line, spot.name):
            meaning = self.graph.names.meaning(file, token)
            if meaning.symbols:
                symbols += meaning.symbols
            elif meaning.is_open:
                symbols += self.graph.names.members_named(spot.name, file.family)
        return list(dict.fromkeys(map(self.spot_of, symbols)))

    def uses(self, target: Symbol) -> Uses:
        named, unread = graph_uses.by_name(self.graph, target)
        uses = Uses([self.spot_of(target)], [], unread)
        for use in named:
            if use.name == target.definition.name and not use.is_remote:
                spots = uses.sure if use.site.sure else uses.uncertain
                spots.append(Spot(use.site.path, use.site.line, use.column, use.name))
        return uses

    def missed_uses(self, target: Symbol, seen: Collection[Spot]) -> list[graph_uses.Use]:
        return []

    def references(self, target: Symbol) -> Sites:
        references = graph_uses.references(self.graph, target)
        sites = [self.site(self.spot_of(target)), *references.sites]
        return references._replace(sites=in_order(self.workspace.view, sites))

    def implementations(self, target: Symbol) -> Sites:
        if self.graph.file(target.path).scoping.is_typed and target.definition.parent:
            overrides = self.graph.hierarchy.overrides(target)
            return Sites([graph_uses.Site(path, member.line, member) for path, member in overrides])
        return super().implementations(target)

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        """The edits of a dry run. A rename that only the index has resolved is never written."""
        uses = self.uses(target)
        return Renaming(dict.fromkeys(uses.sure, new_name), uses.uncertain, uses.unread)

    def problems(self, path: str) -> list[Problem]:
        (lines,) = syntax_error_lines([(path, self.workspace.source(path).text)])
        return [Problem(path, line, "warning", "the grammar cannot parse this") for line in lines]
