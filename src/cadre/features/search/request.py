"""What a caller is searching for, and where."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from cadre.base.errors import CadreError, UsageError
from cadre.base.model import ROLES_BY_INTENT, Definition, FileInfo, Intent, Kind, Role
from cadre.base.text import paths
from cadre.base.text.quoting import one_line
from cadre.workspace.workspace import Workspace

Mode = Literal["needle", "balanced", "semantic", "regex", "symbol", "glob", "tree"]

_DEFAULT_FILES = 5
_TOKENS_PER_FILE = 4
"""The fewest tokens that a listed file costs. With it, the budget limits how many files are opened."""
_KIND_NAMES = sorted({*map(str, Kind), *map(str, Role)})
_DEFINITION_KINDS = frozenset(Kind) - {Kind.ADR}
_KIND_ALIASES = {"adr-section": "adr", "classes": "class", "const": "variable", "constant": "variable"}
_COMPOUND_NAME = re.compile(r"(?=.*?(?:[a-z\d][A-Z]|[^\W_][_.]+[^\W_]))[\w$.]{1,200}")


@dataclass(frozen=True)
class Search:
    query: str
    intent: Intent | None = None
    within: str = ""
    """The folder or file to search in; empty for the whole repository."""
    max_files: int | None = None
    kinds: frozenset[str] = frozenset()
    """Roles of files and kinds of definitions. If any are given, a result must have one of them."""
    depth: int | None = None
    """How many levels below `within` are searched."""
    is_one_of_many: bool = False

    def limit(self, budget: int) -> int:
        return min(self.max_files or _DEFAULT_FILES, budget // _TOKENS_PER_FILE)

    @property
    def quoted(self) -> str:
        return f'"{one_line(self.query, 60)}"'

    @property
    def scope(self) -> str:
        """The words that say how the search was narrowed."""
        place = f" in {paths.shown(self.within)}" if self.within else ""
        place += f" to depth {self.depth}" if self.depth else ""
        return place + (f" (kinds: {', '.join(sorted(self.kinds))})" if self.kinds else "")

    def covers(self, path: str) -> bool:
        if self.within and not path.startswith(f"{self.within}/"):
            return path == self.within
        return not self.depth or path.count("/", len(self.within) + 1) < self.depth

    def files_in_scope(self, files: Iterable[FileInfo]) -> list[FileInfo]:
        is_narrowed = self.within or self.depth
        return [info for info in files if self.covers(info.path)] if is_narrowed else list(files)

    def accepts_whole_file(self, info: FileInfo) -> bool:
        return not self.kinds or info.role in self.kinds

    def accepts(self, info: FileInfo, definition: Definition | None) -> bool:
        """Whether `kinds` allows a line of this file that lies in this definition."""
        kind = definition.kind if definition else None
        is_wanted_method = kind is Kind.METHOD and Kind.FUNCTION in self.kinds
        return self.accepts_whole_file(info) or kind in self.kinds or is_wanted_method

    def may_accept(self, info: FileInfo) -> bool:
        """Whether any part of the file can be a result."""
        # `adr` counts only as a role here, since no other file holds a definition of that kind.
        definition_kinds = self.kinds & _DEFINITION_KINDS
        return self.covers(info.path) and (self.accepts_whole_file(info) or bool(definition_kinds))

    @property
    def roles(self) -> tuple[Role, ...]:
        """The roles of the files that the intent puts first."""
        return ROLES_BY_INTENT.get(self.intent, ())

    def fits_intent(self, info: FileInfo) -> bool:
        return info.role in self.roles


def kinds_in(given: Sequence[str]) -> frozenset[str]:
    kinds = set()
    for name in filter(None, (part.strip().lower() for entry in given for part in entry.split(","))):
        kind = _KIND_ALIASES.get(name) or (name if name in _KIND_NAMES else name.removesuffix("s"))
        if kind not in _KIND_NAMES:
            raise UsageError(f"There is no kind {one_line(name, 40)!r}. Use {', '.join(_KIND_NAMES)}.")
        kinds.add(kind)
    return frozenset(kinds)


def resolve_scope(workspace: Workspace, cwd: str) -> str:
    """The repository path that `cwd` names. Raises, with near matches, if git sees no file there."""
    within = workspace.resolve(cwd) if cwd else ""
    covers = Search("", within=within).covers
    # The index is tried first, because the view's files have to wait for `git status`.
    if not within or any(map(covers, workspace.index.files)) or any(map(covers, workspace.view.files)):
        return within
    if (workspace.repo.root / paths.to_os(within)).exists():
        raise CadreError(
            f"{paths.shown(within)} is empty, or ignored by git. Only files that git sees are searched."
        )
    folders = {path.rpartition("/")[0] for path in workspace.view.files}
    name = within.rpartition("/")[2]
    namesakes = sorted(folder for folder in folders if folder.rpartition("/")[2] == name)
    near = ", ".join(map(paths.shown, namesakes[:3] or get_close_matches(within, folders, n=3)))
    raise CadreError(f"{paths.shown(within)} does not exist." + (f" Near matches: {near}." if near else ""))


def names_listed_in(query: str) -> list[str]:
    """Splits a list of identifiers such as `getUser, save_user`. Empty for a phrase such as `get user`."""
    words = re.split(r"\s*[,|]\s*|\s+", query.strip())
    return words if len(words) > 1 and all(_COMPOUND_NAME.fullmatch(word) for word in words) else []
