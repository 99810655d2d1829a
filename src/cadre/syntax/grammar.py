"""Loads grammars and query files when they are first needed, and runs them."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from cadre.syntax.conditionals import first_branches
from cadre.syntax.languages import LANGUAGES, Language, language_of

Captures = dict[str, list[Node]]

# A query's cost for each node grows with the depth, so absurd nesting is not searched.
_MAX_DEPTH = 120
_MOST_RECOVERIES, _MOST_SUSPECTS, _MANY_LINES, _LARGEST_RECOVERY = 4, 6, 2, 100_000


def parsable(path: str, text: str) -> Language | None:
    """The file's language, if it has a grammar that can safely be run on this text."""
    language = LANGUAGES.get(language_of(path, text))
    if not language or not language.grammar or (language.fatal and re.search(language.fatal, text)):
        return None
    return language


def encode(text: str) -> bytes:
    return text.encode(errors="replace")


def decode(source: bytes) -> str:
    return source.decode(errors="ignore")


def text_of(node: Node, source: bytes) -> str:
    return decode(source[node.start_byte : node.end_byte])


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """A node's last line. A node that includes its final line break does not reach into the next line."""
    row, column = node.end_point
    return row + 1 if column else max(row, first_line(node))


def syntax_tree(language: Language, source: bytes) -> Node:
    parser = tree_sitter.Parser(_grammar(language.grammar))
    mended = source
    if language.misread:
        filler = language.filler.encode()
        mended = re.sub(language.misread.encode(), lambda match: re.sub(rb".", filler, match[0]), source)
    root = parser.parse(mended).root_node
    if not root.has_error:
        return root
    others = dict.fromkeys((source, first_branches(mended) if language.preprocessed else source))
    trees = [root, *(parser.parse(text).root_node for text in others if text != mended)]
    return min(trees, key=_unparsed_bytes) if len(trees) > 1 else root


def recovered_tree(language: Language, source: bytes) -> Node:
    """A tree for finding definitions. A line that breaks the parse of many others is blanked, but for braces."""
    root = syntax_tree(language, source)
    for _ in range(_MOST_RECOVERIES if root.has_error and len(source) < _LARGEST_RECOVERY else 0):
        unplaced = (node for node in errors(root) if node.is_error)
        lost = next((node for node in unplaced if last_line(node) - first_line(node) >= _MANY_LINES), None)
        if lost is None:
            break
        lines = source.split(b"\n")
        texts = [
            b"\n".join([*lines[:row], _only_braces(lines[row]), *lines[row + 1 :]])
            for row in _suspect_rows(lost)
        ]
        trees = [(syntax_tree(language, text), text) for text in texts]
        best = min(trees, key=lambda attempt: _unparsed_bytes(attempt[0]), default=None)
        if best is None or _unparsed_bytes(best[0]) >= _unparsed_bytes(root):
            break
        root, source = best
    return root


def _suspect_rows(error: Node) -> list[int]:
    """The rows that may have caused an error: those with a token that the grammar could not place."""
    inner = (node.start_point[0] for node in errors(error) if node != error)
    loose = (child.start_point[0] for child in error.children if not child.is_named)
    return list(dict.fromkeys([*islice(inner, 2), *loose]))[:_MOST_SUSPECTS]


def _only_braces(line: bytes) -> bytes:
    opened = line.count(b"{") - line.count(b"}")
    return (b"{" * opened + b"}" * -opened).ljust(len(line))


def errors(root: Node) -> Iterator[Node]:
    """The nodes that the grammar could not place or had to make up, outer ones first."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        pending += broken
        if node.is_error or not broken:
            yield node


def _unparsed_bytes(root: Node) -> int:
    return sum(node.end_byte - node.start_byte + 1 for node in errors(root))


def matches(language: Language, root: Node) -> list[tuple[int, Captures]]:
    """Each match of the language's queries, with its pattern's number."""
    cursor = tree_sitter.QueryCursor(_query(language))
    cursor.set_max_start_depth(_MAX_DEPTH)
    return cursor.matches(root)


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.partition(":")
    return tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function or "language")())


@cache
def _query(language: Language) -> tree_sitter.Query:
    folder = Path(__file__).parent / "queries"
    files = [folder / f"{name}.scm" for name in (language.queries or language.name).split()]
    patterns = "\n".join(file.read_text("utf-8") for file in files if file.exists())
    return tree_sitter.Query(_grammar(language.grammar), patterns)
