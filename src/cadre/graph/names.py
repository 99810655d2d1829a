"""What a name means where it stands: by scope, imports, and the types of what it is reached through."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache

from cadre.base.model import Definition, Kind, Role
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS, TYPE_KINDS, CodeFile, spelling
from cadre.graph.modules import BUILT_IN, ELSEWHERE, OPEN, Meaning, Modules, either
from cadre.graph.symbols import Symbol
from cadre.syntax import name_table as table
from cadre.syntax.name_table import Declaration, Form, Operation
from cadre.syntax.scoping import is_distinctive

_VALUE_KINDS = (Kind.VARIABLE, Kind.FIELD)
_MOST_ANCESTORS = 40
_MOST_DEFINERS = 60
_MOST_ASSIGNMENTS = 6
_DEEPEST = 40


def _is_local_function(file: CodeFile, definition: Definition) -> bool:
    """A function that a variable of a block holds. It is in reach only where that variable is."""
    token = file.token_of(definition) if definition.parent and definition.kind is Kind.FUNCTION else None
    return token is not None and bool(file.table.roles[token] & table.DECLARES)


class Names:
    """A name has a *meaning*, the definition that it refers to. An expression has a *value*, which has members."""

    def __init__(self, modules: Modules, known: dict[Hashable, Meaning]) -> None:
        """`known` holds what has been worked out. Calls on the same files share it."""
        self._modules, self._file, self._known = modules, modules.file, known
        self._under_way: set[Hashable] = set()
        self.ancestors = cache(self._ancestors)
        self.member = cache(self._find_member)
        self._only_member = cache(self._find_only_member)

    def _once(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        """Code can define a thing by itself, so a question that is under way has no answer."""
        if key not in self._known:
            if key in self._under_way or len(self._under_way) > _DEEPEST:
                return OPEN
            self._under_way.add(key)
            self._known[key] = work()
            self._under_way.remove(key)
        return self._known[key]

    def meaning(self, file: CodeFile, token: int) -> Meaning:
        return self._once((file.path, token), lambda: self._meaning(file, token))

    def _meaning(self, file: CodeFile, token: int) -> Meaning:
        name, roles, line = file.table.name(token), file.table.roles[token], file.table.line(token)
        if roles & table.IMPORTED:
            return self._modules.imported_on(file, line, name)
        if roles & table.DEFINES and (own := [each for each in file.named(name) if each.line == line]):
            return Meaning(tuple(Symbol(file.path, each) for each in own))
        if roles & (table.MEMBER | table.LABEL):
            return self._as_member(file, token, self.value(file, file.table.receivers[token]))
        if not (local := self._declarations(file, token)):
            return self._bare(file, token)
        if local[0].form == Form.ALIAS:
            return self.aliased(file, local[0])
        if file.table.roles[local[0].token] & table.DEFINES:
            return self.meaning(file, local[0].token)
        # An inner function whose name is also assigned to, as in `view = decorate(view)`.
        scopes = [each.qualified for each in file.around(file.table.line(local[0].token))[:1]]
        inner = [each for each in file.named(name) if each.parent in scopes and each.kind is Kind.FUNCTION]
        is_reassigned = inner and not _is_local_function(file, inner[0])
        return Meaning((Symbol(file.path, inner[0]),), sure=False) if is_reassigned else ELSEWHERE

    def _declarations(self, file: CodeFile, token: int) -> list[Declaration]:
        """Those of a bare name, if it is a local. At the top of a file, a definition or an import goes before them."""
        roles, name = file.table.roles, file.table.name(token)
        if roles[token] & table.QUOTED or (roles[token] & table.CALLED and not file.scoping.calls_locals):
            return []
        rows = file.table.visible(token, file.scoping.hoists)
        if rows and rows[0].first < 0 and (file.named(name) or name in file.bindings):
            return []
        # A field of a class that stands inside a function is no local of that function.
        is_field = rows and any(
            each.kind is Kind.FIELD for each in file.named(name) if file.token_of(each) == rows[0].token
        )
        return [] if is_field else rows

    def aliased(self, file: CodeFile, alias: Declaration) -> Meaning:
        if alias.value < 0:
            return self.value(file, alias.value)
        return self.meaning(file, alias.value)

    def _as_member(self, file: CodeFile, token: int, holder: Meaning) -> Meaning:
        name = file.table.name(token)
        if holder.modules:
            return self._modules.exported(holder.modules, name) or OPEN
        owners = () if holder.many else holder.symbols
        if found := tuple(dict.fromkeys(member for owner in owners for member in self.member(owner, name))):
            return Meaning(found, is_open=holder.is_open, sure=holder.sure)
        if file.table.roles[token] & table.LABEL:
            return (
                ELSEWHERE if holder.symbols and holder.symbols[0].definition.kind in CALLABLE_KINDS else OPEN
            )
        # A context manager is declared as an iterator, but gives one item. So a telling name is not ruled out.
        is_of_collection = holder.many and not is_distinctive(name)
        if not holder.is_open and (
            is_of_collection or holder.is_built_in or self._attribute_declarations(owners, name)
        ):
            return ELSEWHERE
        if holder == ELSEWHERE:
            # A library's object may be a proxy for one of the project's, as `current_user` is.
            return OPEN if is_distinctive(name) and not file.scoping.is_typed else ELSEWHERE
        return self._guessed_member(file, token, holder)

    def _guessed_member(self, file: CodeFile, token: int, holder: Meaning) -> Meaning:
        """A member that its type lacks is a subclass's, a mixin's or a library's."""
        name, receiver = file.table.name(token), file.table.receivers[token]
        called = file.table.name(receiver) if receiver >= 0 else ""
        found = self._by_receiver_name(file, called, name) if not holder.symbols else ()
        if not (found := found or self._only_member(name, file.family)):
            return OPEN
        is_own_method = called in file.scoping.own_object and found[0].definition.kind in CALLABLE_KINDS
        return Meaning(
            found, is_open=True, sure=is_own_method or not (holder.symbols or file.scoping.is_typed)
        )

    def _bare(self, file: CodeFile, token: int) -> Meaning:
        name, around = file.table.name(token), file.around(file.table.line(token))
        # A method does not see the other members of its class by their bare names, but it does see inner types.
        scopes = [
            each.qualified
            for each in around
            if each.kind not in TYPE_KINDS or each is around[0] or name[:1].isupper()
        ]
        # In Python, the body of a class and the decorators in it do see the members above.
        outer = around[1:] if around and file.table.line(token) <= around[0].line else around
        sees_members = file.scoping.class_body_is_scope and bool(outer) and outer[0].kind in TYPE_KINDS
        for scope in (*scopes, *([outer[0].qualified] if sees_members else []), ""):
            visible = [
                Symbol(file.path, each)
                for each in file.named(name)
                if each.parent == scope and each.kind not in (Kind.IMPL, Kind.KEY)
                if each.kind not in (Kind.METHOD, Kind.FIELD)
                or not file.scoping.is_structural
                or (sees_members and each.line < file.table.line(token))
                if name not in file.bindings or each.kind not in (Kind.COMPONENT, Kind.VARIABLE)
                if not (each.kind is Kind.METHOD and each.parent.rpartition(".")[2] == name)
                if not _is_local_function(file, each)
            ]
            if visible:
                return Meaning(tuple(visible))
        for owner in self._own_types(file, token) if file.scoping.implicit_self else ():
            if (found := self.member(owner, name)) and owner.definition.name != name:
                return Meaning(found)
        if name in file.bindings:
            return self._modules.bound(file, name, file.table.line(token))
        return self._modules.unimported(file, name, around) or self._last_resort(file, token)

    def _last_resort(self, file: CodeFile, token: int) -> Meaning:
        """A template calls helpers and its component's methods, and a mixin calls those of its host."""
        name = file.table.name(token)
        if file.is_embedding and (own := [each for each in file.named(name) if each.kind in CALLABLE_KINDS]):
            return Meaning(tuple(Symbol(file.path, each) for each in own))
        is_plain = (
            file.scoping.is_template and name[:1].islower() and not file.table.roles[token] & table.QUOTED
        )
        if not is_plain or not (found := self._only_member(name, file.family)):
            return OPEN if self._modules.may_be_global(file) else ELSEWHERE
        (path, definition), *_ = found
        owners = [
            *(each.definition for each in self._own_types(file, token)),
            *self._file(path).owners(definition),
        ]
        # A template sees its component's methods, and any other class's only by coincidence.
        is_near = path.partition(".")[0] == file.path.partition(".")[0] or not definition.parent
        return Meaning(found, is_open=True, sure=is_near or any(each.kind is Kind.MODULE for each in owners))

    def _own_types(self, file: CodeFile, token: int) -> list[Symbol]:
        """The type around a token, and the types around that one."""
        around = file.around(file.table.line(token))
        owners = (
            each
            for each in around
            if each.kind in OWNER_KINDS or (each.kind is Kind.VARIABLE and not each.parent)
        )
        return [Symbol(file.path, each) for each in owners]

    def value(self, file: CodeFile, expression: int) -> Meaning:
        """The types, objects or modules whose members can follow an expression."""
        if expression == table.UNKNOWN:
            return OPEN
        work = self._value_of_name if expression >= 0 else self._value_of_step
        return self._once((file.path, expression, "value"), lambda: work(file, expression))

    def _value_of_step(self, file: CodeFile, expression: int) -> Meaning:
        operation, inner, other = file.table.step(expression)
        if operation == Operation.LITERAL:
            return BUILT_IN
        if operation == Operation.LOADED:
            return self._modules.loaded_on(file, inner)
        first = self.value(file, inner)
        if operation == Operation.EITHER:
            return either([first, self.value(file, other)])
        if operation == Operation.MANY:
            return first._replace(many=True) if first.symbols and not first.many else OPEN
        if first.many or operation == Operation.ITEM:
            return first._replace(many=False) if first.many else OPEN
        # `Box[Cart]` is the project's own `Box` if it has one. In Python it can also be an item of a value.
        name = file.table.name(inner) if inner >= 0 else ""
        if inner >= 0 and (meant := self.meaning(file, inner)).symbols:
            return first if meant.symbols[0].definition.kind in TYPE_KINDS else OPEN
        if name in file.scoping.collections and (items := self.value(file, other)).symbols and not items.many:
            return items._replace(many=True)
        return self.value(file, other) if name in file.scoping.wrappers else OPEN

    def _value_of_name(self, file: CodeFile, token: int) -> Meaning:
        name, scoping = file.table.name(token), file.scoping
        if file.table.roles[token] & table.MEMBER:
            return self._value_of_member(file, token)
        own, local = self._own_types(file, token)[:1], self._declarations(file, token)
        if own and name in scoping.own_object:
            return Meaning(tuple(own))
        if own and name in scoping.own_base and not local:
            return Meaning(self._bases(own[0]))
        if scoping.attribute_mark and name.startswith(scoping.attribute_mark):
            return self._attribute(own, name)
        if local and not file.table.roles[local[0].token] & table.DEFINES:
            return self._declared(file, local)
        meant = self.meaning(file, token)
        if meant.symbols:
            return self._given_by(meant)
        if name in scoping.builtin_types and name not in file.bindings:
            return BUILT_IN
        is_library = meant == ELSEWHERE and name in file.bindings and name not in scoping.vague_types
        return meant if meant.modules else self._from_library(file, token) if is_library else OPEN

    def _value_of_member(self, file: CodeFile, token: int) -> Meaning:
        name, meant = file.table.name(token), self.meaning(file, token)
        holder = self.value(file, file.table.receivers[token])
        if meant.modules or (meant.symbols and meant.sure):
            return meant if meant.modules else self._given_by(meant)
        if holder.symbols and name in file.scoping.transparent:
            return holder
        if holder == ELSEWHERE and name not in file.scoping.vague_types:
            return self._from_library(file, token)
        return self._attribute(() if holder.many else holder.symbols, name)

    def _from_library(self, file: CodeFile, token: int) -> Meaning:
        """A library's function may hand back one of the project's objects."""
        return OPEN if file.table.roles[token] & table.CALLED else ELSEWHERE

    def _declared(self, file: CodeFile, rows: Sequence[Declaration]) -> Meaning:
        """A written type decides. Otherwise the first row does, but another assignment may have run instead."""
        for row in rows[:_MOST_ASSIGNMENTS]:
            if (typed := self.value(file, row.annotation)) != OPEN:
                return typed
        nearest, *others = (self.value(file, row.value) for row in rows[:_MOST_ASSIGNMENTS])
        if all(other in (nearest, BUILT_IN) for other in others) and len(rows) <= _MOST_ASSIGNMENTS:
            return nearest
        likely = next((value for value in (nearest, *others) if value != BUILT_IN), OPEN)
        return likely._replace(is_open=True) if likely.symbols else OPEN

    def _given_by(self, meant: Meaning) -> Meaning:
        """What definitions stand for as a receiver: a type itself, a function's result, a variable's value."""
        symbol = meant.symbols[0]
        found = self._once(symbol, lambda: self._value_of_definition(symbol))
        is_doubtful = meant.is_open or not meant.sure
        return (
            found._replace(is_open=True, sure=found.sure and meant.sure)
            if is_doubtful and found.symbols
            else found
        )

    def _value_of_definition(self, symbol: Symbol) -> Meaning:
        file, definition = self._file(symbol.path), symbol.definition
        if definition.kind not in (*CALLABLE_KINDS, *_VALUE_KINDS, Kind.TYPE):
            return Meaning((symbol,))
        token = file.token_of(definition)
        rows = [row for row in file.table.declarations(spelling(definition)) if row.token == token]
        found = self._declared(file, rows) if rows else OPEN
        if found == OPEN and definition.kind in CALLABLE_KINDS:
            results = file.table.returned(definition.start, definition.line)[-_MOST_ASSIGNMENTS:]
            found = either([self.value(file, result) for result in results])
        elif definition.kind is Kind.FIELD and (
            found == OPEN or all(row.annotation == table.UNKNOWN for row in rows)
        ):
            # Without a type, a field may be given anything: by the constructor, a subclass or a descriptor.
            set_later = self._attribute(
                [Symbol(file.path, each) for each in file.owners(definition)], definition.name
            )
            found = either([found, set_later, OPEN])
        if definition.kind is Kind.TYPE or any(
            each.parent == definition.qualified for each in file.definitions
        ):
            return found if found.many else Meaning((symbol, *found.symbols), is_open=found.is_open)
        return found

    def _attribute_declarations(
        self, owners: Iterable[Symbol], name: str
    ) -> list[tuple[CodeFile, Declaration]]:
        """Those of an attribute that is no definition: it is set on `self`, or is a parameter of the constructor."""
        return [
            (self._file(path), row)
            for first in owners
            for path, owner in self.ancestors(first)
            for row in self._file(path).table.declarations(name)
            if row.form == Form.ATTRIBUTE
            and owner.start <= self._file(path).table.line(row.token) <= owner.end
        ]

    def _attribute(self, owners: Iterable[Symbol], name: str) -> Meaning:
        rows = self._attribute_declarations(owners, name)[:_MOST_ASSIGNMENTS]
        found = either([self._declared(file, [row]) for file, row in rows])
        return found if found.symbols or any(row.annotation != table.UNKNOWN for _, row in rows) else OPEN

    def base_tokens(self, symbol: Symbol) -> Iterator[int]:
        """Where its base types are named."""
        file, definition = self._file(symbol.path), symbol.definition
        span = file.table.on_lines(definition.line, definition.end)
        for token in file.table.tokens_with(table.BASE, span):
            line = file.table.line(token)
            inner = next((each for each in file.around(line) if each.kind in OWNER_KINDS), definition)
            if inner == definition or line == definition.line:
                yield token

    def _bases(self, symbol: Symbol) -> tuple[Symbol, ...]:
        meanings = (self.meaning(self._file(symbol.path), token) for token in self.base_tokens(symbol))
        return tuple(
            base for meant in meanings for base in meant.symbols if base.definition.kind in OWNER_KINDS
        )

    def _ancestors(self, symbol: Symbol) -> tuple[Symbol, ...]:
        """The type itself with its other parts, then its bases, depth first. A shared base follows all its subtypes."""
        found: dict[Symbol, None] = {}
        waiting = [(symbol, 0)]
        for _ in range(3 * _MOST_ANCESTORS):
            if not waiting:
                break
            current, depth = waiting.pop()
            parts = [] if current in found else self._modules.parts_of(current)
            found.pop(current, None)
            found[current] = None
            if current.definition.kind in OWNER_KINDS and depth < _MOST_ANCESTORS:
                following = [*(part for part in parts if part not in found), *self._bases(current)]
                waiting += [(other, depth + 1) for other in reversed(following) if other != symbol]
        return tuple(found)

    def _find_member(self, owner: Symbol, name: str) -> tuple[Symbol, ...]:
        ancestors = self.ancestors(owner) if self._modules.definers(name) else ()
        return next(filter(None, (self._modules.members(each, name) for each in ancestors)), ())

    def members_named(self, name: str, language: str, most_files: int = _MOST_DEFINERS) -> list[Symbol]:
        """Those that an unknown receiver may have. Nothing, if too many files define the name."""
        paths = self._modules.definers(name, language)
        return [
            each
            for each in self._modules.symbols_named(name, paths if len(paths) <= most_files else ())
            if self._modules.is_member(each)
            or (self._file(each.path).family != language and not each.definition.parent)
        ]

    def _find_only_member(self, name: str, language: str) -> tuple[Symbol, ...]:
        """A name that is defined once is certain, unless libraries use it too."""
        found = self.members_named(name, language, most_files=3) if is_distinctive(name) else []
        found = [each for each in found if self._modules.role(each.path) is not Role.TEST] or found
        return tuple(found) if len({(each.path, each.definition.qualified) for each in found}) == 1 else ()

    def _by_receiver_name(self, file: CodeFile, receiver: str, name: str) -> tuple[Symbol, ...]:
        is_likely = file.scoping.guesses_by_receiver and self._modules.definers(name)
        words = re.findall(r"[A-Za-z][a-z\d]*", receiver) if is_likely else []
        for skipped in range(min(len(words), 2)):
            wanted = "".join(word.capitalize() for word in words[skipped:])
            for type_name in (wanted, wanted.removesuffix("s")):
                types = self._modules.types_named(type_name, file.family)
                if len(types) == 1 and (found := self.member(types[0], name)):
                    return found
        return ()
