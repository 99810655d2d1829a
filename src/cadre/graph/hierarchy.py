"""Which types extend or implement which, and which members stand in for which."""

from functools import cache

from cadre.base.model import Kind, Role
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.modules import Modules
from cadre.graph.names import Names
from cadre.graph.symbols import Symbol

_MOST_DEFINERS = 40
_FEW_DEFINERS = 8
_SHORT_BODY = 12
_NO_BODY = ("abstract", "NotImplemented")


class Hierarchy:
    def __init__(self, modules: Modules, names: Names) -> None:
        self._modules, self._names, self._file = modules, names, modules.file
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
        names, is_short = self._file(path).table, definition.end - definition.start < _SHORT_BODY
        words = [
            *definition.signature.split(),
            *map(names.name, names.on_lines(definition.start, definition.end)),
        ]
        return owner.definition.kind is Kind.INTERFACE or (
            is_short and any(word.startswith(_NO_BODY) for word in words)
        )

    def fits(self, own: Symbol, base: Symbol) -> bool:
        """In Go, a type implements an interface by having its methods."""
        file = self._file(base.path)
        if (
            not (file.scoping.is_structural and file.scoping.is_typed)
            or base.definition.kind is not Kind.INTERFACE
        ):
            return base in self._names.ancestors(own)[1:]
        return own.definition.kind is not Kind.INTERFACE and self._has_members_of(own, base)

    def _has_members_of(self, own: Symbol, base: Symbol) -> bool:
        members = (
            each for each in self._file(base.path).definitions if each.parent == base.definition.qualified
        )
        return all(self._names.member(own, each.name) for each in members if each.kind is Kind.METHOD)

    def _namesakes(self, member: Symbol) -> list[tuple[Symbol, Symbol]]:
        name, language = member.definition.name, self._file(member.path).family
        paths = self._modules.definers(name, language)
        found = self._modules.symbols_named(name, paths[:_MOST_DEFINERS])
        return [(each, owner) for each in found if each != member and (owner := self.owner(each))]

    def overrides(self, member: Symbol) -> list[Symbol]:
        """Those outside the tests."""
        base = self.owner(member)
        found = [each for each, owner in self._namesakes(member) if base and self.fits(owner, base)]
        return [each for each in found if self._modules.role(each.path) is not Role.TEST]

    def likely_overrides(self, member: Symbol) -> list[Symbol]:
        """A name that very many types have, such as `save`, is followed only from a method without a body."""
        definers = len(self._modules.definers(member.definition.name))
        is_special = member.definition.name in self._file(
            member.path
        ).scoping.constructors or member.definition.name.startswith("__")
        return (
            self.overrides(member)
            if not is_special and (definers <= _FEW_DEFINERS or self.is_abstract(member))
            else []
        )

    def stands_in_for(self, member: Symbol, other: Symbol) -> bool:
        """Whether a call of `other` can run `member`."""
        own, base = self.owner(member), self.owner(other)
        if (
            base
            and base.definition.kind in (Kind.INTERFACE, Kind.TYPE)
            and self._file(base.path).scoping.is_structural
        ):
            # An object that is no instance of a class can be passed as any type that has such a member.
            return not own or self._has_members_of(own, base)
        return bool(own and base and self.fits(own, base))
