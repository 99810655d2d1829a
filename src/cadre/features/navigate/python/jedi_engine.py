"""The exact engine for Python. It chooses the files to search, and the jedi process says what each name means."""

import os
import sys
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Definition, Kind
from cadre.base.text import paths
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.features.navigate.python.occurrence import OUTSIDE, UNKNOWN, Occurrence
from cadre.features.navigate.servers import Server, ServerError, server_for
from cadre.graph.code_file import CALLABLE_KINDS
from cadre.graph.imports import importers
from cadre.graph.symbols import Symbol
from cadre.graph.uses import files_holding
from cadre.workspace.workspace import Workspace

_COMMAND = (sys.executable, "-P", "-c", "from cadre.features.navigate.python.process import serve; serve()")
_SUFFIXES = (".py", ".pyi")
_SOURCE_FOLDERS = ("src", "lib")
_ENVIRONMENTS = (".venv", "venv")
_SITE_PACKAGES = ("lib/python3*/site-packages", "Lib/site-packages")
_LARGEST_FILE = 2 << 20
_ALIAS_HOPS = 3


class _Search(NamedTuple):
    occurrences: dict[Spot, Occurrence]
    keys: set[str]
    """The keys that count as the target."""
    unread: int

    def is_target(self, occurrence: Occurrence) -> bool:
        return not self.keys.isdisjoint(occurrence.keys)


def _site_packages(environment: Path) -> list[str]:
    return [str(folder) for pattern in _SITE_PACKAGES for folder in sorted(environment.glob(pattern))]


def _last_name(key: str) -> str:
    return key.rpartition(":")[2].rpartition(".")[2].lstrip(OUTSIDE)


def _equivalent_keys(
    start: set[str], occurrences: Collection[Occurrence], name: str, with_siblings: bool
) -> set[str]:
    """The keys that are one symbol with `start`: by overriding, or as two bindings that one bare name can mean.

    Without `with_siblings`, another override of the same base member is a different symbol.
    """
    keys = set(start)
    for occurrence in occurrences:
        if start.intersection(occurrence.keys) and occurrence.overrides:
            keys.update(occurrence.overrides)
        elif start.intersection(occurrence.overrides):
            keys.update(occurrence.keys)
    if with_siblings or not any(occurrence.overrides for occurrence in occurrences):
        groups = [
            {key for key in (*occurrence.keys, *occurrence.overrides) if _last_name(key) == name}
            for occurrence in occurrences
            if occurrence.overrides or not occurrence.depends_on_type
        ]
        while reached := [group for group in groups if group & keys and not group <= keys]:
            keys.update(*reached)
    return keys - {UNKNOWN}


