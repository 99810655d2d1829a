"""The base class of the engines that resolve names: jedi, a language server, and the index."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cadre.base.model import Definition, Kind, Skip
from cadre.base.text.terms import whole_word
from cadre.features.edit.writing.editable import unmasked_lines
from cadre.git import worktree
from cadre.graph import uses as graph_uses
from cadre.graph.code_file import TYPE_KINDS, CodeFile
from cadre.graph.source import LARGEST_READ
from cadre.graph.symbols import Symbol
from cadre.graph.uses import Site, Sites, in_order, site_at
from cadre.syntax.languages import family, language_of
from cadre.syntax.nesting import enclosing
from cadre.syntax.scoping import can_see
from cadre.workspace.workspace import Workspace

_SKIPPED_CODE = (Skip.TOO_LARGE, Skip.GENERATED, Skip.UNCOMMITTED)


class Spot(NamedTuple):
    """A name in a file as it is on disk. The column counts characters from 0."""

    path: str
    """Empty for a place outside the repository."""
    line: int
    column: int
    name: str


class Uses(NamedTuple):
    sure: list[Spot]
    uncertain: list[Spot]
    """Places that use the name on an object whose type is unknown."""
    unread: int = 0
    """Files that may hold more, and were not examined."""


class Renaming(NamedTuple):
    edits: dict[Spot, str]
    uncertain: list[Spot]
    unread: int = 0


class Problem(NamedTuple):
    path: str
    line: int
    severity: str
    message: str


class Engine(ABC):
    """An engine lives for one call. After `seconds`, a search starts no more files and counts the rest as unread."""

    name: str
    checks: str
    """What `problems` looks for, in the words of a reply."""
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
        """The target's definition and every place that names the target, also by an alias."""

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
        return [Spot(path, line, match.start(), name) for match in whole_word(name).finditer(text)]

    def spots_in(self, path: str, name: str) -> Iterator[Spot]:
        for number, text in enumerate(self.lines(path), 1):
            if name in text:
                yield from self.spots(path, number, name)

    def spot_at(self, file: CodeFile, token: int) -> Spot:
        """A token's place on disk, found by counting its name in the line, since a masked secret shifts columns."""
        line, name = file.table.line(token), file.table.name(token)
        column, masked = file.table.column(token), self.workspace.source(file.path).lines[line - 1]
        earlier, spots = len(whole_word(name).findall(masked, 0, column)), self.spots(file.path, line, name)
        return spots[earlier] if earlier < len(spots) else Spot(file.path, line, column, name)

    def spot_of(self, target: Symbol) -> Spot:
        line, name = target.definition.line, target.definition.name
        return next(iter(self.spots(target.path, line, name)), Spot(target.path, line, 0, name))

    def site(self, spot: Spot, sure: bool = True) -> Site:
        return site_at(self.graph, spot.path, spot.line, sure)

    def symbol_at(self, spot: Spot) -> Symbol | None:
        """The indexed definition whose name stands at that spot."""
        for definition in self.graph.file(spot.path).definitions:
            if (definition.line, definition.name) == (spot.line, spot.name):
                return Symbol(spot.path, definition)
        return None

    def members_named(self, owner: Symbol, name: str) -> list[Definition]:
        definitions = self.graph.file(owner.path).definitions
        return [
            member
            for member in definitions
            if (member.parent, member.name) == (owner.definition.qualified, name)
        ]

    def missed_uses(self, target: Symbol, seen: Collection[Spot]) -> list[graph_uses.Use]:
        """The graph's uses that this engine left out: in files it cannot read, or behind imports it cannot follow."""
        lines = {spot[:2] for spot in seen}
        missed = [use for use in graph_uses.by_name(self.graph, target)[0] if use.site[:2] not in lines]

        def is_real_use(use: graph_uses.Use) -> bool:
            if self.graph.file(use.site.path).is_embedding:
                return True
            spot = Spot(*use.site[:2], use.column, use.name)
            # For a member, the engine's own list of uncertain uses is better than the graph's.
            if not use.site.sure or self.is_member(target) or spot not in self.spots(*use.site[:2], use.name):
                return False
            meanings = (self.symbol_at(origin) for origin in self.definitions(spot) if origin.path)
            return all(meaning in (None, target) for meaning in meanings)

        return list(filter(is_real_use, missed))

    def references(self, target: Symbol) -> Sites:
        uses = self.uses(target)
        sites = [self.site(spot, spot in uses.sure) for spot in (*uses.sure, *uses.uncertain)]
        return Sites(in_order(self.workspace.view, sites), uses.unread)

    def implementations(self, target: Symbol) -> Sites:
        """The subtypes of a type, at any depth. For a member, the overrides in the subtypes of its owner."""
        if not self.is_member(target) or target.definition.kind in TYPE_KINDS:
            return self._subtypes(target)
        owners = self.graph.parents(target)
        subtypes = self._subtypes(owners[0]) if owners else Sites([])
        overrides = [
            Site(site.path, member.line, member, site.sure)
            for site in subtypes.sites
            if site.definition
            for member in self.members_named(Symbol(site.path, site.definition), target.definition.name)
        ]
        return Sites(overrides, subtypes.unread)

    def _base_names(self, types: Sequence[Symbol]) -> list[Spot]:
        return [
            self.spot_at(self.graph.file(subtype.path), token)
            for subtype in types
            for token in self.graph.names.base_tokens(subtype)
        ]

    def unknown_bases(self, member: Symbol) -> list[str]:
        """The names of a member's base types that cannot be found. The member may override something in them."""
        owners = self.graph.parents(member) if self.exact and self.is_member(member) else []
        names = self._base_names([*owners, *self.ancestors(owners)])
        return sorted({spot.name for spot in names if not self.definitions(spot)})

    def ancestors(self, types: Sequence[Symbol]) -> list[Symbol]:
        """The repository's types that these extend, at any depth and nearest first."""
        seen = dict.fromkeys(types)
        level = list(types)
        while level:
            base_names = self._base_names(level)
            bases = (
                self.symbol_at(base) for spot in base_names for base in self.definitions(spot) if base.path
            )
            level = [base for base in dict.fromkeys(bases) if base and base not in seen]
            seen |= dict.fromkeys(level)
        return list(seen)[len(types) :]

    def unindexed_files(self, target: Symbol) -> list[str]:
        """The skipped or hidden files that hold the target's name, in a language that can use the target."""
        language, word = self.graph.file(target.path).family, whole_word(target.definition.name)
        skipped = [path for path, info in self.workspace.view.files.items() if info.skip in _SKIPPED_CODE]
        skipped += self.workspace.hidden_paths()
        root = self.workspace.repo.root
        return [
            path
            for path in skipped
            if can_see(family(language_of(path)), language)
            and word.search((worktree.read(root, path, LARGEST_READ) or b"").decode(errors="replace"))
        ]

    def _subtypes(self, target: Symbol) -> Sites:
        is_sure = {target: True}
        level = [target]
        unread = 0
        while level and self.has_time():
            parents, level = level, []
            for parent in parents:
                direct = graph_uses.subtypes(self.graph, parent)
                unread += direct.unread
                for site in direct.sites:
                    if (child := self._declared_type(site)) and child not in is_sure:
                        is_sure[child] = is_sure[parent] and site.sure
                        level.append(child)
        del is_sure[target]
        sites = [Site(path, subtype.line, subtype, sure) for (path, subtype), sure in is_sure.items()]
        return Sites(in_order(self.workspace.view, sites), unread + len({child.path for child in level}))

    def _declared_type(self, site: Site) -> Symbol | None:
        """The type that names a base on the site's line. The site's own definition may be a member on that line."""
        if site.definition is None:
            return None
        definitions = self.graph.file(site.path).definitions
        types = [definition for definition in definitions if definition.kind in (*TYPE_KINDS, Kind.IMPL)]
        return Symbol(site.path, enclosing(types, site.line) or site.definition)
