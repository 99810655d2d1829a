"""The definitions, imports, comments and names of one file."""

import re
from collections import defaultdict

from tree_sitter import Node

from cadre.base.model import Definition, Kind, PackedNames, Parsed
from cadre.base.text.decoding import split_lines
from cadre.syntax import embedded, grammar
from cadre.syntax.definitions import DefinitionBuilder
from cadre.syntax.headings import headings
from cadre.syntax.imports.statements import build_imports
from cadre.syntax.languages import LANGUAGES, Language, is_embedding, is_prose, language_of
from cadre.syntax.protobuf import parse_protobuf
from cadre.syntax.references import CAPTURES, TableBuilder
from cadre.syntax.sql import parse_sql
from cadre.syntax.trivia import TRIVIA_CAPTURES, Trivia


def parse(path: str, text: str) -> Parsed:
    """Parses a file whose lines end in "\\n". A grammar can kill the process, so call this in a worker."""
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
    components = []
    if language.is_component:
        name, lines = path.rpartition("/")[2].rpartition(".")[0], max(len(split_lines(text)), 1)
        components.append(Definition(name, Kind.COMPONENT, "", f"<{name}>", 1, 1, lines, True))
    comments = sorted([*parsed.comments, *embedded.style_lines(text)])
    names = parsed.names
    if language.expressions:
        name, _, grammar_name = (language.inline or language.script).partition(" ")
        inline = LANGUAGES[name]._replace(grammar=grammar_name or LANGUAGES[name].grammar)
        names = _extract(inline, grammar.encode(embedded.code_in(language, text))).names
        names = names._replace(comments=names.comments + embedded.markup_comments(text))
    return Parsed(language.name, (*components, *parsed.definitions), parsed.imports, tuple(comments), names)


def _extract(language: Language, source: bytes) -> Parsed:
    root, by_pattern = grammar.recovered_tree(language, source), defaultdict(list)
    for number, captures in grammar.matches(language, root):
        by_pattern[number, tuple(captures)].append(captures)
    declared: list[tuple[int, grammar.Captures]] = []
    imported: list[grammar.Captures] = []
    trivia_nodes: list[tuple[str, Node]] = []
    name_matches: list[list[grammar.Captures]] = []
    for (number, _), matches in sorted(by_pattern.items()):
        if (label := next(iter(matches[0]), "")) in TRIVIA_CAPTURES:
            trivia_nodes += [(label, captures[label][0]) for captures in matches]
        elif "import" in matches[0]:
            imported += matches
        elif CAPTURES.isdisjoint(matches[0]):
            declared += [(number, captures) for captures in matches]
        else:
            name_matches.append(matches)
    trivia = Trivia(source, trivia_nodes)
    builder = DefinitionBuilder(language, source, trivia)
    definitions = builder.build(declared)
    imports = build_imports(imported, source, trivia, definitions)
    # A list of exports matches as an import too, but is one only if it names a module.
    with_module = (captures for captures in imported if captures.keys() & {"source", "path", "use"})
    statements = {captures["import"][0].byte_range for captures in with_module if "by_call" not in captures}
    comments = [node.byte_range for label, node in trivia_nodes if label in ("comment", "docstring")]
    names = PackedNames()
    if language.code:
        table = TableBuilder(source, name_matches)
        names = table.build(builder.name_spans, statements, comments, root.has_error)
    return Parsed(language.name, definitions, imports, trivia.comment_lines(), names)
