"""Definitions, imports and comments of one file."""

from tree_sitter import Node

from cadre.base.model import Parsed
from cadre.syntax import grammar
from cadre.syntax.definitions import DefinitionBuilder
from cadre.syntax.headings import headings
from cadre.syntax.imports.statements import build_imports
from cadre.syntax.languages import Language, is_prose, language_of
from cadre.syntax.sql import parse_sql
from cadre.syntax.trivia import SORTS, Trivia


def parse(path: str, text: str) -> Parsed:
    """A grammar can kill the process, so call this in a worker. Lines of `text` end in "\\n"."""
    language = language_of(path, text)
    if is_prose(language):
        return Parsed(language, headings(path, language, text))
    if language == "sql":
        return parse_sql(text)
    row = grammar.parsable(path, text)
    return _extract(row, grammar.encode(text)) if row else Parsed("")


def _extract(language: Language, source: bytes) -> Parsed:
    declared: list[tuple[int, grammar.Captures]] = []
    imported: list[grammar.Captures] = []
    around: list[tuple[str, Node]] = []
    for match in grammar.matches(language, "definitions", grammar.syntax_tree(language, source)):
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
