"""Which files a name can come from: imports, re-exports, packages and namespaces."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Definition, Import, Kind, Role
from cadre.base.text.terms import terms
from cadre.graph.code_file import OWNER_KINDS, TYPE_KINDS, Binding, CodeFile, spelling
from cadre.graph.symbols import Symbol
from cadre.store.view import View
from cadre.syntax.languages import family, is_code
from cadre.syntax.name_table import Declaration, Form
from cadre.syntax.scoping import can_see

if TYPE_CHECKING:
    from cadre.syntax.imports.resolver import Resolver

_MOST_HOPS = 6
_MOST_DEFINERS = 40


class Meaning(NamedTuple):
    symbols: tuple[Symbol, ...] = ()
    modules: tuple[str, ...] = ()
    """The files of a module or package."""
    many: bool = False
    """As a value: a collection of these."""
    is_open: bool = False
    """Nothing rules out any other definition of the name."""
    sure: bool = True
    """Whether `symbols` are more than a guess."""
    is_built_in: bool = False

    def __bool__(self) -> bool:
        return bool(self.symbols or self.modules or self.is_open)


ELSEWHERE = Meaning()
"""A local, or something from a library."""
BUILT_IN = Meaning(is_built_in=True)
OPEN = Meaning(is_open=True, sure=False)


def either(values: Sequence[Meaning]) -> Meaning:
    """The value of something that is one of these. A built-in one, such as `None`, adds nothing to the others."""
    distinct = list(dict.fromkeys(value for value in values if value != BUILT_IN))
    if len(distinct) <= 1:
        return distinct[0] if distinct else BUILT_IN if values else OPEN
    known = [value for value in distinct if value.symbols]
    if not known or len({value.many for value in known}) > 1:
        return OPEN
    symbols = tuple(dict.fromkeys(symbol for value in known for symbol in value.symbols))
    is_open = any(value.is_open for value in distinct)
    return Meaning(symbols, many=known[0].many, is_open=is_open, sure=all(value.sure for value in known))


class Modules:
    aliased: Callable[[CodeFile, Declaration], Meaning]
    """What a name that a file declares as an alias means. That takes `Names`, which is built on this class."""

    def __init__(self, view: View, read: Callable[[str], str]) -> None:
        self._view, self._read = view, read
        self.file = cache(partial(CodeFile, self._view))
        self._definers: dict[str, list[str]] = self._view.remember("definers", dict)
        self.resolve = cache(self._resolved)
        self.holders = cache(self._holders)
        self._rows_named = cache(lambda name: view.remember(("named", name), lambda: view.named([name])))
        self.exported = cache(self._exported)

    def _holders(self, name: str) -> set[str]:
        """The indexed files with the name's term; all of them for a name too short or too long to have one."""
        if found := terms(name):
            return self._view.holders(found[-1])
        return {path for path, info in self._view.files.items() if not info.skip}

    def text(self, path: str) -> str:
        with suppress(CadreError):
            return self._read(path)
        return ""

    def code(self, path: str) -> str:
        """The file's text with its comments and the insides of its strings blanked."""
        return self.file(path).table.without_text(self.text(path))

    def role(self, path: str) -> Role:
        return self._view.files[path].role

    def look_up(self, names: Collection[str]) -> None:
        """One query for many names."""
        if new := {name: list[str]() for name in names if name not in self._definers}:
            files = self._view.files
            for path, name in self._view.definers(new):
                if is_code(files[path].language):
                    new[name].append(path)
            self._definers.update(new)

    def definers(self, name: str, language: str = "") -> list[str]:
        self.look_up([name])
        found, files = self._definers[name], self._view.files
        return (
            [path for path in found if can_see(language, family(files[path].language))] if language else found
        )

    def symbols_named(self, name: str, paths: Sequence[str]) -> list[Symbol]:
        """The definitions of a name in these files. This spares reading each file's other definitions."""
        rows = self._rows_named(name) if paths else ()
        return [Symbol(path, each) for path, each in rows if path in paths and each.kind is not Kind.TEST]

    def is_member(self, symbol: Symbol) -> bool:
        """Whether it is reached through an object or a type, as a class's constant or inner class is too."""
        path, definition = symbol
        if definition.kind in (Kind.METHOD, Kind.FIELD):
            return True
        if (
            definition.kind is Kind.FUNCTION
            and definition.parent
            and self.file(path).scoping.modules_are_mixed_in
        ):
            return True
        return bool(definition.parent) and any(
            each.kind in TYPE_KINDS for each in self.file(path).owners(definition)
        )

    @cached_property
    def _resolver(self) -> "Resolver":
        from cadre.syntax.imports.resolver import Resolver

        resolver = self._view.remember("resolver", lambda: Resolver(self._view.files.keys(), self.text))
        resolver.read_with(self.text)
        return resolver

    def _resolved(self, path: str, binding: Binding) -> tuple[str, ...]:
        imported = binding.imported._replace(names=(binding.name,) if binding.name else ())
        return self._resolver.resolve(path, self.file(path).language, imported)

    def _through(self, file: CodeFile, binding: Binding, hops: int) -> Meaning:
        paths, name = self.resolve(file.path, binding), binding.name.rpartition("\\")[2]
        if not paths:
            return self._unresolved(file, binding)
        if not name:
            return Meaning(modules=paths)
        stem = _module_name(paths[0], file.scoping.package_files)
        if file.scoping.package_files and stem == name and not binding.imported.module.endswith(name):
            # `from shop import cart` means what `shop/__init__.py` calls cart, if it has such a name.
            package = self.resolve(file.path, Binding(binding.imported, ""))
            is_asked = package != paths and file.path not in package
            found = self.exported(package, name, hops + 1) if is_asked else ELSEWHERE
            return found if found.symbols else Meaning(modules=paths)
        found = self.exported(paths, name, hops + 1)
        return found or (Meaning(modules=paths) if name in (stem, "default") else OPEN)

    def _unresolved(self, file: CodeFile, binding: Binding) -> Meaning:
        """An import that leads to no file is a library's, unless its spelling or its name points into the project."""
        module, name = binding.imported.module, binding.name.rpartition("\\")[2]
        last = re.split(r"[./:\\]+", module.rstrip("./"))[-1]
        is_own = (
            module.startswith((".", "~", "#", "$", "@/", "crate", "self", "super"))
            or not file.scoping.imports_every_name
        )
        holders = self.definers(name, file.family) if name else ()
        return (
            OPEN
            if is_own or any(_module_name(path, ("__init__.py", "index.ts")) == last for path in holders)
            else ELSEWHERE
        )

    def bound(self, file: CodeFile, name: str, line: int = 0, hops: int = 0) -> Meaning:
        """Of several imports of one name, the last one in the same function counts. Any other may be the one."""
        bindings = file.bindings[name]
        if len(bindings) > 1 and (around := file.around(line)):
            bindings = [each for each in bindings if around[0].line < each.imported.line <= line][
                -1:
            ] or bindings
        found = list(filter(None, (self._through(file, binding, hops) for binding in bindings)))
        return (found[0] if found[0].modules else either(found)) if found else ELSEWHERE

    def imported_on(self, file: CodeFile, line: int, name: str) -> Meaning:
        """What a name in an import statement means."""
        for local, bound in file.bindings.items():
            for binding in bound:
                if binding.imported.line <= line <= binding.imported.end and name in (local, binding.name):
                    return self._through(file, binding, 0)
        return ELSEWHERE

    def loaded_on(self, file: CodeFile, line: int) -> Meaning:
        """The module that `require` or `import()` loads on a line."""
        loads = (Binding(imported, "") for imported in file.imports if imported.line == line)
        return next((self._through(file, binding, 0) for binding in loads), OPEN)

    def _exported(self, paths: tuple[str, ...], name: str, hops: int = 0) -> Meaning:
        """What a module offers under a name, also by passing it on."""
        files = [path for path in paths if len(paths) == 1 or path in self.definers(name)]
        for file in map(self.file, files if hops < _MOST_HOPS else ()):
            own = (
                [each for each in file.definitions[:1] if each.kind is Kind.COMPONENT]
                if name == "default"
                else []
            )
            tops = [
                each
                for each in own or file.named(name)
                if each.kind not in (Kind.IMPL, Kind.KEY) and not self._is_nested(file, each)
            ]
            if tops and not (name in file.bindings and tops[0].kind is Kind.VARIABLE):
                return Meaning(tuple(Symbol(file.path, each) for each in tops))
            passed_on = (
                self.bound(file, name, 0, hops) if name in file.bindings else self._by_alias(file, name)
            )
            if found := passed_on or self._submodule(file, name) or self._by_star(file, name, hops):
                return found
        return ELSEWHERE

    def _by_alias(self, file: CodeFile, name: str) -> Meaning:
        for spelled in (name, "module.exports") if name == "default" else (name,):
            for row in file.table.declarations(spelled):
                if row.first < 0 and row.form == Form.ALIAS:
                    return self.aliased(file, row)
        return ELSEWHERE

    def _is_nested(self, file: CodeFile, definition: Definition) -> bool:
        if (
            definition.kind is Kind.MODULE
            and file.scoping.bare_modules
            and not file.scoping.imports_every_name
        ):
            return False  # An alias brings it into any file under its last name.
        return bool(definition.parent) and not any(
            each.kind is Kind.MODULE for each in file.owners(definition)
        )

    def _by_star(self, file: CodeFile, name: str, hops: int) -> Meaning:
        starred = (self.resolve(file.path, binding) for binding in file.bindings.get("*", ()))
        return next(filter(None, (self.exported(paths, name, hops + 1) for paths in starred)), ELSEWHERE)

    def _submodule(self, file: CodeFile, name: str) -> Meaning:
        package = file.path.rpartition("/")[2]
        endings = (
            (f".{package.rpartition('.')[2]}", f"/{package}") if package in file.scoping.package_files else ()
        )
        candidates = (f"{file.folder}/{name}{ending}".lstrip("/") for ending in endings)
        return Meaning(modules=tuple(filter(self._view.files.__contains__, candidates)))

    def may_be_global(self, file: CodeFile) -> bool:
        """Whether a name that nothing in the file explains may still be one of the project's."""
        stars = file.bindings.get("*", ())
        is_complete = file.scoping.imports_every_name and not (
            file.scoping.has_globals or file.scoping.bare_modules
        )
        return not is_complete or not all(self.resolve(file.path, binding) for binding in stars)

    def unimported(self, file: CodeFile, name: str, around: Sequence[Definition]) -> Meaning:
        """A name that no import names: from a star, the same package, a namespace, or the only one there is."""
        scoping = file.scoping
        if starred := self._by_star(file, name, 0):
            return starred
        if scoping.bare_modules and (module := self.resolve(file.path, Binding(Import(name, (), 0, 0), ""))):
            return Meaning(modules=module)
        paths = self.definers(name, file.family)
        if scoping.folder_is_package:
            return self.exported(
                tuple(path for path in paths if path.rpartition("/")[0] == file.folder), name
            )
        if scoping.imports_every_name and not self._has_globals(file, name):
            return ELSEWHERE
        found = [
            Symbol(path, each)
            for path in paths[:_MOST_DEFINERS]
            for each in self.file(path).named(name)
            if each.kind not in (Kind.IMPL, Kind.KEY)
            and (not self._is_nested(self.file(path), each) or self._in_namespace(each, around))
        ]
        if scoping.lexical_namespaces:
            found = [
                each
                for each in found + self._constants(name, around)
                if self._in_namespace(each.definition, around)
            ]
            deepest = max((len(each.definition.qualified) for each in found), default=0)
            return Meaning(tuple(each for each in found if len(each.definition.qualified) == deepest))
        if scoping.has_globals:
            found = [each for each in found if each.definition.exported or not self.file(each.path).imports]
        near = [each for each in found if each.path.rpartition("/")[0] == file.folder] or found
        near = [each for each in near if self.role(each.path) is not Role.TEST] or near
        is_one = len({each.path for each in near}) <= 1
        return Meaning(tuple(near), is_open=len(near) < len(found) or not is_one, sure=is_one)

    def _has_globals(self, file: CodeFile, name: str) -> bool:
        is_compound = name[1:] != name[1:].lower()
        return (
            file.scoping.has_globals
            and is_compound
            and (not file.imports or file.is_embedding or name.startswith("use"))
        )

    def _in_namespace(self, definition: Definition, around: Sequence[Definition]) -> bool:
        outer = definition.qualified.replace("::", ".").rpartition(".")[0]
        scopes = (each.qualified.replace("::", ".") for each in around)
        return not outer or any(f"{scope}.".startswith(f"{outer}.") for scope in scopes)

    def _constants(self, name: str, around: Sequence[Definition]) -> list[Symbol]:
        """Ruby's `class Account::Syncer`, which the index may list under its whole name."""
        scopes = (
            {each.qualified.replace(".", "::") for each in around if each.kind in OWNER_KINDS}
            if name[0].isupper()
            else ()
        )
        wanted = [f"{scope}::{name}" for scope in sorted(scopes)]
        return [
            Symbol(path, each)
            for whole in wanted
            for path in self.definers(whole)
            for each in self.file(path).named(name)
        ]

    def types_named(self, name: str, language: str) -> list[Symbol]:
        types = [
            each
            for each in self.symbols_named(name, self.definers(name, language)[:_MOST_DEFINERS])
            if each.definition.kind in (*TYPE_KINDS, Kind.MODULE) and self.role(each.path) is Role.SOURCE
        ]
        return [each for each in types if not each.definition.parent] or types

    def parts_of(self, owner: Symbol) -> list[Symbol]:
        """A type's other blocks: Rust's `impl`, or a Ruby class that is opened again."""
        path, definition = owner
        file, name = self.file(path), spelling(definition)
        paths = (
            self.definers(definition.name, file.family)[:_MOST_DEFINERS] if file.scoping.reopens_types else []
        )
        found = [Symbol(other, each) for other in paths for each in self.file(other).named(name)]
        if file.scoping.imports_every_name and sum(each.definition.kind in TYPE_KINDS for each in found) > 1:
            found = [each for each in found if each.path == path]
        return [
            each
            for each in found
            if each.definition.qualified == definition.qualified and each.definition.kind in OWNER_KINDS
        ]

    def members(self, owner: Symbol, name: str) -> tuple[Symbol, ...]:
        """A type's own, without those that it inherits."""
        path, definition = owner
        file = self.file(path)
        paths = self.definers(name, file.family) if file.scoping.members_elsewhere else [path]
        if file.scoping.folder_is_package:
            paths = [other for other in paths if other.rpartition("/")[0] == file.folder]
        return tuple(
            Symbol(other, each)
            for other in dict.fromkeys((path, *paths[:_MOST_DEFINERS]))
            for each in self.file(other).named(name)
            if each.parent == definition.qualified
        )


def _module_name(path: str, package_files: Collection[str]) -> str:
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] if name in package_files else name.partition(".")[0]
