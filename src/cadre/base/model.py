"""The frozen types that the stages hand to each other. Lines count from 1 and ranges include both ends."""

from array import array
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol

_OUTLINE_ROW_BYTES = 20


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
    COMPONENT = "component"
    """A whole Vue, Svelte or Astro file."""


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


Intent = Literal["implementation", "debug", "refactor", "tests", "config", "docs", "explore"]
ROLES_BY_INTENT: dict[Intent | None, tuple[Role, ...]] = {
    "implementation": (Role.SOURCE,),
    "debug": (Role.SOURCE,),
    "refactor": (Role.SOURCE,),
    "tests": (Role.TEST,),
    "config": (Role.CONFIG,),
    "docs": (Role.DOC, Role.ADR),
}
"""The roles of the files that rank first for each intent."""


class Skip(StrEnum):
    """Why a file's content is not in the index."""

    BINARY = "binary"
    TOO_LARGE = "too large"
    GENERATED = "generated"
    SECRET = "secret"
    SUBMODULE = "submodule"
    """A submodule that is not checked out. The files of a checked-out submodule are indexed like any others."""
    SYMLINK = "symlink"
    MISSING_BLOB = "missing blob"
    EXCLUDED = "excluded"
    UNREADABLE = "unreadable"
    UNCOMMITTED = "too many uncommitted files"
    PENDING = "pending"
    """The first capture deferred this file. Only a briefing ever sees an index with such files."""


class Definition(NamedTuple):
    name: str
    kind: Kind
    parent: str
    """The dotted names of the enclosing definitions (`Outer.Inner`, or a Go receiver); empty at the top level."""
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
    """The module as the source spells it: `..models`, `./util`, `crate::a::b`, `stdio.h`."""
    names: tuple[str, ...]
    """The imported names, as the module itself calls them."""
    line: int
    end: int
    bound: tuple[tuple[str, str], ...] = ()
    """(local name, name in the module) pairs. The second is empty where the module itself is bound."""


class PackedNames(NamedTuple):
    """Every name in a file's code, unresolved, as columns of int32. `syntax/name_table.py` reads it."""

    vocabulary: str = ""
    """The distinct names, one on each line."""
    name_ids: bytes = b""
    offsets: bytes = b""
    roles: bytes = b""
    """One byte for each token."""
    receivers: bytes = b""
    steps: bytes = b""
    declarations: bytes = b""
    line_starts: bytes = b""
    comments: bytes = b""
    strings: bytes = b""
    """`comments` and `strings` hold (start, end) pairs of character offsets."""


class Parsed(NamedTuple):
    language: str
    """The language's name, or empty for plain text."""
    definitions: tuple[Definition, ...] = ()
    """The definitions in file order. A container comes before its members."""
    imports: tuple[Import, ...] = ()
    comments: tuple[tuple[int, int], ...] = ()
    """Ranges of lines that hold only comment, docstring or styles."""
    names: PackedNames = PackedNames()


class Endpoint(NamedTuple):
    """One end of a link that is made by a string and not by a symbol, such as a route or a request for that route."""

    channel: str
    """The kind of link: http, route (by its name), rpc, procedure, event, template or key."""
    offers: bool
    """True for the end that serves the key, such as a route; False for the end that requests it."""
    key: str
    line: int
    method: str = ""
    handler: str = ""
    """`owner#member`, for a handler that is named by convention and not in the statement."""


class FileInfo(NamedTuple):
    path: str
    blob: str
    """Git's object id; for an uncommitted file, its SHA-256."""
    sha256: str = ""
    size: int = 0
    lines: int = 0
    terms: int = 0
    language: str = ""
    role: Role = Role.DATA
    encoding: str = ""
    masks: str = ""
    """The positions that are masked in the text, so that a read need not look for secrets again."""
    skip: str = ""
    """A `Skip` value, or empty for a captured file."""
    problem: str = ""
    """Why a captured file has passages but no definitions."""
    secrets: str = ""
    """The `start:end` offsets of the file's distinctive secrets. The values themselves are never stored."""


class Fingerprint(NamedTuple):
    """The hash and size of a file as it is on disk."""

    sha256: str
    """The hash is empty if the file was not read."""
    size: int
    skip: str = ""


class Document(NamedTuple):
    """A file as ranking reads it, packed so that numpy can take it without a loop."""

    vocabulary: str
    """The file's distinct terms, joined by spaces. The first term is the line break."""
    stream: bytes
    """uint32 positions in the vocabulary: a line for the path, a line for each definition's name, then the text."""
    outline: bytes
    """int32 rows, one for each definition: the index of its parent or -1, kind, start, end, exported."""
    passages: bytes
    """int32 rows that tile the file: start, end, definition or -1, characters, comment lines, import lines."""

    def spelled_out(self) -> tuple[str, str, str]:
        """Returns the terms of the path, of the definitions' names and of the text. The last keeps its line breaks."""
        text = " ".join(map(self.vocabulary.split(" ").__getitem__, array("I", self.stream)))
        path, *names, body = text.split("\n", len(self.outline) // _OUTLINE_ROW_BYTES + 1)
        return path, "".join(names), body


class Analysis(NamedTuple):
    info: FileInfo
    definitions: tuple[Definition, ...] = ()
    imports: tuple[Import, ...] = ()
    document: Document | None = None
    endpoints: tuple[Endpoint, ...] = ()
    names: PackedNames = PackedNames()


class Commit(NamedTuple):
    id: str
    time: int
    message: str
    paths: tuple[str, ...]


class Churn(NamedTuple):
    commits: int
    recent: float
    """The number of commits, weighted so that older ones count less."""
    age: int
    """How many commits ago the file last changed."""


class StaleFile(NamedTuple):
    path: str
    stored_sha: str
    current_sha: str | None
    """The hash on disk, or None for a deleted file."""


class Drift(NamedTuple):
    stale: tuple[StaleFile, ...]
    untracked: tuple[str, ...]
    captured: int

    @property
    def score(self) -> float:
        return 100 * len(self.stale) / self.captured if self.captured else 0.0

    @property
    def severity(self) -> str:
        return "LOW" if self.score < 10 else "MED" if self.score <= 30 else "HIGH"


class Progress(Protocol):
    def __call__(self, message: str, done: int, total: int, /) -> None: ...


class DecisionNote(NamedTuple):
    """A decision as a briefing shows it."""

    id: int
    title: str
    rationale: str
    state: str
    anchors: tuple[str, ...]
    """Where each anchor's code is now, as `path` or `path::symbol`."""
    how: str = ""
    """What has changed in the code that the decision's anchors depend on."""
