"""Which files a name can come from: imports, re-exports, packages and namespaces."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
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
_PROJECT_PREFIXES = (".", "~", "#", "$", "@/", "crate", "self", "super")


class Meaning(NamedTuple):
    """What a name refers to, or the value of an expression."""

    symbols: tuple[Symbol, ...] = ()
    modules: tuple[str, ...] = ()
    """The files of a module or package."""
    many: bool = False
    """Whether the value is a collection of `symbols`."""
    is_open: bool = False
    """Whether any other definition of the name may be meant too."""
    sure: bool = True
    """Whether `symbols` are more than a guess."""
    is_built_in: bool = False

    def __bool__(self) -> bool:
        return bool(self.symbols or self.modules or self.is_open)


ELSEWHERE = Meaning()
"""The meaning of a local variable, or of something from a library."""
BUILT_IN = Meaning(is_built_in=True)
OPEN = Meaning(is_open=True, sure=False)


def meaning_of(file: CodeFile, definitions: Iterable[Definition]) -> Meaning:
    return Meaning(tuple(Symbol(file.path, definition) for definition in definitions))


def either(values: Sequence[Meaning]) -> Meaning:
    """The value of something that has one of these values. A built-in one, such as `None`, adds nothing."""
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
    """Resolves names across files. It caches what one call has read."""

    aliased: Callable[[CodeFile, Declaration], Meaning]
    """Resolves an alias that a file declares. `Graph` sets this, because it needs `Names`, which needs this class."""

    def __init__(self, view: View, read: Callable[[str], str]) -> None:
        self._view, self._read = view, read
        self.file = cache(partial(CodeFile, self._view))
        self._definers: dict[str, list[str]] = self._view.remember("definers", dict)
        self.resolve = cache(self._resolved)
        self.holders = cache(self._holders)
        self._rows_named = cache(lambda name: view.remember(("named", name), lambda: view.named([name])))
        self.exported = cache(self._exported)
        # Callers share these cached lists, and must not change them.
        self.lines = cache(lambda path: self.text(path).split("\n"))
        self.code_lines = cache(lambda path: self.code(path).split("\n"))
        self.uncommented_lines = cache(lambda path: self.code(path, keep_strings=True).split("\n"))

    def _holders(self, name: str) -> set[str]:
        """The indexed files that hold a name's search term, or all files if it is too short or long to have one."""
        if name_terms := terms(name):
            return self._view.holders(name_terms[-1])
        return {path for path, info in self._view.files.items() if not info.skip}

    def text(self, path: str) -> str:
        """A file's text, or an empty string if it cannot be read."""
        with suppress(CadreError):
            return self._read(path)
        return ""

    def code(self, path: str, keep_strings: bool = False) -> str:
        """The file's text with its comments blanked, and the insides of its strings unless `keep_strings`."""
        return self.file(path).table.without_text(self.text(path), strings_too=not keep_strings)

    def role(self, path: str) -> Role:
        return self._view.files[path].role

    def outside_tests(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        return [symbol for symbol in symbols if self.role(symbol.path) is not Role.TEST]

    def parents(self, symbol: Symbol) -> list[Symbol]:
        return [Symbol(symbol.path, owner) for owner in self.file(symbol.path).owners(symbol.definition)]

    def look_up(self, names: Collection[str]) -> None:
        """Finds the files that define these names with one query, so that `definers` needs none."""
        if new := {name: list[str]() for name in names if name not in self._definers}:
            files = self._view.files
            for path, name in self._view.definers(new):
                if is_code(files[path].language):
                    new[name].append(path)
            self._definers.update(new)

    def definers(self, name: str, language: str = "") -> list[str]:
        """The code files that define a name. With `language`, only those that its code can use."""
        self.look_up([name])
        paths, files = self._definers[name], self._view.files
        if not language:
            return paths
        return [path for path in paths if can_see(language, family(files[path].language))]

    def defined_in(self, name: str, paths: Iterable[str]) -> list[Symbol]:
        return [Symbol(path, definition) for path in paths for definition in self.file(path).named(name)]

    def symbols_named(self, name: str, paths: Sequence[str]) -> list[Symbol]:
        """Like `defined_in`, but by the name as indexed, and without loading the files' other definitions."""
        rows = self._rows_named(name) if paths else ()
        return [Symbol(path, row) for path, row in rows if path in paths and row.kind is not Kind.TEST]

    def is_member(self, symbol: Symbol) -> bool:
        """Whether a symbol is reached through an object or a type. A class's constants and inner classes are."""
        path, definition = symbol
        if definition.kind in (Kind.METHOD, Kind.FIELD):
            return True
        if not definition.parent:
            return False
        file = self.file(path)
        is_mixed_in = definition.kind is Kind.FUNCTION and file.scoping.modules_are_mixed_in
        return is_mixed_in or any(owner.kind in TYPE_KINDS for owner in file.owners(definition))

    @cached_property
    def _resolver(self) -> "Resolver":
        from cadre.syntax.imports.resolver import Resolver

        resolver = self._view.remember("resolver", lambda: Resolver(self._view.files.keys(), self.text))
        resolver.read_with(self.text)
        return resolver

    def _resolved(self, path: str, binding: Binding) -> tuple[str, ...]:
        imported = binding.imported._replace(names=(binding.name,) if binding.name else ())
        return self._resolver.resolve(path, self.file(path).language, imported)

    def _follow_import(self, file: CodeFile, binding: Binding, hops: int) -> Meaning:
        """What the name that an import binds means in the imported module."""
        paths, name = self.resolve(file.path, binding), binding.name.rpartition("\\")[2]
        if not paths:
            return self._unresolved(file, binding)
        if not name:
            return Meaning(modules=paths)
        stem = _module_name(paths[0], file.scoping.package_files)
        if file.scoping.package_files and stem == name and not binding.imported.module.endswith(name):
            # `from shop import cart` means what `shop/__init__.py` calls cart, if it has such a name.
            package = self.resolve(file.path, Binding(binding.imported, ""))
            is_other_file = package != paths and file.path not in package
            meaning = self.exported(package, name, hops + 1) if is_other_file else ELSEWHERE
            return meaning if meaning.symbols else Meaning(modules=paths)
        meaning = self.exported(paths, name, hops + 1)
        return meaning or (Meaning(modules=paths) if name in (stem, "default") else OPEN)

    def _unresolved(self, file: CodeFile, binding: Binding) -> Meaning:
        """An import that leads to no file is a library's, unless its spelling or its name points into the project."""
        module, name = binding.imported.module, binding.name.rpartition("\\")[2]
        last = re.split(r"[./:\\]+", module.rstrip("./"))[-1]
        if module.startswith(_PROJECT_PREFIXES) or not file.scoping.imports_every_name:
            return OPEN
        definers = self.definers(name, file.family) if name else ()
        modules = (_module_name(path, ("__init__.py", "index.ts")) for path in definers)
        return OPEN if last in modules else ELSEWHERE

    def bound(self, file: CodeFile, name: str, line: int = 0, hops: int = 0) -> Meaning:
        """What an imported name means. Of several imports, the last in the same function or module counts."""
        bindings = file.bindings[name]
        for outer in file.around(line) if len(bindings) > 1 else ():
            is_a_scope = outer == file.around(line)[0] or outer.kind is Kind.MODULE
            if is_a_scope and (local := [own for own in bindings if outer.line < own.imported.line <= line]):
                bindings = local[-1:]
                break
        meanings = list(filter(None, (self._follow_import(file, binding, hops) for binding in bindings)))
        if not meanings:
            return ELSEWHERE
        return meanings[0] if meanings[0].modules else either(meanings)

    def imported_on(self, file: CodeFile, line: int, name: str) -> Meaning:
        """What a name in an import statement means."""
        for local, bound in file.bindings.items():
            for binding in bound:
                if binding.imported.line <= line <= binding.imported.end and name in (local, binding.name):
                    return self._follow_import(file, binding, 0)
        return ELSEWHERE

    def loaded_on(self, file: CodeFile, line: int) -> Meaning:
        """The module that `require` or `import()` loads on a line."""
        loads = (Binding(imported, "") for imported in file.imports if imported.line == line)
        return next((self._follow_import(file, binding, 0) for binding in loads), OPEN)

    def _exported(self, paths: tuple[str, ...], name: str, hops: int = 0) -> Meaning:
        """What the module in `paths` exports under a name, also by re-exporting it."""
        files = [path for path in paths if len(paths) == 1 or path in self.definers(name)]
        for file in map(self.file, files if hops < _MOST_HOPS else ()):
            named = file.definitions[:1] if name == "default" and file.is_component else file.named(name)
            top_level = [definition for definition in named if self._is_top_level(file, definition)]
            is_imported = name in file.bindings
            if top_level and not (is_imported and top_level[0].kind is Kind.VARIABLE):
                return meaning_of(file, top_level)
            reexported = self.bound(file, name, 0, hops) if is_imported else self._from_alias(file, name)
            if meaning := reexported or self._submodule(file, name) or self._from_star(file, name, hops):
                return meaning
        return ELSEWHERE

    def _from_alias(self, file: CodeFile, name: str) -> Meaning:
        for spelled in (name, "module.exports") if name == "default" else (name,):
            for row in file.table.declarations(spelled):
                if row.first < 0 and row.form == Form.ALIAS:
                    return self.aliased(file, row)
        return ELSEWHERE

    def _is_top_level(self, file: CodeFile, definition: Definition) -> bool:
        """Whether other files can name a definition without going through a type or a function."""
        if definition.kind in (Kind.IMPL, Kind.KEY):
            return False
        scoping = file.scoping
        if definition.kind is Kind.MODULE and scoping.bare_modules and not scoping.imports_every_name:
            return True  # An alias brings a nested module into any file under its last name.
        return not definition.parent or any(owner.kind is Kind.MODULE for owner in file.owners(definition))

    def _from_star(self, file: CodeFile, name: str, hops: int) -> Meaning:
        starred = (self.resolve(file.path, binding) for binding in file.bindings.get("*", ()))
        first_guess = ELSEWHERE
        # One of the modules may only import the name, and from this very file.
        for meaning in (self.exported(paths, name, hops + 1) for paths in starred):
            if meaning.symbols or meaning.modules:
                return meaning
            first_guess = first_guess or meaning
        return first_guess

    def _submodule(self, file: CodeFile, name: str) -> Meaning:
        file_name = file.path.rpartition("/")[2]
        if file_name not in file.scoping.package_files:
            return ELSEWHERE
        stem = f"{file.folder}/{name}".lstrip("/")
        candidates = (f"{stem}.{file_name.rpartition('.')[2]}", f"{stem}/{file_name}")
        return Meaning(modules=tuple(filter(self._view.files.__contains__, candidates)))

    def may_be_global(self, file: CodeFile) -> bool:
        """Whether a name that nothing in the file explains may still be one of the project's."""
        stars, scoping = file.bindings.get("*", ()), file.scoping
        is_complete = scoping.imports_every_name and not (scoping.has_globals or scoping.bare_modules)
        return not is_complete or not all(self.resolve(file.path, binding) for binding in stars)

    def unimported(self, file: CodeFile, name: str, around: Sequence[Definition]) -> Meaning:
        """What a name means that no import binds. It may come from a star import, the package or any other file."""
        scoping = file.scoping
        if starred := self._from_star(file, name, 0):
            return starred
        # Inside a module that is written out in its parent's file, Rust's `super` is that file.
        if name == "super" and scoping.bare_modules and any(outer.kind is Kind.MODULE for outer in around):
            return Meaning(modules=(file.path,))
        if scoping.bare_modules and (module := self.resolve(file.path, Binding(Import(name, (), 0, 0), ""))):
            return Meaning(modules=module)
        paths = self.definers(name, file.family)
        if scoping.folder_is_package:
            return self.exported(tuple(_in_folder(paths, file.folder)), name)
        if scoping.imports_every_name and not (scoping.has_globals and _looks_global(file, name)):
            return ELSEWHERE
        symbols = [
            Symbol(other.path, definition)
            for other in map(self.file, paths[:_MOST_DEFINERS])
            for definition in other.named(name)
            if definition.kind not in (Kind.IMPL, Kind.KEY)
            if self._is_top_level(other, definition) or _in_namespace(definition, around)
        ]
        if scoping.lexical_namespaces:
            return self._lexical_constant(symbols, name, around)
        if scoping.has_globals:
            symbols = [
                symbol
                for symbol in symbols
                if symbol.definition.exported or not self.file(symbol.path).imports
            ]
        near = [symbol for symbol in symbols if symbol.path.rpartition("/")[0] == file.folder] or symbols
        near = self.outside_tests(near) or near
        is_one_file = len({symbol.path for symbol in near}) <= 1
        return Meaning(tuple(near), is_open=len(near) < len(symbols) or not is_one_file, sure=is_one_file)

    def _lexical_constant(self, symbols: list[Symbol], name: str, around: Sequence[Definition]) -> Meaning:
        """Picks the constant that Ruby would find. The index may list `class Account::Syncer` by its whole name."""
        if name[0].isupper():
            scopes = {outer.qualified.replace(".", "::") for outer in around if outer.kind in OWNER_KINDS}
            paths = (path for scope in sorted(scopes) for path in self.definers(f"{scope}::{name}"))
            symbols = symbols + self.defined_in(name, paths)
        visible = [symbol for symbol in symbols if _in_namespace(symbol.definition, around)]
        deepest = max((len(symbol.definition.qualified) for symbol in visible), default=0)
        return Meaning(tuple(symbol for symbol in visible if len(symbol.definition.qualified) == deepest))

    def types_named(self, name: str, language: str) -> list[Symbol]:
        types = [
            symbol
            for symbol in self.symbols_named(name, self.definers(name, language)[:_MOST_DEFINERS])
            if symbol.definition.kind in (*TYPE_KINDS, Kind.MODULE) and self.role(symbol.path) is Role.SOURCE
        ]
        return [symbol for symbol in types if not symbol.definition.parent] or types

    def parts_of(self, owner: Symbol) -> list[Symbol]:
        """The blocks that make up a type: Rust's `impl` blocks, or each opening of a Ruby class."""
        file, definition = self.file(owner.path), owner.definition
        if not file.scoping.reopens_types:
            return []
        paths = self.definers(definition.name, file.family)[:_MOST_DEFINERS]
        parts = self.defined_in(spelling(definition), paths)
        if file.scoping.imports_every_name and sum(part.definition.kind in TYPE_KINDS for part in parts) > 1:
            parts = [part for part in parts if part.path == owner.path]
        parts = [part for part in parts if part.definition.kind in OWNER_KINDS]
        return [part for part in parts if part.definition.qualified == definition.qualified]

    def members(self, owner: Symbol, name: str) -> tuple[Symbol, ...]:
        """A type's members of this name, without inherited ones."""
        path, definition = owner
        file = self.file(path)
        paths = self.definers(name, file.family) if file.scoping.members_elsewhere else [path]
        if file.scoping.folder_is_package:
            paths = _in_folder(paths, file.folder)
        return tuple(
            Symbol(other, member)
            for other in dict.fromkeys((path, *paths[:_MOST_DEFINERS]))
            for member in self.file(other).named(name)
            if member.parent == definition.qualified
        )


def _looks_global(file: CodeFile, name: str) -> bool:
    """Whether a name may be a script's global, or one that a framework imports by itself."""
    is_camel_case = name[1:] != name[1:].lower()
    return is_camel_case and (not file.imports or file.is_embedding or name.startswith("use"))


def _in_namespace(definition: Definition, around: Sequence[Definition]) -> bool:
    """Whether code inside the definitions `around` is in the namespace that holds `definition`."""
    namespace = definition.qualified.replace("::", ".").rpartition(".")[0]
    scopes = (outer.qualified.replace("::", ".") for outer in around)
    return not namespace or any(f"{scope}.".startswith(f"{namespace}.") for scope in scopes)


def _in_folder(paths: Iterable[str], folder: str) -> list[str]:
    return [path for path in paths if path.rpartition("/")[0] == folder]


def _module_name(path: str, package_files: Collection[str]) -> str:
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] if name in package_files else name.partition(".")[0]
