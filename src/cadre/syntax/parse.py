"""Definitions, imports and comments of one file."""

import re

from tree_sitter import Node

from cadre.base.model import Definition, Kind, Parsed
from cadre.base.text.decoding import split_lines
from cadre.syntax import embedded, grammar
from cadre.syntax.definitions import DefinitionBuilder
from cadre.syntax.headings import headings
from cadre.syntax.imports.statements import build_imports
from cadre.syntax.languages import LANGUAGES, Language, is_embedding, is_prose, language_of
from cadre.syntax.protobuf import parse_protobuf
from cadre.syntax.sql import parse_sql
from cadre.syntax.trivia import SORTS, Trivia


def parse(path: str, text: str) -> Parsed:
    """A grammar can kill the process, so call this in a worker. Lines of `text` end in "\\n"."""
    language = language_of(path, text)
    if is_prose(language):
        return Parsed(language, headings(path, language, text))
    if language == "sql":
        return parse_sql(text)
    if language == "protobuf":
        return parse_protobuf(text)
    if is_embedding(language):
        return _parse_embedded(path, LANGUAGES[language], text)
    row = grammar.parsable(path, text)
    return _extract(row, grammar.encode(text)) if row else Parsed("")


def _parse_embedded(path: str, language: Language, text: str) -> Parsed:
    script, row = embedded.script_of(language, text), LANGUAGES[language.script]
    is_readable = script.strip() and not (row.fatal and re.search(row.fatal, script))
    parsed = _extract(row, grammar.encode(script)) if is_readable else Parsed("")
    own = []
    if language.is_component:
        name, lines = path.rpartition("/")[2].rpartition(".")[0], max(len(split_lines(text)), 1)
        own.append(Definition(name, Kind.COMPONENT, "", f"<{name}>", 1, 1, lines, True))
    comments = sorted([*parsed.comments, *embedded.style_lines(text)])
    return Parsed(language.name, (*own, *parsed.definitions), parsed.imports, tuple(comments))


def _extract(language: Language, source: bytes) -> Parsed:
    declared: list[tuple[int, grammar.Captures]] = []
    imported: list[grammar.Captures] = []
    around: list[tuple[str, Node]] = []
    for match in grammar.matches(language, grammar.recovered_tree(language, source)):
        captures = match[1]
        label = next(iter(captures), "")
        if label in SORTS:
            around.append((label, captures[label][0]))
        elif "import" in captures:
            imported.append(captures)
        else:
            declared.append(match)
    trivia = Trivia(source, around)
    definitions = DefinitionBuilder(language, source, trivia).build(declared)
    imports = build_imports(imported, source, trivia, definitions)
    return Parsed(language.name, definitions, imports, trivia.comment_lines())
