"""Code inside other text: components, templates and notebooks. What is no code is blanked, so positions stay true."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.languages import Language
from cadre.syntax.name_table import blank, blank_matches

Extent = tuple[int, int]

_SCRIPT = lazy_pattern(r"""<script\b((?:[^>"']|"[^"]*"|'[^']*'){0,2000})>(.*?)(?:</script>|\Z)""", re.DOTALL)
_DATA_SCRIPT = lazy_pattern(r"""\btype=["'](?!module|text/(?:java|type)script)""")
_FRONT_MATTER = lazy_pattern(r"\A\s*---\n(.*?)\n---", re.DOTALL)
_STYLE = lazy_pattern(r"<style\b.*?(?:</style>|\Z)", re.DOTALL)
_MARKUP_COMMENT = lazy_pattern(
    r"<!--.*?(?:-->|\Z)|\{\{--.*?(?:--\}\}|\Z)|\{#(?![a-z]).*?(?:#\}|\Z)|<%#.*?(?:%>|\Z)", re.DOTALL
)
_COMPONENT_TAG = lazy_pattern(r"<([A-Z][\w.]*|[a-z][a-z\d]*(?:-[a-z\d]+)+)(?=[\s/>])")
_CELL = lazy_pattern(r'"cell_type": "(\w+)"|"source": \[\n((?:[ \t]*".*\n)*)')


def _blank_except(text: str, pieces: Iterable[tuple[int, str]]) -> str:
    """Blanks the text, and puts the pieces at their offsets. A piece that overlaps the one before is dropped."""
    parts, done = list[str](), 0
    for start, piece in sorted(pieces):
        if start >= done:
            parts += blank(text[done:start]), piece
            done = start + len(piece)
    return "".join(parts) + blank(text[done:])


def _scripts(language: Language, text: str) -> Iterator[Extent]:
    if language.name == "astro" and (front := _FRONT_MATTER.match(text)):
        yield front.span(1)
    yield from (script.span(2) for script in _SCRIPT.finditer(text) if not _DATA_SCRIPT.search(script[1]))


def _notebook(text: str) -> str:
    """A notebook's code, on the lines that it has in the file. Jupyter writes each line of a cell on its own."""
    parts, done, is_code = [], 0, False
    for match in _CELL.finditer(text):
        if match[1]:
            is_code = match[1] == "code"
        elif is_code:
            parts.append("\n" * text.count("\n", done, match.start(2)))
            for line in match[2].split("\n")[:-1]:
                code = ""
                with suppress(ValueError):
                    code = json.loads(line.rstrip(",")).replace("\n", "")
                parts.append("\n" if code.lstrip().startswith(("%", "!")) else f"{code}\n")
            done = match.end(2)
    return "".join(parts)


def script_of(language: Language, text: str) -> str:
    """The scripts of a component, template or notebook, which a grammar can read."""
    if language.name == "notebook":
        return _notebook(text)
    return _blank_except(text, ((start, text[start:end]) for start, end in _scripts(language, text)))


def style_lines(text: str) -> list[Extent]:
    spans = (style.span() for style in _STYLE.finditer(text))
    return [(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 1) for start, end in spans]


def markup_comments(text: str) -> bytes:
    """The start and end offsets of the markup's comments, packed."""
    return array("i", [at for comment in _MARKUP_COMMENT.finditer(text) for at in comment.span()]).tobytes()


def _statement(text: str, start: int, end: int) -> tuple[int, str]:
    """An expression, with semicolons or brackets in place of its delimiters, so that a grammar reads it alone."""
    code = text[start:end]
    if code.lstrip().startswith("{") and "\n" not in text[start - 2 : start] + text[end : end + 1]:
        return start - 2, f";({code})"
    return (start, code) if text[start - 1 : start] in ("\n", "") else (start - 1, f";{code}")


def _component_name(tag: re.Match[str]) -> tuple[int, str]:
    """The offset of a tag, and a statement that names its component: `;CartRow` for `<cart-row`."""
    name = "".join(part[:1].upper() + part[1:] for part in tag[1].split("-"))
    return tag.start(), f";{name}"


def code_in(language: Language, text: str) -> str:
    """A template's expressions and the names of its child components, with its scripts if they share a language."""
    markup = blank_matches(_SCRIPT, text) if language.is_component else text
    markup = blank_matches(_STYLE, blank_matches(_MARKUP_COMMENT, markup))
    expressions = re.finditer(language.expressions, markup, re.DOTALL)
    pieces = [_statement(text, *match.span(match.lastindex or 0)) for match in expressions]
    pieces += [_statement(text, *span) for span in _scripts(language, text) if not language.inline]
    if language.is_component:
        pieces += map(_component_name, _COMPONENT_TAG.finditer(markup))
    return _blank_except(text, pieces)
