"""The input of every check: a diff, and the repository before and after that diff."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache, cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cadre.base.model import Kind, Role
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.terms import WHOLE_MARK, terms
from cadre.decisions.relevance import decisions_on
from cadre.drift.docs import intent
from cadre.drift.docs.declarations import examples_names
from cadre.features.review.earlier_view import earlier_graph
from cadre.features.review.finding import Finding, Location
from cadre.features.review.historical_files import is_account_of_work, is_kept_current
from cadre.graph.diffs.change import Diff
from cadre.graph.edges import Graph
from cadre.graph.renames import WORD
from cadre.syntax.languages import is_code, is_prose
from cadre.syntax.roles import is_a_module_of_tests
from cadre.workspace.workspace import Workspace

if TYPE_CHECKING:
    from cadre.decisions.states import Checked

Result = TypeVar("Result")

_LONGEST_LINE = 1_000
_MOST_TERMS = 4
_LONGEST_REMARK = 5
_KEPT_FOR_OLD_USERS = lazy_pattern(
    r"(?i)\b(aliases|an alias|alias (for|of)|legacy|deprecated|backwards?.compat\w*)\b"
)
_NAMES_A_PREDECESSOR = lazy_pattern(
    r"(?i)\b(replac(es|ing|ement for)|supersedes|successor (of|to)|(?-i:Extracted) from"
    r"|(the )?(old|former|original|previous)) (the |both )?\W?[\w./]*$"
)
# Nobody keeps such code up to date. A doc comment's example, after `///` or `*`, is kept up to date.
_COMMENTED_OUT_CODE = lazy_pattern(
    r"\s*((//|#)[ \t]+(.*[;{]|(await |return |(const|let|var) )?[\w.]+(, \w+)* :?= .*[)\]])|\w[\w.]*,|\w.*(\);|\{))\s*"
    r"|\s*(//|#)( +[\w.]+ = [\w.]+\(| {5,}[\w.]+[(=].*[(,)])"
    r"|\s*(import .*;|// {8,}\S+|// #\[.*|(\{\{-- *)?<[\w-]+ \w+=.*)"
)
_EXPECTS_AN_ERROR = lazy_pattern(r"\braises\(|assertRaises|toThrow|raise_error|toBeUndefined")
_ASSERTS_AN_ABSENCE = lazy_pattern(
    r"""\bassert ["'].*["'] not in |assertNotIn\(|\.not\.toContain\(|\bNotContains\("""
)
_STARTS_A_COMMENT = lazy_pattern(r"\s*(#|//|/?\*|<!--|--\s|;)")


class Context(Enum):
    """The kind of text that surrounds a mention."""

    CODE = "code"
    STRING = "string"
    COMMENT = "comment"
    DOC = "doc"
    DATA = "data"


class Mention(NamedTuple):
    location: Location
    context: Context
    match: re.Match[str]
    """The match within its line, so `match.string` is the whole line."""


