"""How each family of languages finds what a name means. The values are in `scoping.toml`."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

Words = frozenset[str]


class Scoping(NamedTuple):
    own_object: Words
    """The names by which a method means its own object or type."""
    own_base: Words
    constructors: Words
    wrappers: Words
    """Generic types that stand for their argument, such as `Optional`."""
    collections: Words
    builtin_types: Words
    predefined: Words
    """Names that need no import, and that projects often define for themselves too."""
    vague_types: Words
    """Library types that can hold any of the project's objects."""
    transparent: Words
    """Members that give the object itself or the one inside it, such as `new` and `value`."""
    package_files: Sequence[str] = ()
    """The file that stands for a folder. Its submodules are the other files there."""
    attribute_mark: str = ""
    """A bare name that starts with this is an attribute of the method's own object, as `@cart` is in Ruby."""
    hoists: bool = False
    """A declaration holds in its whole scope, also before it."""
    calls_locals: bool = False
    """A name that is called can be a local variable."""
    calls_without_brackets: bool = False
    implicit_self: bool = False
    """A bare name can mean a member of the type around it."""
    imports_every_name: bool = False
    has_globals: bool = False
    """Despite `imports_every_name`, scripts share one scope, and frameworks import some names by themselves."""
    bare_modules: bool = False
    """A module can be named without being imported."""
    folder_is_package: bool = False
    lexical_namespaces: bool = False
    """A constant is looked up in the namespaces around its use, whatever file defines it."""
    modules_are_mixed_in: bool = False
    reopens_types: bool = False
    """One type can have several blocks, in several files."""
    members_elsewhere: bool = False
    """A member can be defined outside its type's file."""
    class_body_is_scope: bool = False
    """The body of a class sees the members above by their bare names, though its methods do not."""
    is_structural: bool = False
    """A type implements an interface by having its members."""
    is_typed: bool = False
    """Types are declared, so a name that is defined once is no evidence of a receiver's type."""
    guesses_by_receiver: bool = False
    """Variables are named after their class, as `@account` and `$pageRepo` are."""
    is_template: bool = False
    """A bare name is a helper or a variable of whatever renders the file."""
    sees: Sequence[str] = ()
    """The other families whose definitions this one can use."""


@cache
def _table() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("scoping.toml").read_text(encoding="utf-8"))


@cache
def scoping_of(family: str) -> Scoping:
    values = _table()["default"] | _table().get(family, {})
    for name, value in values.items():
        if Scoping.__annotations__[name] == Words:
            values[name] = frozenset(value.split())
    return Scoping(**values)


def can_see(user: str, definer: str) -> bool:
    """Whether code of one family can use a definition of another."""
    return user == definer or definer in scoping_of(user).sees


@cache
def _library_names() -> Words:
    return frozenset(Path(__file__).with_name("library_names.txt").read_text(encoding="utf-8").split())


def is_distinctive(name: str) -> bool:
    """Whether a member's name is unlike those that languages and common libraries use."""
    return not name.startswith("__") and _library_names().isdisjoint((name, name[:1].lower() + name[1:]))
