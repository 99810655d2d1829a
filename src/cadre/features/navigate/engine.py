"""What navigation asks of whatever knows a language: jedi, a language server, or the index."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cadre.base.model import Kind, Skip
from cadre.base.text.terms import whole_word
from cadre.features.edit.writing.editable import unmasked_lines
from cadre.git import worktree
from cadre.graph import uses as known
from cadre.graph.files import TYPE_KINDS, CodeFile
from cadre.graph.source import LARGEST_READ
from cadre.graph.symbols import Symbol, enclosing
from cadre.graph.uses import Found, Site, in_order
from cadre.syntax.languages import family, language_of
from cadre.syntax.scoping import can_see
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
    """Places that use the name on an object whose type is unknown."""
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
        self.graph = workspace.graph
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
        return self.graph.modules.is_member(target)

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def spots(self, path: str, line: int, name: str) -> list[Spot]:
        text = "".join(self.lines(path)[line - 1 : line])
        return [Spot(path, line, found.start(), name) for found in whole_word(name).finditer(text)]

    def spots_in(self, path: str, name: str) -> Iterator[Spot]:
        for number, text in enumerate(self.lines(path), 1):
            if name in text:
                yield from self.spots(path, number, name)

    def spot_at(self, file: CodeFile, token: int) -> Spot:
        """A masked secret earlier in the line moves a token's column, so the same name is counted instead."""
        line, name = file.table.line(token), file.table.name(token)
        column, masked = file.table.column(token), self.workspace.source(file.path).lines[line - 1]
        earlier, spots = len(whole_word(name).findall(masked, 0, column)), self.spots(file.path, line, name)
        return spots[earlier] if earlier < len(spots) else Spot(file.path, line, column, name)

    def spot_of(self, target: Symbol) -> Spot:
        line, name = target.definition.line, target.definition.name
        return next(iter(self.spots(target.path, line, name)), Spot(target.path, line, 0, name))

    def site(self, spot: Spot, sure: bool = True) -> Site:
        return Site(spot.path, spot.line, enclosing(self.graph.file(spot.path).definitions, spot.line), sure)

    def symbol_at(self, spot: Spot) -> Symbol | None:
        """The index's definition whose name stands at that spot."""
        on_line = [each for each in self.graph.file(spot.path).definitions if each.line == spot.line]
        return next((Symbol(spot.path, each) for each in on_line if each.name == spot.name), None)

    def overlooked(self, target: Symbol, seen: Collection[Spot]) -> list[known.Use]:
        """The graph's uses that this engine left out: in files that it cannot read, or behind imports that it lost."""
        lines = {spot[:2] for spot in seen}
        missed = [use for use in known.by_name(self.graph, target)[0] if use.site[:2] not in lines]

        def stands(use: known.Use) -> bool:
            if self.graph.file(use.site.path).is_embedding:
                return True
            spot = Spot(*use.site[:2], use.column, use.name)
            # The engine knows better which members it cannot tell apart.
            if not use.site.sure or self.is_member(target) or spot not in self.spots(*use.site[:2], use.name):
                return False
            others = (self.symbol_at(each) for each in self.definitions(spot) if each.path)
            return all(each in (None, target) for each in others)

        return list(filter(stands, missed))

    def references(self, target: Symbol) -> Found:
        uses = self.uses(target)
        sites = [self.site(spot, spot in uses.sure) for spot in (*uses.sure, *uses.doubtful)]
        return Found(in_order(self.workspace.view, sites), uses.unread)

    def in_import(self, spot: Spot) -> bool:
        return self.graph.file(spot.path).in_import(spot.line)

    def implementations(self, target: Symbol) -> Found:
        """The subtypes of a type at any depth; for a member, what they define under its name."""
        definition = target.definition
        if not self.is_member(target) or definition.kind in TYPE_KINDS:
            return self._descendants(target)
        owners = self.graph.parents(target)
        found = self._descendants(owners[0]) if owners else Found([])
        overrides = [
            Site(site.path, each.line, each, site.sure)
            for site in found.sites
            for each in self.graph.file(site.path).definitions
            if site.definition and each.name == definition.name and each.parent == site.definition.qualified
        ]
        return Found(overrides, found.unread)

    def _base_names(self, types: Sequence[Symbol]) -> list[Spot]:
        return [
            self.spot_at(self.graph.file(each.path), token)
            for each in types
            for token in self.graph.names.base_tokens(each)
        ]

    def unknown_bases(self, member: Symbol) -> list[str]:
        """The types above a member's own that cannot be found, so that nobody can tell what it overrides."""
        owners = self.graph.parents(member) if self.exact and self.is_member(member) else []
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
        language, word = self.graph.file(target.path).family, whole_word(target.definition.name)
        skipped = [path for path, info in self.workspace.view.files.items() if info.skip in _SKIPS_CODE]
        skipped += self.workspace.hidden_paths()
        root = self.workspace.repo.root
        return [
            path
            for path in skipped
            if can_see(family(language_of(path)), language)
            and word.search((worktree.read(root, path, LARGEST_READ) or b"").decode(errors="replace"))
        ]

    def _descendants(self, target: Symbol) -> Found:
        sure = {target: True}
        level = [target]
        unread = 0
        while level and self.has_time():
            parents, level = level, []
            for parent in parents:
                found = known.subtypes(self.graph, parent)
                unread += found.unread
                for site in found.sites:
                    if site.definition and (child := self._declared_type(site)) and child not in sure:
                        sure[child] = sure[parent] and site.sure
                        level.append(child)
        sites = [Site(path, each.line, each, sure[Symbol(path, each)]) for path, each in list(sure)[1:]]
        return Found(in_order(self.workspace.view, sites), unread + len({each.path for each in level}))

    def _declared_type(self, site: Site) -> Symbol | None:
        """The type whose heading names a base on that line; a member may share the line."""
        types = [
            each for each in self.graph.file(site.path).definitions if each.kind in (*TYPE_KINDS, Kind.IMPL)
        ]
        found = enclosing(types, site.line) or site.definition
        return Symbol(site.path, found) if found else None