class Change:
    def __init__(self, workspace: Workspace, diff: Diff) -> None:
        self.workspace, self.diff, self.view, self.graph = workspace, diff, workspace.view, workspace.graph
        self.files = [file for file in diff.files if file.role is not Role.VENDORED]
        self.by_path = {file.path: file for file in diff.files}
        self.unfinished: list[str] = []
        """A sentence for each piece of work that a check could not do."""
        modules = self.graph.modules
        self.text, self.lines, self.code_lines = modules.text, modules.lines, modules.code_lines
        self.uncommented_lines = modules.uncommented_lines
        self.added_lines = cache(lambda path: set(self.by_path[path].added if path in self.by_path else ()))
        self.is_kept_current = cache(lambda path: is_kept_current(self.view.files[path], self.text))
        self.names_of_examples = cache(lambda path: examples_names(self.text(path)))
        self._results: dict[object, Any] = {}
        self._term_holders = cache(self.view.holders)
        self._lines_about_the_past = cache(lambda path: intent.exempt_lines(self.text(path)))
        self._forbidden_names = cache(lambda path: intent.forbidden_names(self.text(path)))

    @cached_property
    def earlier(self) -> Graph:
        return earlier_graph(self.graph, self.diff)

    @cached_property
    def decisions(self) -> list["Checked"]:
        return decisions_on(self.workspace, sorted(self.diff.paths))

    def once(self, work: Callable[["Change"], Result]) -> Result:
        """Returns `work(self)`, computed on the first call only, for results that a check and the report both need."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    def line(self, location: Location) -> str:
        return "".join(self.lines(location.path)[location.line - 1 : location.line])

    def key_of(self, finding: Finding) -> str:
        """A key that identifies a finding across reviews, even if its lines move."""
        message = re.sub(r":\d+\b", "", finding.message)
        places = sorted({(place.path, self.line(place).strip()) for place in finding.places})
        return hashlib.sha256(ascii((message, places)).encode()).hexdigest()[:20]

    def role(self, path: str) -> Role:
        return self.view.files[path].role

    def can_reach(self, user: str, definer: str) -> bool:
        """Whether code in one file can use what another defines. Only tests use the code of tests."""
        role = self.by_path[definer].role if definer in self.by_path else self.role(definer)
        return role is not Role.TEST or self.role(user) is not Role.SOURCE

    def is_in_a_test(self, location: Location) -> bool:
        """Whether a line is in a test or a module of tests, which some languages keep within their source files."""
        around = self.graph.file(location.path).around(location.line)
        return any(
            outer.kind is Kind.TEST or (outer.kind is Kind.MODULE and is_a_module_of_tests(outer.name))
            for outer in around
        )

    def old_path(self, path: str) -> str:
        return self.by_path[path].old.path if path in self.by_path else path

    def is_added(self, location: Location) -> bool:
        return location.line in self.added_lines(location.path)

    def holders(self, text: str) -> set[str]:
        """The indexed files that may contain a text: every file that does, and a few that do not."""
        rarest = sorted(set(terms(text)), key=lambda term: (not term.endswith(WHOLE_MARK), -len(term), term))
        return set.intersection(*map(self._term_holders, rarest[:_MOST_TERMS])) if rarest else set()

    def files_with(self, text: str) -> list[str]:
        """The files that may contain a text, without historical files such as changelogs."""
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

    def is_named_in_code(self, location: Location, name: str) -> bool:
        return any(True for _ in self.graph.file(location.path).tokens_at(location.line, name))

    def token_of(self, mention: Mention) -> int | None:
        """The mention's token in its file's table of names. None if the parser saw no name there."""
        file = self.graph.file(mention.location.path)
        tokens = file.tokens_at(mention.location.line, mention.match[0])
        start = mention.match.start()
        start -= mention.match.string.endswith("&:", 0, start)  # Ruby's `&:name` calls a method.
        return next((token for token in tokens if file.table.column(token) == start), None)

    def importers(self, *paths: str) -> set[str]:
        return {importer for importer, _ in self.view.edges_to(paths)}

    def occurrences(
        self, pattern: re.Pattern[str], paths: Iterable[str], in_long_lines_too: bool = False
    ) -> Iterator[Mention]:
        for path in paths:
            if not pattern.search(self.text(path)):
                continue
            for number, line in enumerate(self.lines(path), 1):
                for match in (
                    pattern.finditer(line) if in_long_lines_too or len(line) <= _LONGEST_LINE else ()
                ):
                    location = Location(path, number)
                    yield Mention(location, self.context(location, match.start()), match)

    def expects_an_error(self, location: Location) -> bool:
        """Whether a line is part of a new test which checks that something is gone."""
        with_line_above = " ".join(self.lines(location.path)[max(location.line - 2, 0) : location.line])
        return self.is_added(location) and bool(_EXPECTS_AN_ERROR.search(with_line_above))

    def is_deliberate(self, mention: Mention) -> bool:
        """Whether a mention of something removed is on purpose: it is new, tells of the past, or forbids the name."""
        path, line = mention.location
        if mention.context is Context.CODE:
            return self.expects_an_error(mention.location)
        other_words = mention.match.string.replace(mention.match[0], "")
        if self.is_added(mention.location) or _KEPT_FOR_OLD_USERS.search(other_words):
            return True
        if mention.context is Context.STRING:
            return bool(_ASSERTS_AN_ABSENCE.search(mention.match.string))
        if mention.context is Context.DOC:
            is_forbidden = mention.match[0] in self._forbidden_names(path).get(line, "")
            is_past = line in self._lines_about_the_past(path) or is_account_of_work(mention.match.string)
            return is_forbidden or is_past
        above = list(
            takewhile(WORD.search, self.lines(path)[max(line - _LONGEST_REMARK, 0) : line - 1][::-1])
        )
        remark = " ".join([*reversed(above), *self.lines(path)[line - 1 : line + 1]])
        return mention.context is Context.COMMENT and bool(
            intent.tells_of_the_past(remark)
            or _KEPT_FOR_OLD_USERS.search(" ".join(filter(_STARTS_A_COMMENT.match, above)))
            or _NAMES_A_PREDECESSOR.search(mention.match.string[: mention.match.start()])
            or is_commented_out_code(mention.match.string)
        )

    def in_order(self, locations: Iterable[Location]) -> list[Location]:
        """Sorts locations and drops repeats. Source comes first, then settings, tests and docs."""
        order = {Role.SOURCE: 0, Role.CONFIG: 1, Role.TEST: 2}
        return sorted(set(locations), key=lambda place: (order.get(self.role(place.path), 3), place))


def is_commented_out_code(line: str) -> bool:
    return bool(_COMMENTED_OUT_CODE.fullmatch(line))


def is_compound(name: str) -> bool:
    """Whether a name has several words, as `gift_note` has, so that it cannot pass for a word of prose."""
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", name)
    return len(re.findall(r"[^\W\d_]+", snake_case)) > 1
