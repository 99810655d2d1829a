"""What the checks are given: a diff, and the repository before and after it."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cadre.base.model import Role
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.decisions.relevance import decisions_on
from cadre.drift.docs import intent
from cadre.features.review import records
from cadre.features.review.earlier import earlier_graph
from cadre.features.review.finding import Finding, Location
from cadre.graph.diffs.change import Diff, FileChange
from cadre.graph.edges import Graph
from cadre.syntax.languages import is_code, is_prose
from cadre.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cadre.decisions.states import Checked

Result = TypeVar("Result")

_LONGEST_LINE = 1_000
_MOST_TERMS = 4
_STARTS_A_COMMENT = re.compile(r"\s*(#|//|/?\*|<!--|--\s|;)")


class Context(Enum):
    """What kind of text a mention stands in."""

    CODE = "code"
    STRING = "string"
    COMMENT = "comment"
    DOC = "doc"
    DATA = "data"


class Mention(NamedTuple):
    location: Location
    context: Context
    match: re.Match[str]
    """In the text of its line."""


class Change:
    def __init__(self, workspace: Workspace, diff: Diff) -> None:
        self.workspace, self.diff, self.view, self.graph = workspace, diff, workspace.view, workspace.graph
        self.files = [file for file in diff.files if file.role is not Role.VENDORED]
        self.by_path = {file.path: file for file in diff.files}
        self.unfinished: list[str] = []
        """A sentence for each piece of work that a check could not do."""
        self.lines = cache(lambda path: self.graph.modules.text(path).split("\n"))
        self.code_lines = cache(lambda path: self.graph.modules.code(path).split("\n"))
        self.uncommented_lines = cache(self._uncommented_lines)
        self.added_lines = cache(lambda path: set(self.by_path[path].added if path in self.by_path else ()))
        self.is_kept_current = cache(
            lambda path: records.is_kept_current(self.view.files[path], self.graph.modules.text)
        )
        self._results: dict[object, Any] = {}
        self._term_holders = cache(self.view.holders)
        self._lines_about_the_past = cache(lambda path: intent.exempt_lines(self.graph.modules.text(path)))
        self._forbidden_names = cache(lambda path: intent.forbidden_names(self.graph.modules.text(path)))

    @cached_property
    def earlier(self) -> Graph:
        return earlier_graph(self.graph, self.diff)

    @cached_property
    def decisions(self) -> list["Checked"]:
        return decisions_on(self.workspace, sorted(self.diff.paths))

    def once(self, work: Callable[["Change"], Result]) -> Result:
        """For work that a check and the report both need."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    def line(self, location: Location) -> str:
        return "".join(self.lines(location.path)[location.line - 1 : location.line])

    def key_of(self, finding: Finding) -> str:
        """Stays the same while a finding is unchanged, also if its lines move."""
        message = re.sub(r":\d+\b", "", finding.message)
        places = sorted({(place.path, self.line(place).strip()) for place in finding.places})
        return hashlib.sha256(ascii((message, places)).encode()).hexdigest()[:20]

    def role(self, path: str) -> Role:
        return self.view.files[path].role

    def is_added(self, location: Location) -> bool:
        return location.line in self.added_lines(location.path)

    def _uncommented_lines(self, path: str) -> list[str]:
        table = self.graph.file(path).table
        return table.without_text(self.graph.modules.text(path), strings_too=False).split("\n")

    def holders(self, text: str) -> set[str]:
        """The indexed files that may hold a text: all that do, and few others."""
        wanted = sorted(set(terms(text)), key=lambda term: (not term.endswith(WHOLE_MARK), -len(term), term))
        if not wanted:
            return set()
        return set.intersection(*map(self._term_holders, wanted[:_MOST_TERMS]))

    def files_with(self, text: str) -> list[str]:
        """The files that may hold a text, and that are expected to keep up with the code."""
        return sorted(filter(self.is_kept_current, self.holders(text)))

    def context(self, location: Location, column: int) -> Context:
        path, row = location.path, location.line - 1
        info = self.view.files[path]
        if not is_code(info.language):
            if is_prose(info.language) or info.role is Role.DOC:
                return Context.DOC
            return Context.COMMENT if _STARTS_A_COMMENT.match(self.lines(path)[row]) else Context.DATA
        if not self.uncommented_lines(path)[row][column : column + 1].strip():
            return Context.COMMENT
        return Context.CODE if self.code_lines(path)[row][column : column + 1].strip() else Context.STRING

    def is_code_naming(self, location: Location, name: str) -> bool:
        return any(True for _ in self.graph.file(location.path).tokens_at(location.line, name))

    def occurrences(self, pattern: re.Pattern[str], paths: Iterable[str]) -> Iterator[Mention]:
        for path in paths:
            is_promising = pattern.search(self.graph.modules.text(path))
            for number, line in enumerate(self.lines(path) if is_promising else (), 1):
                for match in pattern.finditer(line) if len(line) <= _LONGEST_LINE else ():
                    location = Location(path, number)
                    yield Mention(location, self.context(location, match.start()), match)

    def is_deliberate(self, mention: Mention) -> bool:
        """Whether text names something that is gone on purpose: it is new, tells of the past, or forbids it."""
        path, line = mention.location
        if mention.context is Context.CODE:
            return False
        if self.is_added(mention.location):
            return True
        if mention.context is Context.DOC:
            is_forbidden = mention.match[0] in self._forbidden_names(path).get(line, "")
            is_past = line in self._lines_about_the_past(path) or records.is_account_of_work(
                mention.match.string
            )
            return is_forbidden or is_past
        nearby = " ".join(self.lines(path)[max(line - 2, 0) : line + 1])
        return mention.context is Context.COMMENT and intent.tells_of_the_past(nearby)

    def in_order(self, locations: Iterable[Location]) -> list[Location]:
        """Each once. Source comes first, then settings, tests and docs."""
        order = {Role.SOURCE: 0, Role.CONFIG: 1, Role.TEST: 2}
        return sorted(set(locations), key=lambda place: (order.get(self.role(place.path), 3), place))


def line_before(file: FileChange, line: int) -> range:
    """The lines of the old version that a line of the new one was: itself, or those that its hunk replaced."""
    shift = 0
    for hunk in file.hunks:
        if line in hunk.added:
            return hunk.removed
        # A hunk that adds nothing is numbered by the line above it.
        if hunk.added.start < line:
            shift += len(hunk.removed) - len(hunk.added)
    return range(line + shift, line + shift + 1)


def is_compound(name: str) -> bool:
    """Whether a name has several words, as `gift_note` has, so that it cannot pass for a word of prose."""
    return (
        len(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name))) > 1
    )
