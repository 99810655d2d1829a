"""Code inside other text: components, templates and notebooks. What is no code is blanked, so positions stay true."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cadre.syntax.languages import Language

Extent = tuple[int, int]

_NOT_A_BREAK = re.compile(r"[^\n]")
_SCRIPT = re.compile(r"""<script\b((?:[^>"']|"[^"]*"|'[^']*'){0,2000})>(.*?)(?:</script>|\Z)""", re.DOTALL)
_DATA_SCRIPT = re.compile(r"""\btype=["'](?!module|text/(?:java|type)script)""")
_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---", re.DOTALL)
_STYLE = re.compile(r"<style\b.*?(?:</style>|\Z)", re.DOTALL)
_REMARK = re.compile(
    r"<!--.*?(?:-->|\Z)|\{\{--.*?(?:--\}\}|\Z)|\{#(?![a-z]).*?(?:#\}|\Z)|<%#.*?(?:%>|\Z)", re.DOTALL
)
_COMPONENT_TAG = re.compile(r"</?([A-Z][\w.]*|[a-z][a-z\d]*(?:-[a-z\d]+)+)(?=[\s/>])")
_CELL = re.compile(r'"cell_type": "(\w+)"|"source": \[\n((?:[ \t]*".*\n)*)')


def blank(text: str) -> str:
    return _NOT_A_BREAK.sub(" ", text) if "\n" in text else " " * len(text)


def _only(text: str, extents: Iterable[Extent], separator: str = " ") -> str:
    parts, done = list[str](), 0
    for start, end in sorted(extents):
        if start >= done:
            gap = blank(text[done:start])
            parts += separator + gap[1:] if gap[:1] == " " and done else gap, text[start:end]
            done = end
    return "".join(parts) + blank(text[done:])


def _scripts(language: Language, text: str) -> Iterator[Extent]:
    if language.name == "astro" and (front := _FRONT_MATTER.match(text)):
        yield front.span(1)
    yield from (script.span(2) for script in _SCRIPT.finditer(text) if not _DATA_SCRIPT.search(script[1]))


def _notebook(text: str) -> str:
    """Jupyter writes each line of a cell on a line of its own."""
    parts, done, is_code = [], 0, False
    for found in _CELL.finditer(text):
        if found[1]:
            is_code = found[1] == "code"
        elif is_code:
            parts.append("\n" * text.count("\n", done, found.start(2)))
            for line in found[2].split("\n")[:-1]:
                code = ""
                with suppress(ValueError):
                    code = json.loads(line.rstrip(",")).replace("\n", "")
                parts.append("\n" if code.lstrip().startswith(("%", "!")) else f"{code}\n")
            done = found.end(2)
    return "".join(parts)


def script_of(language: Language, text: str) -> str:
    """The part that a grammar can read."""
    return _notebook(text) if language.name == "notebook" else _only(text, _scripts(language, text))


def style_lines(text: str) -> list[Extent]:
    return [
        (text.count("\n", 0, each.start()) + 1, text.count("\n", 0, each.end()) + 1)
        for each in _STYLE.finditer(text)
    ]


def _camel_case(tag: re.Match[str]) -> str:
    """`<cart-row` uses `CartRow`."""
    name = "".join(part[:1].upper() + part[1:] for part in tag[1].split("-"))
    return tag[0].replace(tag[1], name.ljust(len(tag[1])))


def code_in(language: Language, text: str) -> str:
    """The scripts, the expressions and the names of child components."""
    if language.name == "notebook":
        return _notebook(text)
    scripts = list(_scripts(language, text))
    markup = _REMARK.sub(
        lambda found: blank(found[0]),
        _SCRIPT.sub(lambda found: blank(found[0]), text) if language.is_component else text,
    )
    markup = _STYLE.sub(lambda found: blank(found[0]), markup)
    extents = [
        found.span(found.lastindex or 0) for found in re.finditer(language.expressions, markup, re.DOTALL)
    ]
    if language.is_component:
        tags = list(_COMPONENT_TAG.finditer(markup))
        extents += [(tag.start(), tag.end()) for tag in tags]
        parts, done = list[str](), 0
        for tag in tags:
            parts += text[done : tag.start()], _camel_case(tag)
            done = tag.end()
        text = "".join(parts) + text[done:]
    return _only(text, scripts + extents, ";")