class JediEngine(Engine):
    name = "jedi"
    checks = "Python syntax, names and imports, not types"

    def __init__(self, workspace: Workspace, seconds: float) -> None:
        super().__init__(workspace, seconds)
        files, root = workspace.view.files, workspace.repo.root
        virtual_env = os.environ.get("VIRTUAL_ENV")
        active = _site_packages(Path(virtual_env).absolute()) if virtual_env else []
        self._libraries = [
            folder for name in _ENVIRONMENTS for folder in _site_packages(root / name)
        ] + active
        command = (*_COMMAND, str(root), *active)
        self._server = server_for(workspace, "python", lambda: Server(self.name, command), lambda _: True)
        self._generation = hash(tuple((path, files[path].blob) for path in files if path.endswith(_SUFFIXES)))
        self._sys_path = cache(self._sys_path_of)

    def _import_root(self, path: str) -> str:
        """The folder above the outermost package that holds the file."""
        folders = PurePosixPath(path).parents
        packages = [folder for folder in folders if f"{folder}/__init__.py" in self.workspace.view.files]
        return str(packages[-1].parent if packages else folders[0])

    def _sys_path_of(self, path: str) -> list[str]:
        """A file's `sys.path`: its import root, the usual folders above that, and the roots of the files it imports."""
        root = PurePosixPath(self._import_root(path))
        above = [folder / source for folder in (root, *root.parents) for source in ("", *_SOURCE_FOLDERS)]
        imported = sorted({self._import_root(other) for _, other in self.workspace.view.edges_from([path])})
        folders = [self.workspace.repo.root / paths.to_os(str(folder)) for folder in (*above, *imported)]
        return [*dict.fromkeys(str(folder) for folder in folders if folder.is_dir()), *self._libraries]

    def _ask(self, method: str, path: str, /, **arguments: Any) -> Any:
        if len(self.workspace.source(path).data) > _LARGEST_FILE:
            raise ServerError(
                f"{paths.shown(path)} is over the {_LARGEST_FILE >> 20} MiB that jedi is given."
            )
        file = {
            "root": str(self.workspace.repo.root),
            "path": path,
            "sys_path": self._sys_path(path),
            "encodings": self.workspace.settings.encodings,
            "generation": self._generation,
        }
        return self._server.request(method, {"file": file} | arguments, self.workspace.caller)

    def definitions(self, spot: Spot) -> list[Spot]:
        origins = map(Spot._make, self._ask("definitions", spot.path, line=spot.line, column=spot.column))
        files = self.workspace.view.files
        return [origin if origin.path in files else origin._replace(path="") for origin in origins]

    def problems(self, path: str) -> list[Problem]:
        return [Problem(path, *problem) for problem in self._ask("problems", path, path=path)]

    def _scan(self, files: Sequence[str], name: str, is_member: bool, into: dict[Spot, Occurrence]) -> int:
        """Adds the occurrences of the name to `into`, and returns the number of files that were left out."""
        unread = 0
        for done, path in enumerate(files):
            if into and not self.has_time():
                return unread + len(files) - done
            self.workspace.progress(f"Resolving {name}", done, len(files))
            try:
                rows = self._ask("occurrences", path, name=name, is_member=is_member)
                for occurrence in map(Occurrence._make, rows):
                    into[Spot(path, occurrence.line, occurrence.column, name)] = occurrence
            except ServerError as error:
                if not self._server.alive:
                    raise
                self.workspace.warn(f"{paths.shown(path)} was not examined: {error}")
                unread += 1
        return unread

    def _function_around(self, target: Symbol) -> Definition | None:
        """The function that owns a parameter or a local. Other files can name the target only in calls of it."""
        return next((owner for _, owner in self.graph.parents(target) if owner.kind in CALLABLE_KINDS), None)

    def _search(self, target: Symbol, with_siblings: bool) -> _Search:
        name, is_member = target.definition.name, self.is_member(target)
        occurrences: dict[Spot, Occurrence] = {}
        files = files_holding(self.graph, target.path, name)
        if function := self._function_around(target):
            called = self.graph.called_as(Symbol(target.path, function)).definition.name
            files = [path for path in files if path == target.path or any(self.spots_in(path, called))]
        unread = self._scan(files, name, is_member, occurrences)
        if (definition := occurrences.get(self.spot_of(target))) is None:
            raise ServerError(f"jedi cannot read the definition of {target}.")
        keys = _equivalent_keys(set(definition.keys), occurrences.values(), name, with_siblings)
        followed: set[Spot] = set()
        while aliased := [
            spot
            for spot, occurrence in occurrences.items()
            if occurrence.alias not in ("", name)
            and keys.intersection(occurrence.keys)
            and spot not in followed
        ]:
            followed.update(aliased)
            for spot in aliased:
                alias = occurrences[spot].alias
                reach = [spot.path, *importers(self.workspace.view, [spot.path], _ALIAS_HOPS)]
                files = [path for path in reach if any(self.spots_in(path, alias))]
                unread += self._scan(files, alias, False, occurrences)
        return _Search(occurrences, keys, unread)

    def _uncertain_keywords(self, target: Symbol, function: Definition, search: _Search) -> list[Spot]:
        """Keyword arguments in calls that jedi could not infer, and the same parameter in possible overrides."""
        if not search.occurrences[self.spot_of(target)].function:
            return []
        called = self.graph.called_as(Symbol(target.path, function)).definition.name
        may_override = function.kind is Kind.METHOD and called == function.name
        return [
            spot
            for spot, occurrence in search.occurrences.items()
            if occurrence.function in (called, function.name) and not search.is_target(occurrence)
            if (UNKNOWN in occurrence.keys if occurrence.depends_on_type else may_override)
        ]

    def _uncertain_uses(self, target: Symbol, search: _Search) -> list[Spot]:
        """The occurrences that jedi could not infer, and that may be the target to judge by their form."""
        name = target.definition.name
        if function := self._function_around(target):
            return self._uncertain_keywords(target, function, search)
        may_be_keyword = target.definition.kind is not Kind.METHOD
        module = target.path.rpartition(".")[0].split("/")

        def may_be_target(spot: Spot, occurrence: Occurrence) -> bool:
            if spot.name != name or UNKNOWN not in occurrence.keys or search.is_target(occurrence):
                return False
            before = self.lines(spot.path)[spot.line - 1][: spot.column]
            if self.is_member(target):
                return occurrence.depends_on_type and (before.endswith(".") or may_be_keyword)
            if occurrence.depends_on_type:
                return before.endswith(tuple(f"{part}." for part in module))
            return any(
                {name, "*"} & {*imported.names} and imported.module.rpartition(".")[2] in ("", *module)
                for imported in self.workspace.view.imports(spot.path)
            )

        return [spot for spot, occurrence in search.occurrences.items() if may_be_target(spot, occurrence)]

    def _protocol_namesakes(self, search: _Search) -> list[Spot]:
        """The members that may be tied to the target by a protocol, which no inheritance shows."""

        def in_protocol(spot: Spot) -> bool:
            member = self.symbol_at(spot)
            owners = self.graph.parents(member) if member else []
            return any(
                self.graph.file(owner.path).table.name(token) == "Protocol"
                for owner in owners
                for token in self.graph.names.base_tokens(owner)
            )

        members = [spot for spot, occurrence in search.occurrences.items() if occurrence.overrides]
        renamed = {spot for spot in members if search.is_target(search.occurrences[spot])}
        renames_protocol = any(map(in_protocol, renamed))
        return [spot for spot in members if spot not in renamed and (renames_protocol or in_protocol(spot))]

    def uses(self, target: Symbol) -> Uses:
        search = self._search(target, with_siblings=False)
        sure = [spot for spot, occurrence in search.occurrences.items() if search.is_target(occurrence)]
        return Uses(sure, self._uncertain_uses(target, search), search.unread)

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        name = target.definition.name
        search = self._search(target, with_siblings=True)
        if outside := sorted(key.lstrip(OUTSIDE) for key in search.keys if key.startswith(OUTSIDE)):
            raise CadreError(
                f"{target} stands in for {outside[0]}, which is outside the repository. Keep its name."
            )
        edits, ambiguous = {}, []
        for spot, occurrence in search.occurrences.items():
            if spot.name == name and search.is_target(occurrence):
                # `either.run()` may also call an unrelated `run`, and an import may also come from an unknown module.
                has_namesake = any(_last_name(key) == name for key in {*occurrence.keys} - search.keys)
                if UNKNOWN in occurrence.keys or (occurrence.depends_on_type and has_namesake):
                    ambiguous.append(spot)
                else:
                    edits[spot] = new_name
        uncertain = ambiguous + self._protocol_namesakes(search) + self._uncertain_uses(target, search)
        return Renaming(edits, uncertain, search.unread)
