"""One file as the graph reads it: its definitions, its imports and its table of names."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from cadre.base.model import Definition, Import, Kind
from cadre.store.view import View
from cadre.syntax.languages import family, is_embedding
from cadre.syntax.name_table import BASE, NameTable
from cadre.syntax.nesting import Nesting
from cadre.syntax.scoping import scoping_of

CALLABLE_KINDS = (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
TYPE_KINDS = (Kind.CLASS, Kind.INTERFACE, Kind.STRUCT, Kind.ENUM, Kind.TYPE)
OWNER_KINDS = (*TYPE_KINDS, Kind.MODULE, Kind.IMPL)


class Binding(NamedTuple):
    imported: Import
    name: str
    """The name in the imported module. Empty if the module itself is bound."""


def spelling(definition: Definition) -> str:
    """A definition's name as a token spells it."""
    return unicodedata.normalize("NFC", definition.name.rpartition("::")[2])


def base_tokens(names: NameTable, nesting: Nesting, definition: Definition) -> Iterator[int]:
    """The tokens that name a type's base types, without those of the types inside it."""
    for token in names.tokens_with(BASE, names.on_lines(definition.line, definition.end)):
        line = names.line(token)
        inner = next((outer for outer in nesting.around(line) if outer.kind in OWNER_KINDS), definition)
        if inner == definition or line == definition.line:
            yield token


class CodeFile:
    def __init__(self, view: View, path: str) -> None:
        self._view, self.path, self.folder = view, path, path.rpartition("/")[0]
        self.language = view.files[path].language if path in view.files else ""
        self.family, self.is_embedding = family(self.language), is_embedding(self.language)
        self.scoping = scoping_of(self.family)

    @cached_property
    def table(self) -> NameTable:
        return self._view.remember_of_file(
            self.path, "names", lambda: NameTable(self._view.name_table(self.path))
        )

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return self._view.definitions(self.path)

    @cached_property
    def imports(self) -> Sequence[Import]:
        return self._view.remember_of_file(self.path, "imports", lambda: self._view.imports(self.path))

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            if definition.kind is not Kind.TEST:
                by_name.setdefault(spelling(definition), []).append(definition)
        return by_name

    def named(self, name: str) -> Sequence[Definition]:
        return self._by_name.get(name, ())

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        """The file's imports by the local name that each binds. Star imports are under `*`."""
        bindings: dict[str, list[Binding]] = {}
        for imported in self.imports:
            for local, name in imported.bound:
                # `import a.b` binds `a`.
                is_top = not name and imported.module.startswith(f"{local}.") and "/" not in imported.module
                statement = imported._replace(module=local) if is_top else imported
                bindings.setdefault(local, []).append(Binding(statement, name))
        return bindings

    @property
    def is_component(self) -> bool:
        return bool(self.definitions) and self.definitions[0].kind is Kind.COMPONENT

    @property
    def is_template(self) -> bool:
        """Ruby code shares the rules of scope with Ruby's templates, but is no template."""
        return self.scoping.is_template and not self.path.endswith((".rb", ".rake"))

    def in_import(self, line: int) -> bool:
        return any(imported.line <= line <= imported.end for imported in self.imports)

    def token_of(self, definition: Definition) -> int | None:
        """The token of a definition's own name."""
        return next(self.tokens_at(definition.line, spelling(definition)), None)

    def tokens_at(self, line: int, name: str) -> Iterator[int]:
        return (token for token in self.table.on_lines(line, line) if self.table.name(token) == name)

    @cached_property
    def nesting(self) -> Nesting:
        return self._view.remember_of_file(self.path, "nesting", lambda: Nesting(self.definitions))

    def around(self, line: int) -> tuple[Definition, ...]:
        """The definitions that hold a line, the innermost first."""
        return self.nesting.around(line)

    def owners(self, definition: Definition) -> Iterator[Definition]:
        """The definitions that a definition is a member of. There are several where they share a name."""
        candidates = self.named(definition.parent.rpartition(".")[2].rpartition("::")[2])
        return (owner for owner in candidates if owner.qualified == definition.parent)

    def children(self, owner: Definition) -> Iterator[Definition]:
        return (child for child in self.definitions if child.parent == owner.qualified)
