"""What a name refers to at its place in a file, going by scopes, imports and the type of its receiver."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache

from cadre.base.model import Definition, Kind
from cadre.graph.code_file import CALLABLE_KINDS, OWNER_KINDS, TYPE_KINDS, CodeFile, base_tokens, spelling
from cadre.graph.modules import BUILT_IN, ELSEWHERE, OPEN, Meaning, Modules, either, meaning_of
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
    """Whether a function is held by a local variable, and so is visible only where that variable is."""
    token = file.token_of(definition) if definition.parent and definition.kind is Kind.FUNCTION else None
    return token is not None and bool(file.table.roles[token] & table.DECLARES)


def _is_annotated(declaration: Declaration) -> bool:
    return declaration.annotation != table.UNKNOWN


class Names:
    """A name has a *meaning*, the definition that it refers to. An expression has a *value*, which has members."""

    def __init__(self, modules: Modules, known: dict[Hashable, Meaning]) -> None:
        """`known` caches the meanings and values. Calls that see the same files share it."""
        self._modules, self._file, self._known = modules, modules.file, known
        self._in_progress: set[Hashable] = set()
        self.ancestors = cache(self._ancestors)
        self.member = cache(self._find_member)
        self._only_member = cache(self._find_only_member)

    def _once(self, key: Hashable, work: Callable[[], Meaning]) -> Meaning:
        """Caches the result of `work`. Code can define a thing by itself, so a cycle gives `OPEN`."""
        if key not in self._known:
            if key in self._in_progress or len(self._in_progress) > _DEEPEST:
                return OPEN
            self._in_progress.add(key)
            self._known[key] = work()
            self._in_progress.remove(key)
        return self._known[key]

    def meaning(self, file: CodeFile, token: int) -> Meaning:
        return self._once((file.path, token), lambda: self._meaning(file, token))

    def _meaning(self, file: CodeFile, token: int) -> Meaning:
        name, roles, line = file.table.name(token), file.table.roles[token], file.table.line(token)
        if roles & table.IMPORTED:
            return self._modules.imported_on(file, line, name)
        if roles & table.DEFINES and (defined := [named for named in file.named(name) if named.line == line]):
            return meaning_of(file, defined)
        if roles & (table.MEMBER | table.LABEL):
            return self._as_member(file, token, self.value(file, file.table.receivers[token]))
        if not (local := self._declarations(file, token)):
            return self._bare_meaning(file, token)
        if local[0].form == Form.ALIAS:
            return self.aliased(file, local[0])
        if file.table.roles[local[0].token] & table.DEFINES:
            return self.meaning(file, local[0].token)
        # An inner function whose name is also assigned to, as in `view = decorate(view)`.
        scopes = [outer.qualified for outer in file.around(file.table.line(local[0].token))[:1]]
        inner = [
            other for other in file.named(name) if other.parent in scopes and other.kind is Kind.FUNCTION
        ]
        is_reassigned = inner and not _is_local_function(file, inner[0])
        return Meaning((Symbol(file.path, inner[0]),), sure=False) if is_reassigned else ELSEWHERE

    def _declarations(self, file: CodeFile, token: int) -> list[Declaration]:
        """The declarations that make a bare name a local. At file level, a definition or an import overrides them."""
        roles, name = file.table.roles, file.table.name(token)
        if roles[token] & table.QUOTED or (roles[token] & table.CALLED and not file.scoping.calls_locals):
            return []
        rows = file.table.visible(token, file.scoping.hoists)
        if not rows or (rows[0].first < 0 and (file.named(name) or name in file.bindings)):
            return []
        # A field of a class that stands inside a function is no local of that function. Nor is a method of Go
        # a local of its own body.
        kinds = (Kind.FIELD, Kind.METHOD) if file.scoping.members_elsewhere else (Kind.FIELD,)
        members = (member for member in file.named(name) if member.kind in kinds)
        return [] if rows[0].token in map(file.token_of, members) else rows

    def aliased(self, file: CodeFile, alias: Declaration) -> Meaning:
        return self.value(file, alias.value) if alias.value < 0 else self.meaning(file, alias.value)

    def _as_member(self, file: CodeFile, token: int, holder: Meaning) -> Meaning:
        """What a name means as a member of `holder`, the value of its receiver."""
        name = file.table.name(token)
        if holder.modules:
            return self._modules.exported(holder.modules, name) or OPEN
        owners = () if holder.many else holder.symbols
        if members := tuple(dict.fromkeys(member for owner in owners for member in self.member(owner, name))):
            return Meaning(members, is_open=holder.is_open, sure=holder.sure)
        if file.table.roles[token] & table.LABEL:
            is_parameter = holder.symbols and holder.symbols[0].definition.kind in CALLABLE_KINDS
            return ELSEWHERE if is_parameter else OPEN
        # A context manager is declared as an iterator, but gives one item. So a distinctive name is not ruled out.
        is_built_in = holder.is_built_in or (holder.many and not is_distinctive(name))
        if not holder.is_open and (is_built_in or self._attribute_rows(owners, name)):
            return ELSEWHERE
        if holder == ELSEWHERE:
            # A library's object may be a proxy for one of the project's, as `current_user` is.
            return OPEN if is_distinctive(name) and not file.scoping.is_typed else ELSEWHERE
        return self._guessed_member(file, token, holder)

    def _guessed_member(self, file: CodeFile, token: int, holder: Meaning) -> Meaning:
        """Guesses at a member that the receiver's type lacks. It may be a subclass's, a mixin's or a library's."""
        name, receiver = file.table.name(token), file.table.receivers[token]
        receiver_name = file.table.name(receiver) if receiver >= 0 else ""
        members = () if holder.symbols else self._by_receiver_name(file, receiver_name, name)
        if not (members := members or self._only_member(name, file.family)):
            return OPEN
        is_on_self = receiver_name in file.scoping.own_object and members[0].definition.kind in CALLABLE_KINDS
        is_untyped = not (holder.symbols or file.scoping.is_typed)
        return Meaning(members, is_open=True, sure=is_on_self or is_untyped)

    def _bare_meaning(self, file: CodeFile, token: int) -> Meaning:
        """What a name means that has no receiver and is no local."""
        name, line = file.table.name(token), file.table.line(token)
        around = file.around(line)
        # A method does not see the other members of its class by their bare names, but it does see inner types.
        scopes = [
            outer.qualified
            for outer in around
            if outer.kind not in TYPE_KINDS or outer is around[0] or name[:1].isupper()
        ]
        # In Python, the body of a class and the decorators in it do see the members above.
        bodies = around[1:] if around and line <= around[0].line else around
        sees_members = file.scoping.class_body_is_scope and bool(bodies) and bodies[0].kind in TYPE_KINDS
        for scope in (*scopes, *([bodies[0].qualified] if sees_members else []), ""):
            visible = [
                definition
                for definition in file.named(name)
                if definition.parent == scope and definition.kind not in (Kind.IMPL, Kind.KEY)
                if definition.kind not in (Kind.METHOD, Kind.FIELD)
                or not file.scoping.is_structural
                or (sees_members and definition.line < line)
                # An import wins over a variable of its name, and a class wins over its constructor.
                if name not in file.bindings or definition.kind not in (Kind.COMPONENT, Kind.VARIABLE)
                if not (definition.kind is Kind.METHOD and definition.parent.rpartition(".")[2] == name)
                if not _is_local_function(file, definition)
            ]
            if visible:
                return meaning_of(file, visible)
        for owner in self._enclosing_types(file, token) if file.scoping.implicit_self else ():
            if (members := self.member(owner, name)) and owner.definition.name != name:
                return Meaning(members)
        if name in file.bindings:
            return self._modules.bound(file, name, line)
        return self._modules.unimported(file, name, around) or self._fallback_meaning(file, token)

    def _fallback_meaning(self, file: CodeFile, token: int) -> Meaning:
        """Guesses at a name that no scope has: a template's helper or method, or a method of a mixin's host."""
        name, is_quoted = file.table.name(token), file.table.roles[token] & table.QUOTED
        in_scripts = file.named(name) if file.is_embedding else ()
        if functions := [definition for definition in in_scripts if definition.kind in CALLABLE_KINDS]:
            return meaning_of(file, functions)
        may_be_helper = file.scoping.is_template and name[:1].islower() and not is_quoted
        if not may_be_helper or not (members := self._only_member(name, file.family)):
            return OPEN if self._modules.may_be_global(file) else ELSEWHERE
        path, definition = members[0]
        owners = self._enclosing_types(file, token) + self._modules.parents(members[0])
        is_mixed_in = any(owner.definition.kind is Kind.MODULE for owner in owners)
        # A template sees its component's methods, and any other class's only by coincidence.
        is_near = path.partition(".")[0] == file.path.partition(".")[0] or not definition.parent
        return Meaning(members, is_open=True, sure=is_near or is_mixed_in)

    def _enclosing_types(self, file: CodeFile, token: int) -> list[Symbol]:
        """The types and top-level objects around a token, the innermost first."""
        return [
            Symbol(file.path, outer)
            for outer in file.around(file.table.line(token))
            if outer.kind in OWNER_KINDS or (outer.kind is Kind.VARIABLE and not outer.parent)
        ]

    def value(self, file: CodeFile, expression: int) -> Meaning:
        """The types, objects or modules whose members can follow an expression."""
        if expression == table.UNKNOWN:
            return OPEN
        work = self._value_of_name if expression >= 0 else self._value_of_step
        return self._once((file.path, expression, "value"), lambda: work(file, expression))

    def _value_of_step(self, file: CodeFile, expression: int) -> Meaning:
        """The value of an expression that is no plain name, such as an item of a list or a generic type."""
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
        if inner >= 0 and (meaning := self.meaning(file, inner)).symbols:
            return first if meaning.symbols[0].definition.kind in TYPE_KINDS else OPEN
        if name in file.scoping.collections and (items := self.value(file, other)).symbols and not items.many:
            return items._replace(many=True)
        return self.value(file, other) if name in file.scoping.wrappers else OPEN

    def _value_of_name(self, file: CodeFile, token: int) -> Meaning:
        name, scoping = file.table.name(token), file.scoping
        if file.table.roles[token] & table.MEMBER:
            return self._value_of_member(file, token)
        enclosing = self._enclosing_types(file, token)[:1]
        if enclosing and name in scoping.own_object:
            return Meaning(tuple(enclosing))
        local = self._declarations(file, token)
        if enclosing and name in scoping.own_base and not local:
            return Meaning(self._bases(enclosing[0]))
        if scoping.attribute_mark and name.startswith(scoping.attribute_mark):
            return self._attribute_value(enclosing, name)
        if local and not file.table.roles[local[0].token] & table.DEFINES:
            return self._declared_value(file, local)
        meaning = self.meaning(file, token)
        if meaning.symbols:
            return self._value_of_symbols(meaning)
        if name in scoping.builtin_types and name not in file.bindings:
            return BUILT_IN
        if meaning == ELSEWHERE and name in file.bindings and name not in scoping.vague_types:
            return self._from_library(file, token)
        return meaning if meaning.modules else OPEN

    def _value_of_member(self, file: CodeFile, token: int) -> Meaning:
        name, meaning = file.table.name(token), self.meaning(file, token)
        holder = self.value(file, file.table.receivers[token])
        if meaning.modules or (meaning.symbols and meaning.sure):
            return meaning if meaning.modules else self._value_of_symbols(meaning)
        if holder.symbols and name in file.scoping.transparent:
            return holder
        if holder == ELSEWHERE and name not in file.scoping.vague_types:
            return self._from_library(file, token)
        return self._attribute_value(() if holder.many else holder.symbols, name)

    def _from_library(self, file: CodeFile, token: int) -> Meaning:
        """The value of a library's name. It is open if called, as the call may return one of the project's objects."""
        return OPEN if file.table.roles[token] & table.CALLED else ELSEWHERE

    def _declared_value(self, file: CodeFile, rows: Sequence[Declaration]) -> Meaning:
        """A variable's value: its annotated type, or else the first row's value, though another may have run."""
        for row in rows[:_MOST_ASSIGNMENTS]:
            if (typed := self.value(file, row.annotation)) != OPEN:
                return typed
        nearest, *others = (self.value(file, row.value) for row in rows[:_MOST_ASSIGNMENTS])
        if all(other in (nearest, BUILT_IN) for other in others) and len(rows) <= _MOST_ASSIGNMENTS:
            return nearest
        likely = next((value for value in (nearest, *others) if value != BUILT_IN), OPEN)
        return likely._replace(is_open=True) if likely.symbols else OPEN

    def _value_of_symbols(self, meaning: Meaning) -> Meaning:
        """What a definition stands for as a receiver: a type itself, a function's result, a variable's value."""
        symbol = meaning.symbols[0]
        value = self._once(symbol, lambda: self._value_of_definition(symbol))
        if value.symbols and (meaning.is_open or not meaning.sure):
            return value._replace(is_open=True, sure=value.sure and meaning.sure)
        return value

    def _value_of_definition(self, symbol: Symbol) -> Meaning:
        file, definition = self._file(symbol.path), symbol.definition
        if definition.kind not in (*CALLABLE_KINDS, *_VALUE_KINDS, Kind.TYPE):
            return Meaning((symbol,))
        token = file.token_of(definition)
        rows = [row for row in file.table.declarations(spelling(definition)) if row.token == token]
        value = self._declared_value(file, rows) if rows else OPEN
        if value == OPEN and definition.kind in CALLABLE_KINDS:
            results = file.table.returned(definition.start, definition.line)[-_MOST_ASSIGNMENTS:]
            value = either([self.value(file, result) for result in results])
        elif definition.kind is Kind.FIELD and (value == OPEN or not any(map(_is_annotated, rows))):
            # Without a type, a field may be given anything: by the constructor, a subclass or a descriptor.
            set_later = self._attribute_value(self._modules.parents(symbol), definition.name)
            value = either([value, set_later, OPEN])
        if definition.kind is Kind.TYPE or any(file.children(definition)):
            return value if value.many else Meaning((symbol, *value.symbols), is_open=value.is_open)
        return value

    def _attribute_rows(self, owners: Iterable[Symbol], name: str) -> list[tuple[CodeFile, Declaration]]:
        """Where these types get an attribute that is no definition: on `self`, or as a constructor's parameter."""
        return [
            (self._file(path), row)
            for owner in owners
            for path, ancestor in self.ancestors(owner)
            for row in self._file(path).table.declarations(name)
            if row.form == Form.ATTRIBUTE
            and ancestor.start <= self._file(path).table.line(row.token) <= ancestor.end
        ]

    def _attribute_value(self, owners: Iterable[Symbol], name: str) -> Meaning:
        rows = self._attribute_rows(owners, name)[:_MOST_ASSIGNMENTS]
        value = either([self._declared_value(file, [row]) for file, row in rows])
        return value if value.symbols or any(_is_annotated(row) for _, row in rows) else OPEN

    def base_tokens(self, symbol: Symbol) -> Iterator[int]:
        """The tokens that name a type's base types."""
        file = self._file(symbol.path)
        return base_tokens(file.table, file.nesting, symbol.definition)

    def _bases(self, symbol: Symbol) -> tuple[Symbol, ...]:
        meanings = (self.meaning(self._file(symbol.path), token) for token in self.base_tokens(symbol))
        bases = (base for meaning in meanings for base in meaning.symbols)
        return tuple(base for base in bases if base.definition.kind in OWNER_KINDS)

    def _ancestors(self, symbol: Symbol) -> tuple[Symbol, ...]:
        """The type itself with its other parts, then its bases, depth first. A shared base follows all its subtypes."""
        ordered: dict[Symbol, None] = {}
        waiting = [(symbol, 0)]
        for _ in range(3 * _MOST_ANCESTORS):
            if not waiting:
                break
            current, depth = waiting.pop()
            parts = [] if current in ordered else self._modules.parts_of(current)
            ordered.pop(current, None)
            ordered[current] = None
            if current.definition.kind in OWNER_KINDS and depth < _MOST_ANCESTORS:
                following = [*(part for part in parts if part not in ordered), *self._bases(current)]
                waiting += [(other, depth + 1) for other in reversed(following) if other != symbol]
        return tuple(ordered)

    def _find_member(self, owner: Symbol, name: str) -> tuple[Symbol, ...]:
        ancestors = self.ancestors(owner) if self._modules.definers(name) else ()
        return next(filter(None, (self._modules.members(ancestor, name) for ancestor in ancestors)), ())

    def members_named(self, name: str, language: str, most_files: int = _MOST_DEFINERS) -> list[Symbol]:
        """The members of this name that an unknown receiver may have. Empty if too many files define the name."""
        paths = self._modules.definers(name, language)
        return [
            symbol
            for symbol in self._modules.symbols_named(name, paths if len(paths) <= most_files else ())
            if self._modules.is_member(symbol)
            or (self._file(symbol.path).family != language and not symbol.definition.parent)
        ]

    def _find_only_member(self, name: str, language: str) -> tuple[Symbol, ...]:
        """The project's only member of this name. Empty if there are several, or if libraries use the name too."""
        members = self.members_named(name, language, most_files=3) if is_distinctive(name) else []
        members = self._modules.outside_tests(members) or members
        is_unique = len({(path, definition.qualified) for path, definition in members}) == 1
        return tuple(members) if is_unique else ()

    def _by_receiver_name(self, file: CodeFile, receiver: str, name: str) -> tuple[Symbol, ...]:
        """The member of the type that the receiver is named after, as `@account` is after `Account`."""
        is_likely = file.scoping.guesses_by_receiver and self._modules.definers(name)
        words = re.findall(r"[A-Za-z][a-z\d]*", receiver) if is_likely else []
        for skipped in range(min(len(words), 2)):
            wanted = "".join(word.capitalize() for word in words[skipped:])
            for type_name in (wanted, wanted.removesuffix("s")):
                types = self._modules.types_named(type_name, file.family)
                if len(types) == 1 and (members := self.member(types[0], name)):
                    return members
        return ()
