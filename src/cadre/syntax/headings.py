"""The sections of Markdown and reStructuredText, found line by line."""

import re
from collections.abc import Iterator
from string import punctuation
from typing import NamedTuple

from cadre.base.model import Definition, Kind
from cadre.syntax.blocks import fenced_lines
from cadre.syntax.clipping import MAX_NAME, clip
from cadre.syntax.front_matter import is_decision_file

_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_SETEXT = re.compile(r" {0,3}(?:=+|--+)[ \t]*$")
_NOT_A_PARAGRAPH = re.compile(r" {4}|\s*(?:[-*+] |\d+[.)] |[>|<#]|---|```|~~~|$)")
_ANCHOR = re.compile(r"\{ ?#[\w-]+ ?\}$")
_ADR_FOLDER = re.compile(r"(?:^|/)(?:adrs?|decisions|(?:architecture[-_])?decision[-_]?(?:record|log)s?)/")
_ADR_NAME = re.compile(r"adr[-_ ]?\d")
_NOT_A_RECORD = re.compile(r"^(?:readme|_?index|toc)\.|template")
_ADR_SHAPES = (
    {"status", "context", "decision"},
    {"context", "decision", "consequences"},
    {"context and problem statement", "decision outcome"},
)


class _Heading(NamedTuple):
    title: str
    level: int
    start: int
    line: int


def headings(path: str, language: str, text: str) -> tuple[Definition, ...]:
    """The headings, each spanning its section. The title of an architecture decision record has its own kind."""
    lines = text.removesuffix("\n").split("\n")
    sections = list(_markdown(lines) if language == "markdown" else _restructured(lines))
    ends = [len(lines)] * len(sections)
    parents = []
    around: list[int] = []
    for index, heading in enumerate(sections):
        while around and sections[around[-1]].level >= heading.level:
            ends[around.pop()] = heading.start - 1
        parents.append(".".join(sections[outer].title for outer in around))
        around.append(index)
    is_record = _is_decision_record(path.lower(), sections) or is_decision_file(text)
    definitions: list[Definition] = []
    for (title, level, start, line), parent, end in zip(sections, parents, ends, strict=True):
        while end > line and not lines[end - 1].strip():
            end -= 1
        kind = Kind.ADR if is_record and not definitions else Kind.HEADING
        definitions.append(Definition(title, kind, parent, f"{'#' * level} {title}", start, line, end, True))
    return tuple(definitions)


def _is_decision_record(path: str, sections: list[_Heading]) -> bool:
    name = path.rpartition("/")[2]
    if _NOT_A_RECORD.search(name):
        return False
    titles = {heading.title.lower().strip("*: ") for heading in sections}
    return bool(_ADR_FOLDER.search(path) or _ADR_NAME.match(name)) or any(map(titles.issuperset, _ADR_SHAPES))


def _markdown(lines: list[str]) -> Iterator[_Heading]:
    previous = ""
    for number, line in _outside_blocks(lines):
        if atx := _ATX.match(line):
            title = atx[2].rstrip()
            if (bare := title.rstrip("#")).endswith(" "):
                title = bare
            if title := _ANCHOR.sub("", title).strip():
                yield _Heading(clip(title, MAX_NAME), len(atx[1]), number, number)
        elif _SETEXT.match(line) and not _NOT_A_PARAGRAPH.match(previous):
            yield _Heading(clip(previous.strip(), MAX_NAME), 1 if "=" in line else 2, number - 1, number - 1)
            line = ""
        previous = line


def _outside_blocks(lines: list[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines, with front matter, fenced code and HTML comments blanked."""
    front_matter = 0
    if lines[0] in ("---", "+++") and lines[0] in lines[1:]:
        front_matter = lines.index(lines[0], 1) + 1
    fenced, in_comment = fenced_lines(lines), False
    for number, line in enumerate(lines[front_matter:], front_matter + 1):
        if number not in fenced and (in_comment or line.startswith("<!--")):
            in_comment = "-->" not in line
            line = ""
        yield number, "" if number in fenced else line


def _restructured(lines: list[str]) -> Iterator[_Heading]:
    """The headings of reStructuredText. Styles get levels as they first appear. Indented code never matches."""
    styles: dict[tuple[str, bool], int] = {}
    taken = 0
    for index, line in enumerate(lines):
        if not line or line[0] not in punctuation or index <= taken or not _is_rule(line):
            continue
        title, rule = lines[index - 1].strip(), line.rstrip()
        above = lines[index - 2].rstrip() if index - 2 >= taken else ""
        overlined = above == rule
        if not title or _is_rule(title) or len(rule) < min(len(title), 4):
            continue
        if not overlined and (lines[index - 1][0].isspace() or (above[:1].strip() and above[:3] != ".. ")):
            continue
        level = styles.setdefault((rule[0], overlined), len(styles) + 1)
        yield _Heading(clip(title, MAX_NAME), level, index - overlined, index)
        taken = index + 1


def _is_rule(line: str) -> bool:
    return line[0] in punctuation and not line.rstrip().strip(line[0]) and line.rstrip() not in ("::", "..")
