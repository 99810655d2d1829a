"""The objects that SQL creates, found by scanning: no one grammar reads the dialects that people write."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

from cadre.base.model import Definition, Kind, Parsed
from cadre.syntax.clipping import MAX_COMMENT, MAX_NAME, MAX_SIGNATURE, clip, one_line

_COMMENT = r"--.*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING = r"'(?:[^'\\]++|\\'(?![,;)\s])|\\\\?)*+'?"
# A body in dollar quotes follows `AS` or `DO`; elsewhere `$$` is MySQL's delimiter.
_DOLLAR_QUOTED = r"(?<=[Aa][Ss]|[Dd][Oo])\s++(\$\w*\$)(?s:.*?)(?:\2|\Z)"
_OPAQUE = re.compile(rf"({_COMMENT})|{_STRING}|{_DOLLAR_QUOTED}")
_TOKEN = re.compile(rf"({_COMMENT})|({_STRING}|\"[^\"\n]*\")|\w+|\S")
_NAME = r"""(?:\w+|"[^"\n]+"|`[^`\n]+`|\[[^][\n]+\])"""
_KINDS = {
    **dict.fromkeys(("table", "view"), Kind.STRUCT),
    **dict.fromkeys(("function", "procedure", "proc", "trigger", "aggregate"), Kind.FUNCTION),
    **dict.fromkeys(("type", "domain"), Kind.TYPE),
    **dict.fromkeys(("package", "schema"), Kind.MODULE),
    **dict.fromkeys(("index", "sequence", "policy", "rule"), Kind.BLOCK),
}
_HEAD = re.compile(
    rf"""(?:^|(?<=;))[ \t]*+
    (?P<statement>
        (?: create\s++(?:[^\s;(]++\s++){{0,6}}? | alter\s++(?=table) | (?=function|procedure) )
        (?P<type>{"|".join(_KINDS)})\s++
        (?:(?:body|concurrently|only|if|not|exists)\s++)*+ (?!on\s)
        (?:{_NAME}\.)*+ (?P<name>{_NAME})
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_END = re.compile(r";|^(?:go|/)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_BODY = re.compile(r"\b(?:as|is|begin)\b", re.IGNORECASE)
_COLUMN = re.compile(
    rf"\s*+(?!(?:constraint|primary|foreign|unique|check|key|index|fulltext|spatial|like|exclude)\b)({_NAME})",
    re.IGNORECASE,
)


def parse_sql(text: str) -> Parsed:
    return _Script(text).parsed()


def sql_words(text: str) -> list[str]:
    """The tokens of SQL without its comments, and with unquoted words in lower case."""
    return [token[2] or token[0].lower() for token in _TOKEN.finditer(text) if not token[1]]


class _Script:
    def __init__(self, text: str) -> None:
        self._text = text
        self._breaks = [match.start() for match in re.finditer("\n", text)]
        # The text with comments blanked, and with strings and quoted bodies made meaningless.
        self._code = _OPAQUE.sub(lambda match: re.sub(".", " " if match[1] else "?", match[0]), text)
        self._lines = text.split("\n")
        self._comments: dict[int, int] = {}  # The first line of each run of comment lines, by its last.
        for number, (line, code) in enumerate(zip(self._lines, self._code.split("\n"), strict=True), 1):
            if line.strip() and not code.strip():
                self._comments[number] = self._comments.pop(number - 1, number)

    def parsed(self) -> Parsed:
        heads = list(_HEAD.finditer(self._code))
        limits = [*(head.start() for head in heads[1:]), len(self._code)]
        definitions = tuple(chain.from_iterable(map(self._define, heads, limits)))
        return Parsed("sql", definitions, (), tuple((first, last) for last, first in self._comments.items()))

    def _define(self, head: re.Match[str], limit: int) -> Iterator[Definition]:
        code, start = self._code, head.start("statement")
        is_change = head["statement"][:5].lower() == "alter"
        kind = Kind.BLOCK if is_change else _KINDS[head["type"].lower()]
        end = self._end(head.end(), limit, kind)
        has_columns = kind is Kind.STRUCT and code[head.end() : end].lstrip().startswith("(")
        body = _BODY.search(code, head.end(), end) if kind in (Kind.STRUCT, Kind.FUNCTION) else None
        body_start = head.end() if has_columns else body.start() if body else end
        table = self._definition(kind, "", head.span("name"), start, body_start, end)
        yield table
        if has_columns:
            for first, last in _items(code, code.index("(", head.end()), end):
                if column := _COLUMN.match(code, first, last):
                    name = column.span(1)
                    yield self._definition(Kind.FIELD, table.name, name, name[0], last, last)

    def _end(self, offset: int, limit: int, kind: Kind) -> int:
        """Where a statement ends. A routine's unquoted body holds semicolons, so it runs to its last `END`."""
        if kind is Kind.FUNCTION:
            ends = [match.end() for match in re.finditer(r"(?i)\bend\b", self._code[offset:limit])]
            offset += ends[-1] if ends else 0
        terminator = _END.search(self._code, offset, limit)
        return terminator.start() if terminator else limit

    def _definition(
        self, kind: Kind, parent: str, name: tuple[int, int], start: int, body_start: int, end: int
    ) -> Definition:
        line = self._line(start)
        first = self._comments.get(line - 1, line)
        comment = "\n".join(text.strip("-/* \t") for text in self._lines[first - 1 : line - 1]).strip()
        declaration = self._text[start : min(body_start, start + 2000)]
        signature = _TOKEN.sub(lambda token: "" if token[1] else token[0], declaration)
        return Definition(
            clip(self._text[slice(*name)].strip('"`[]') or "?", MAX_NAME),
            kind,
            parent,
            one_line(signature, MAX_SIGNATURE),
            first,
            self._line(name[0]),
            self._line(start + len(self._code[start:end].rstrip()) - 1),
            True,
            comment=clip(comment, MAX_COMMENT),
        )

    def _line(self, offset: int) -> int:
        return bisect_right(self._breaks, offset - 1) + 1


def _items(code: str, opening: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans between the commas of the list that opens here."""
    depth, start = 0, opening + 1
    for mark in re.compile("[(),]").finditer(code, opening, end):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if depth == 0 or (depth == 1 and mark[0] == ","):
            yield start, mark.start()
            start = mark.end()
        if depth == 0:
            return
