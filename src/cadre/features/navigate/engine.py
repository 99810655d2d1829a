"""What navigation asks of whatever knows a language: jedi, a TypeScript server, or the index."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cadre.base.model import Kind, Skip
from cadre.git import worktree
from cadre.graph import by_name
from cadre.graph.by_name import Found, Site
from cadre.graph.guess import TYPE_KINDS, Guesser, family, whole_word
from cadre.graph.parsed import references_in
from cadre.graph.source import LARGEST_READ
from cadre.graph.symbols import Symbol, enclosing
from cadre.syntax.languages import language_of
from cadre.workspace.editing.editable import unmasked_lines
from cadre.workspace.workspace import Workspace

_SKIPS_CODE = (Skip.TOO_LARGE, Skip.GENERATED, Skip.UNCOMMITTED)


class Spot(NamedTuple):
    """A name in a file as it is on disk. The column counts characters from 0."""

    path: str
    """Empty for a place outside the repository."""
    line: int
    column: int
    name: str


class Uses(NamedTuple):
    sure: list[Spot]
    doubtful: list[Spot]
    """The same name, on something whose type could not be told."""
    unread: int = 0
    """Files that may hold more, and were not examined."""


class Renaming(NamedTuple):
    edits: dict[Spot, str]
    doubtful: list[Spot]
    unread: int = 0


class Problem(NamedTuple):
    path: str
    line: int
    severity: str
    message: str


class Engine(ABC):
    """Lives for one call. A search stops taking up files after `seconds`, and counts those that it left."""

    name: str
    checks: str
    """What `problems` looks for."""
    exact = True

    def __init__(self, workspace: Workspace, seconds: float) -> None:
        self.workspace = workspace
        self.guesser = Guesser(workspace)
        self.lines = cache(lambda path: unmasked_lines(workspace.source(path)))
        self._deadline = time.monotonic() + seconds

    @abstractmethod
    def definitions(self, spot: Spot) -> list[Spot]:
        """Where the name at that spot is defined, behind any imports."""

    @abstractmethod
    def uses(self, target: Symbol) -> Uses:
        """Every place that names the target, also by an alias, and its definition."""

    @abstractmethod
    def renaming(self, target: Symbol, new_name: str) -> Renaming: ...

    @abstractmethod
    def problems(self, path: str) -> list[Problem]: ...

    def is_member(self, target: Symbol) -> bool:
        return self.guesser.is_member(target)

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def spots(self, path: str, line: int, name: str) -> list[Spot]:
        text = "".join(self.lines(path)[line - 1 : line])
        return [Spot(path, line, found.start(), name) for found in whole_word(name).finditer(text)]

    def spots_in(self, path: str, name: str) -> Iterator[Spot]:
        for number, text in enumerate(self.lines(path), 1):
            if name in text:
                yield from self.spots(path, number, name)

    def spot_of(self, target: Symbol) -> Spot:
        line, name = target.definition.line, target.definition.name
        return next(iter(self.spots(target.path, line, name)), Spot(target.path, line, 0, name))

    def site(self, spot: Spot, sure: bool = True) -> Site:
        return Site(spot.path, spot.line, enclosing(self.guesser.definitions(spot.path), spot.line), sure)

    def symbol_at(self, spot: Spot) -> Symbol | None:
        """The index's definition whose name stands at that spot."""
        on_line = [each for each in self.guesser.definitions(spot.path) if each.line == spot.line]
        return next((Symbol(spot.path, each) for each in on_line if each.name == spot.name), None)

    def references(self, target: Symbol) -> Found:
        return self._found(self.uses(target))

    def callers(self, target: Symbol) -> Found:
        target = by_name.called_as(self.workspace, *target)
        uses = self.uses(target)
        found = self._related(uses, "call")
        if target.definition.kind not in (Kind.FUNCTION, Kind.METHOD):
            return found
        calls = {site[:2] for site in found.sites}
        others = [spot for spot in uses.sure if spot[:2] not in calls and not self._declares(spot)]
        return found._replace(passed_on=by_name.in_order(self.workspace, map(self.site, others)))

    def in_import(self, spot: Spot) -> bool:
        return any(each.line <= spot.line <= each.end for each in self.workspace.view.imports(spot.path))

    def _declares(self, spot: Spot) -> bool:
        return bool(self.symbol_at(spot)) or self.in_import(spot)

    def subtypes(self, targets: Sequence[Symbol]) -> list[Found]:
        return [self._related(self.uses(target), "extends") for target in targets]

    def callees(self, target: Symbol) -> Found:
        path, definition = target
        guessed = by_name.callees(self.workspace, path, definition).sites
        sites: list[Site] = []
        for name, line, relation in references_in(self.workspace, [path])[path]:
            if relation == "call" and definition.start <= line <= definition.end:
                called = [each for spot in self.spots(path, line, name) for each in self.definitions(spot)]
                symbols = filter(None, (self.symbol_at(each) for each in called if each.path))
                sites += [Site(other, each.line, each) for other, each in symbols]
                if not called:
                    sites += [
                        site._replace(sure=False)
                        for site in guessed
                        if site.definition and site.definition.name == name
                    ]
        return Found(by_name.in_order(self.workspace, sites))

    def implementations(self, target: Symbol) -> Found:
        """The subtypes of a type at any depth; for a member, what they define under its name."""
        definition = target.definition
        if not self.is_member(target) or definition.kind in TYPE_KINDS:
            return self._descendants(target)
        owners = self.guesser.parents(target)
        found = self._descendants(owners[0]) if owners else Found([])
        overrides = [
            Site(site.path, each.line, each, site.sure)
            for site in found.sites
            for each in self.guesser.definitions(site.path)
            if site.definition and each.name == definition.name and each.parent == site.definition.qualified
        ]
        return Found(overrides, found.unread)

    def _base_names(self, types: Sequence[Symbol]) -> list[Spot]:
        parsed = references_in(self.workspace, {path for path, _ in types})
        return [
            spot
            for path, each in types
            for name, line, relation in parsed[path]
            if relation == "extends" and each.start <= line <= each.end
            if self._declared_type(Site(path, line, each)) == (path, each)
            for spot in self.spots(path, line, name)
        ]

    def unknown_bases(self, member: Symbol) -> list[str]:
        """The types above a member's own that cannot be found, so that nobody can tell what it overrides."""
        owners = self.guesser.parents(member) if self.exact and self.is_member(member) else []
        names = self._base_names([*owners, *self.ancestors(owners)])
        return sorted({spot.name for spot in names if not self.definitions(spot)})

    def ancestors(self, types: Sequence[Symbol]) -> list[Symbol]:
        """The repository's types that these extend, at any depth and nearest first."""
        found = dict.fromkeys(types)
        level = list(types)
        while level:
            named = self._base_names(level)
            bases = (self.symbol_at(base) for spot in named for base in self.definitions(spot) if base.path)
            level = [base for base in dict.fromkeys(bases) if base and base not in found]
            found |= dict.fromkeys(level)
        return list(found)[len(types) :]

    def unindexed(self, target: Symbol) -> list[str]:
        """The files in its language that hold its name, but that the index skips."""
        language, word = self.guesser.family_of(target.path), whole_word(target.definition.name)
        skipped = (path for path, info in self.workspace.view.files.items() if info.skip in _SKIPS_CODE)
        root = self.workspace.repo.root
        return [
            path
            for path in skipped
            if family(language_of(path)) == language
            and word.search((worktree.read(root, path, LARGEST_READ) or b"").decode(errors="replace"))
        ]

    def _descendants(self, target: Symbol) -> Found:
        sure = {target: True}
        level = [target]
        unread = 0
        while level and self.has_time():
            parents, level = level, []
            for parent, found in zip(parents, self.subtypes(parents), strict=True):
                unread += found.unread
                for site in found.sites:
                    if site.definition and (child := self._declared_type(site)) and child not in sure:
                        sure[child] = sure[parent] and site.sure
                        level.append(child)
        sites = [Site(path, each.line, each, sure[Symbol(path, each)]) for path, each in list(sure)[1:]]
        return Found(by_name.in_order(self.workspace, sites), unread + len({each.path for each in level}))

    def _declared_type(self, site: Site) -> Symbol | None:
        """The type whose heading names a base on that line; a member may share the line."""
        types = [
            each for each in self.guesser.definitions(site.path) if each.kind in (*TYPE_KINDS, Kind.IMPL)
        ]
        found = enclosing(types, site.line) or site.definition
        return Symbol(site.path, found) if found else None

    def _related(self, uses: Uses, relation: str) -> Found:
        parsed = references_in(self.workspace, {spot.path for spot in uses.sure + uses.doubtful})
        related = {(path, *reference) for path in parsed for reference in parsed[path]}

        def only_related(spots: list[Spot]) -> list[Spot]:
            return [spot for spot in spots if (spot.path, spot.name, spot.line, relation) in related]

        return self._found(Uses(only_related(uses.sure), only_related(uses.doubtful), uses.unread))

    def _found(self, uses: Uses) -> Found:
        sites = [self.site(spot) for spot in uses.sure] + [self.site(spot, False) for spot in uses.doubtful]
        return Found(by_name.in_order(self.workspace, sites), uses.unread)
