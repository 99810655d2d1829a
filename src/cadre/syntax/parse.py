"""Definitions, imports and comments of one file."""

from tree_sitter import Node

from cadre.model import Parsed
from cadre.syntax import grammar, trivia
from cadre.syntax.definitions import KINDS, DefinitionBuilder, Match
from cadre.syntax.headings import headings
from cadre.syntax.imports.statements import build_imports
from cadre.syntax.languages import LANGUAGES, Language, is_prose, language_of


def parse(path: str, text: str) -> Parsed:
    """A grammar can kill the process, so call this in a worker. Lines of `text` end in "\\n"."""
    language = language_of(path, text)
    if not language:
        return Parsed("")
    if is_prose(language):
        return Parsed(language, headings(path, language, text))
    return _extract(LANGUAGES[language], grammar.encode(text))


def _extract(language: Language, source: bytes) -> Parsed:
    named: dict[int, tuple[int, grammar.Captures]] = {}
    imports: list[grammar.Captures] = []
    around: list[tuple[str, Node]] = []
    exports: set[str] = set()
    for pattern, captures in grammar.matches(language, "definitions", grammar.syntax_tree(language, source)):
        if "name" in captures:
            # Where several patterns match one name, the first in the query file wins.
            offset = captures["name"][0].start_byte
            if offset not in named or pattern < named[offset][0]:
                named[offset] = (pattern, captures)
        elif "import" in captures:
            imports.append(captures)
        elif "export" in captures:
            exports.add(grammar.text_of(captures["export"][0], source))
        else:
            around.extend([(sort, nodes[0]) for sort, nodes in captures.items() if sort in trivia.SORTS])
    found = [
        Match(KINDS[label], nodes[0], captures)
        for _, (_, captures) in sorted(named.items())
        for label, nodes in captures.items()
        if label in KINDS
    ]
    notes = trivia.Trivia(source, around)
    definitions = DefinitionBuilder(language, source, notes, exports).build(found)
    return Parsed(
        language.name, definitions, build_imports(imports, source, notes, definitions), notes.comment_lines()
    )
