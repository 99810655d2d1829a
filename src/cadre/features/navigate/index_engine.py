"""Any language, by name alone."""

from collections.abc import Sequence

from cadre.base.model import Kind
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.graph import by_name
from cadre.graph.by_name import Found, Site
from cadre.graph.symbols import Symbol
from cadre.workspace.editing.syntax_check import broken_lines
from cadre.workspace.workspace import Workspace

_MOST_FILES = 400


class IndexEngine(Engine):
    name = "index"
    exact = False

    def __init__(self, workspace: Workspace, seconds: float, why: str = "") -> None:
        super().__init__(workspace, seconds)
        self.why = why
        """Why a better engine is not at work."""
        self.checks = "syntax only" + (f" ({why})" if why else "")

    def definitions(self, spot: Spot) -> list[Spot]:
        guesses = self.guesser.meanings(spot.path, spot.line, spot.name)
        return [self.spot_of(symbol) for guess in guesses for symbol in guess.candidates]

    def uses(self, target: Symbol) -> Uses:
        found = by_name.mentions(self.workspace, *target, _MOST_FILES)
        uses = Uses([self.spot_of(target)], [], found.unread)
        for site in found.sites:
            (uses.sure if site.sure else uses.doubtful).extend(
                self.spots(site.path, site.line, target.definition.name)
            )
        return uses

    def callers(self, target: Symbol) -> Found:
        return by_name.callers(self.workspace, *target, _MOST_FILES)

    def callees(self, target: Symbol) -> Found:
        return by_name.callees(self.workspace, *target)

    def subtypes(self, targets: Sequence[Symbol]) -> list[Found]:
        return by_name.subtypes(self.workspace, targets, _MOST_FILES)

    def implementations(self, target: Symbol) -> Found:
        return (
            self._satisfying(target)
            if self.guesser.family_of(target.path) == "go"
            else super().implementations(target)
        )

    def _satisfying(self, target: Symbol) -> Found:
        """In Go, a type implements an interface by having its methods."""
        path, definition = target
        interface = definition.parent or definition.name
        own = self.guesser.definitions(path)
        if not any(each.name == interface and each.kind is Kind.INTERFACE for each in own):
            return Found([])
        wanted = {each.name for each in own if each.parent == interface and each.kind is Kind.METHOD}
        methods: dict[tuple[str, str], dict[str, Site]] = {}
        for other, each in self.workspace.view.named(wanted):
            if each.kind is Kind.METHOD and each.signature.startswith("func") and other.endswith(".go"):
                methods.setdefault((other.rpartition("/")[0], each.parent), {})[each.name] = Site(
                    other, each.line, each
                )
        complete = {owner: found for owner, found in methods.items() if found.keys() == wanted}
        if definition.parent:
            return Found(
                by_name.in_order(self.workspace, [found[definition.name] for found in complete.values()])
            )
        types = self.workspace.view.named({name for _, name in complete})
        sites = [
            Site(other, each.line, each)
            for other, each in types
            if (other.rpartition("/")[0], each.qualified) in complete
        ]
        return Found(by_name.in_order(self.workspace, sites))

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        """For a preview only."""
        uses = self.uses(target)
        return Renaming(dict.fromkeys(uses.sure, new_name), uses.doubtful, uses.unread)

    def problems(self, path: str) -> list[Problem]:
        (lines,) = broken_lines([(path, self.workspace.source(path).text)])
        return [Problem(path, line, "warning", "the grammar cannot parse this") for line in lines]
