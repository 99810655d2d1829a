"""The frozen types that the stages hand to each other. Lines count from 1 and ranges include both ends."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What a definition defines."""

    FUNCTION = "function"
    METHOD = "method"
    CLASS = "class"
    INTERFACE = "interface"
    STRUCT = "struct"
    ENUM = "enum"
    TYPE = "type"
    IMPL = "impl"
    MODULE = "module"
    MACRO = "macro"
    VARIABLE = "variable"
    FIELD = "field"
    TEST = "test"
    HEADING = "heading"
    ADR = "adr"
    KEY = "key"
    BLOCK = "block"


class Role(StrEnum):
    """What a file is for."""

    SOURCE = "source"
    TEST = "test"
    DOC = "doc"
    ADR = "adr"
    CHANGELOG = "changelog"
    CONFIG = "config"
    EXAMPLE = "example"
    VENDORED = "vendored"
    DATA = "data"


class Skip(StrEnum):
    """Why a file's content is not in the index."""

    BINARY = "binary"
    TOO_LARGE = "too large"
    GENERATED = "generated"
    SECRET = "secret"
    SUBMODULE = "submodule"
    SYMLINK = "symlink"
    MISSING_BLOB = "missing blob"
    EXCLUDED = "excluded"


class Definition(NamedTuple):
    name: str
    kind: Kind
    parent: str
    """The dotted names around it (`Outer.Inner`, or a Go receiver); empty at the top level."""
    signature: str
    """The declaration without its body, on one line."""
    start: int
    """The first line, with decorators and the leading comment."""
    line: int
    """The line that holds the name."""
    end: int
    exported: bool
    decorators: tuple[str, ...] = ()
    comment: str = ""
    """The leading comment or docstring, without comment markers."""

    @property
    def qualified(self) -> str:
        return f"{self.parent}.{self.name}" if self.parent else self.name


class Import(NamedTuple):
    module: str
    """As written: `..models`, `./util`, `crate::a::b`, `stdio.h`."""
    names: tuple[str, ...]
    """What is taken from the module, by its name there."""
    line: int
    end: int


class Parsed(NamedTuple):
    language: str
    """Empty for plain text."""
    definitions: tuple[Definition, ...] = ()
    """In file order; a container comes before what it holds."""
    imports: tuple[Import, ...] = ()
    comments: tuple[tuple[int, int], ...] = ()
    """Ranges of lines that hold only comment or docstring."""


class Reference(NamedTuple):
    name: str
    line: int
    relation: str
    """`call`, or `extends` for a base class, interface or trait."""
