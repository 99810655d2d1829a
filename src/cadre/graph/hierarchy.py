"""Which types extend or implement which, and which members stand in for which."""

import re
from functools import cache

from cadre.base.model import Kind, Role
from cadre.graph.files import OWNER_KINDS
from cadre.graph.modules import Modules, can_see
from cadre.graph.names import Names
from cadre.graph.symbols import Symbol
from cadre.syntax.declarations import CONSTRUCTORS

_MOST_DEFINERS = 40
_FEW_DEFINERS = 8
_NO_BODY = re.compile(r"\babstract|NotImplemented")


class Hierarchy:
    def __init__(self, modules: Modules, names: Names) -> None:
        self._modules, self._names, self._file = modules, names, modules.file
        self.base_spans = cache(lambda symbol: set(names.base_spans(symbol)))
        self.owner = cache(self._owner)

    def _owner(self, member: Symbol) -> Symbol | None:
        """In Go it can stand in another file of the package."""
        path, definition = member
        file = self._file(path)
        found = [Symbol(path, each) for each in file.owners(definition)]
        if not found and definition.parent:
            found = list(self._modules.unimported(file, definition.parent, ()).symbols)
        return next((each for each in found if each.definition.kind in OWNER_KINDS), None)

    def is_abstract(self, member: Symbol) -> bool:
        path, definition = member
        if definition.kind is not Kind.METHOD or not (owner := self.owner(member)):
            return False
        file = self._file(path)
        body = file.code[file.offset(definition.start) : file.offset(definition.end + 1)]
        return owner.definition.kind is Kind.INTERFACE or (
            body.count("\n") < 12 and bool(_NO_BODY.search(body))
        )

    def fits(self, own: Symbol, base: Symbol) -> bool:
        """In Go, a type implements an interface by having its methods."""
        file = self._file(base.path)
        if file.family != "go" or base.definition.kind is not Kind.INTERFACE:
            return base in self._names.ancestors(own)[1:]
        wanted = [each.name for each in file.definitions if each.parent == base.definition.name]
        return own.definition.kind is not Kind.INTERFACE and all(
            self._names.member(own, name) for name in wanted
        )

    def _namesakes(self, member: Symbol) -> list[tuple[Symbol, Symbol]]:
        name, language = member.definition.name, self._file(member.path).family
        paths = [
            path
            for path in self._modules.definers(name, language)
            if can_see(language, self._file(path).family)
        ]
        found = (
            Symbol(path, each) for path in paths[:_MOST_DEFINERS] for each in self._file(path).named(name)
        )
        return [(each, owner) for each in found if each != member and (owner := self.owner(each))]

    def overrides(self, member: Symbol) -> list[Symbol]:
        """Those outside the tests."""
        base = self.owner(member)
        found = [each for each, owner in self._namesakes(member) if base and self.fits(owner, base)]
        return [each for each in found if self._modules.role(each.path) is not Role.TEST]

    def likely_overrides(self, member: Symbol) -> list[Symbol]:
        """A name that very many types have, such as `save`, is followed only from a method without a body."""
        definers = len(self._modules.definers(member.definition.name))
        is_special = member.definition.name in CONSTRUCTORS or member.definition.name.startswith("__")
        return (
            self.overrides(member)
            if not is_special and (definers <= _FEW_DEFINERS or self.is_abstract(member))
            else []
        )

    def stands_in_for(self, member: Symbol, other: Symbol) -> bool:
        """Whether a call of `other` can run `member`."""
        own, base = self.owner(member), self.owner(other)
        return bool(own and base and self.fits(own, base))
