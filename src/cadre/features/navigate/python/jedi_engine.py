"""Python, exact about scopes, imports and aliases. We choose the files; the jedi process says what each name means."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Definition, Kind
from cadre.base.text import paths
from cadre.features.navigate.engine import Engine, Problem, Renaming, Spot, Uses
from cadre.features.navigate.python.occurrence import OUTSIDE, UNKNOWN, Form, Occurrence
from cadre.features.navigate.servers import Server, ServerError, server_for
from cadre.graph import imports as graph
from cadre.graph.files import CALLABLE_KINDS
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
    found: dict[Spot, Occurrence]
    keys: set[str]
    """All that counts as the target."""
    unread: int


def _packages(environment: Path) -> list[str]:
    return [str(folder) for pattern in _SITE_PACKAGES for folder in sorted(environment.glob(pattern))]


def _last_name(key: str) -> str:
    return key.rpartition(":")[2].rpartition(".")[2].lstrip(OUTSIDE)


def _joined(start: set[str], found: Sequence[Occurrence], name: str, siblings: bool) -> set[str]:
    """The keys that are one symbol with these: by overriding, or as two bindings that one bare name can mean.

    Without `siblings`, another override of the same base stays apart.
    """
    links = [{*each.keys, *each.overrides} for each in found if each.overrides or each.form == Form.PLAIN]
    links = [{key for key in link if _last_name(key) == name} for link in links]
    keys = set(start)
    for each in found:
        if start & {*each.keys} and each.overrides:
            keys.update(each.overrides)
        elif start & {*each.overrides}:
            keys.update(each.keys)
    if any(each.overrides for each in found) and not siblings:
        return keys - {UNKNOWN}
    while reached := [link for link in links if link & keys and not link <= keys]:
        keys.update(*reached)
    return keys - {UNKNOWN}


class JediEngine(Engine):
    name = "jedi"
    checks = "Python syntax, names and imports, not types"

    def __init__(self, workspace: Workspace, seconds: float) -> None:
        super().__init__(workspace, seconds)
        files, root = workspace.view.files, workspace.repo.root
        active = (
            _packages(Path(os.environ["VIRTUAL_ENV"]).absolute()) if os.environ.get("VIRTUAL_ENV") else []
        )
        self._libraries = [folder for name in _ENVIRONMENTS for folder in _packages(root / name)] + active
        command = (*_COMMAND, str(root), *active)
        self._server = server_for(
            workspace, "python", lambda: Server(self.name, command), lambda server: True
        )
        self._generation = hash(tuple(info[:2] for path, info in files.items() if path.endswith(_SUFFIXES)))
        self._sys_path = cache(self._sys_path_of)

    def _import_root(self, path: str) -> str:
        """The folder above the outermost package that holds the file."""
        folders = PurePosixPath(path).parents
        packages = [each for each in folders if f"{each}/__init__.py" in self.workspace.view.files]
        return str(packages[-1].parent if packages else folders[0])

    def _sys_path_of(self, path: str) -> list[str]:
        """The file's own root, those of what the index found it to import, and the usual places above it."""
        own = PurePosixPath(self._import_root(path))
        above = [each / source for each in (own, *own.parents) for source in ("", *_SOURCE_FOLDERS)]
        imported = sorted({self._import_root(other) for _, other in self.workspace.view.edges_from([path])})
        folders = [self.workspace.repo.root / paths.to_os(str(each)) for each in (*above, *imported)]
        return [*dict.fromkeys(str(each) for each in folders if each.is_dir()), *self._libraries]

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
        found = map(Spot._make, self._ask("definitions", spot.path, line=spot.line, column=spot.column))
        return [each if each.path in self.workspace.view.files else each._replace(path="") for each in found]

    def problems(self, path: str) -> list[Problem]:
        return [Problem(path, *each) for each in self._ask("problems", path, path=path)]

    def _scan(self, files: Sequence[str], name: str, member: bool, found: dict[Spot, Occurrence]) -> int:
        """Adds the name's occurrences to `found`, and counts the files that were left out."""
        unread = 0
        for done, path in enumerate(files):
            if found and not self.has_time():
                return unread + len(files) - done
            self.workspace.progress(f"Resolving {name}", done, len(files))
            try:
                for each in map(Occurrence._make, self._ask("occurrences", path, name=name, member=member)):
                    found[Spot(path, each.line, each.column, name)] = each
            except ServerError as error:
                if not self._server.alive:
                    raise
                self.workspace.warn(f"{paths.shown(path)} was not examined: {error}")
                unread += 1
        return unread

    def _function_around(self, target: Symbol) -> Definition | None:
        """For a parameter or a local, which other files can name only where they call that function."""
        return next((each for _, each in self.graph.parents(target) if each.kind in CALLABLE_KINDS), None)

    def _search(self, target: Symbol, siblings: bool) -> _Search:
        name, member = target.definition.name, self.is_member(target)
        found: dict[Spot, Occurrence] = {}
        files = files_holding(self.graph, target.path, name)
        if function := self._function_around(target):
            called = self.graph.called_as(Symbol(target.path, function)).definition.name
            files = [path for path in files if path == target.path or any(self.spots_in(path, called))]
        unread = self._scan(files, name, member, found)
        if (own := found.get(self.spot_of(target))) is None:
            raise ServerError(f"jedi cannot read the definition of {target}.")
        keys = _joined(set(own.keys), list(found.values()), name, siblings)
        followed: set[Spot] = set()
        while aliased := [
            spot
            for spot, each in found.items()
            if each.alias not in ("", name) and keys & {*each.keys} and spot not in followed
        ]:
            followed.update(aliased)
            for spot in aliased:
                alias = found[spot].alias
                reach = [spot.path, *graph.importers(self.workspace.view, [spot.path], _ALIAS_HOPS)]
                files = [path for path in reach if any(self.spots_in(path, alias))]
                unread += self._scan(files, alias, False, found)
        return _Search(found, keys, unread)

    def _doubtful_keywords(self, target: Symbol, function: Definition, search: _Search) -> list[Spot]:
        """Keyword arguments in calls that were not inferred, and the same parameter in what may be an override."""
        called = self.graph.called_as(Symbol(target.path, function)).definition.name
        may_override = function.kind is Kind.METHOD and called == function.name
        return [
            spot
            for spot, each in search.found.items()
            if search.found[self.spot_of(target)].function and each.function in (called, function.name)
            if not search.keys & {*each.keys}
            and (UNKNOWN in each.keys if each.form == Form.ATTRIBUTE else may_override)
        ]

    def _doubtful(self, target: Symbol, search: _Search) -> list[Spot]:
        """What jedi could not infer, where the name alone allows that it is the target."""
        name = target.definition.name
        if function := self._function_around(target):
            return self._doubtful_keywords(target, function, search)
        takes_keywords = target.definition.kind is not Kind.METHOD
        module = target.path.rpartition(".")[0].split("/")

        def may_be(spot: Spot, occurrence: Occurrence) -> bool:
            before = self.lines(spot.path)[spot.line - 1][: spot.column]
            if self.is_member(target):
                return occurrence.form == Form.ATTRIBUTE and (before.endswith(".") or takes_keywords)
            if occurrence.form == Form.ATTRIBUTE:
                return before.endswith(tuple(f"{part}." for part in module))
            imports = self.workspace.view.imports(spot.path)
            return any(
                {name, "*"} & {*each.names} and each.module.rpartition(".")[2] in ("", *module)
                for each in imports
            )

        return [
            spot
            for spot, each in search.found.items()
            if spot.name == name
            and UNKNOWN in each.keys
            and not search.keys & {*each.keys}
            and may_be(spot, each)
        ]

    def _structural_kin(self, search: _Search) -> list[Spot]:
        """A protocol and the classes that fit it share a member's name, with no inheritance to show it."""

        def in_protocol(spot: Spot) -> bool:
            member = self.symbol_at(spot)
            owners = self.graph.parents(member) if member else []
            return any("Protocol" in each.signature.partition("(")[2] for _, each in owners)

        members = {
            spot: bool(search.keys & {*each.keys}) for spot, each in search.found.items() if each.overrides
        }
        renames_protocol = any(in_protocol(spot) for spot, meant in members.items() if meant)
        return [
            spot for spot, meant in members.items() if not meant and (renames_protocol or in_protocol(spot))
        ]

    def uses(self, target: Symbol) -> Uses:
        search = self._search(target, siblings=False)
        sure = [spot for spot, each in search.found.items() if search.keys & {*each.keys}]
        return Uses(sure, self._doubtful(target, search), search.unread)

    def renaming(self, target: Symbol, new_name: str) -> Renaming:
        name = target.definition.name
        search = self._search(target, siblings=True)
        if outside := sorted(key.lstrip(OUTSIDE) for key in search.keys if key.startswith(OUTSIDE)):
            raise CadreError(
                f"{target} stands in for {outside[0]}, which is outside the repository. Keep its name."
            )
        meant = {
            spot: each
            for spot, each in search.found.items()
            if spot.name == name and search.keys & {*each.keys}
        }
        # `either.run()` may also call an unrelated `run`, and an import may also come from an unknown module.
        shared = [
            spot
            for spot, each in meant.items()
            if UNKNOWN in each.keys
            or (
                each.form == Form.ATTRIBUTE
                and any(_last_name(key) == name for key in {*each.keys} - search.keys)
            )
        ]
        left = set(shared)
        edits = {spot: new_name for spot in meant if spot not in left}
        shared += self._structural_kin(search)
        return Renaming(edits, shared + self._doubtful(target, search), search.unread)
