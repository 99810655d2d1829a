"""Which types extend or implement which, and which methods override which."""

from functools import cache

from cadre.base.model import Kind
from cadre.graph.code_file import OWNER_KINDS
from cadre.graph.modules import Modules
from cadre.graph.names import Names
from cadre.graph.symbols import Symbol

_MOST_DEFINERS = 40
_FEW_DEFINERS = 8
_SHORT_BODY = 12
_INTERFACES = (Kind.INTERFACE, Kind.TYPE)
_NO_BODY = ("abstract", "NotImplemented")


class Hierarchy:
    def __init__(self, modules: Modules, names: Names) -> None:
        self._modules, self._names, self._file = modules, names, modules.file
        self.owner = cache(self._owner)

    def _owner(self, member: Symbol) -> Symbol | None:
        """The type that a member belongs to. In Go the type can be in another file of the package."""
        path, definition = member
        owners = self._modules.parents(member)
        if not owners and definition.parent:
            owners = list(self._modules.unimported(self._file(path), definition.parent, ()).symbols)
        return next((owner for owner in owners if owner.definition.kind in OWNER_KINDS), None)

    def is_abstract(self, member: Symbol) -> bool:
        path, definition = member
        if definition.kind is not Kind.METHOD or not (owner := self.owner(member)):
            return False
        if owner.definition.kind is Kind.INTERFACE:
            return True
        names = self._file(path).table.names_on(definition.start, definition.end)
        is_short = definition.end - definition.start < _SHORT_BODY
        return is_short and any(word.startswith(_NO_BODY) for word in (*definition.signature.split(), *names))

    def _is_subtype(self, subtype: Symbol, base: Symbol) -> bool:
        """Whether a type extends or implements `base`. In Go, having an interface's methods implements it."""
        scoping = self._file(base.path).scoping
        if scoping.is_structural and scoping.is_typed and base.definition.kind is Kind.INTERFACE:
            return subtype.definition.kind is not Kind.INTERFACE and self._has_methods_of(subtype, base)
        return base in self._names.ancestors(subtype)[1:]

    def _has_methods_of(self, subtype: Symbol, base: Symbol) -> bool:
        members = self._file(base.path).children(base.definition)
        return all(self._names.member(subtype, child.name) for child in members if child.kind is Kind.METHOD)

    def overrides(self, member: Symbol) -> list[Symbol]:
        """The members of subtypes that override or implement a member, apart from those in tests."""
        return self._modules.outside_tests(self.overrides_with_fakes(member))

    def overrides_with_fakes(self, member: Symbol) -> list[Symbol]:
        if not (base := self.owner(member)):
            return []
        name = member.definition.name
        paths = self._modules.definers(name, self._file(member.path).family)[:_MOST_DEFINERS]
        return [
            other
            for other in self._modules.symbols_named(name, paths)
            if other != member and (owner := self.owner(other)) and self._is_subtype(owner, base)
        ]

    def likely_overrides(self, member: Symbol) -> list[Symbol]:
        """The overrides worth following. For a name that many types have, only an abstract method has any."""
        name = member.definition.name
        if name in self._file(member.path).scoping.constructors or name.startswith("__"):
            return []
        is_rare = len(self._modules.definers(name)) <= _FEW_DEFINERS
        return self.overrides(member) if is_rare or self.is_abstract(member) else []

    def stands_in_for(self, member: Symbol, other: Symbol) -> bool:
        """Whether a call of `other` can run `member`."""
        owner, base = self.owner(member), self.owner(other)
        if not base:
            return False
        if base.definition.kind in _INTERFACES and self._file(base.path).scoping.is_structural:
            # An object that is no instance of a class can be passed as any type that has such a member.
            return not owner or self._has_methods_of(owner, base)
        return owner is not None and self._is_subtype(owner, base)
