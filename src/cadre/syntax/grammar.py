"""Loads grammars and query files when they are first needed, and runs them."""

from functools import cache
from importlib import import_module
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from cadre.syntax.languages import Language

Captures = dict[str, list[Node]]

# A query's cost for each node grows with the depth, so absurd nesting is not searched.
_MAX_DEPTH = 120


def encode(text: str) -> bytes:
    return text.encode(errors="replace")


def decode(source: bytes) -> str:
    return source.decode(errors="ignore")


def text_of(node: Node, source: bytes) -> str:
    return decode(source[node.start_byte : node.end_byte])


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """Some nodes take in the line break that ends them; the line after it is not theirs."""
    row, column = node.end_point
    return row + 1 if column else max(row, first_line(node))


def syntax_tree(language: Language, source: bytes) -> Node:
    return tree_sitter.Parser(_grammar(language.grammar)).parse(source).root_node


def matches(language: Language, purpose: str, root: Node) -> list[tuple[int, Captures]]:
    """Each match of the language's queries under `queries/<purpose>/`, with its pattern's number."""
    cursor = tree_sitter.QueryCursor(_query(language, purpose))
    cursor.set_max_start_depth(_MAX_DEPTH)
    return cursor.matches(root)


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, _, function = name.partition(":")
    return tree_sitter.Language(getattr(import_module(f"tree_sitter_{module}"), function or "language")())


@cache
def _query(language: Language, purpose: str) -> tree_sitter.Query:
    folder = Path(__file__).parent / "queries" / purpose
    names = (language.queries or language.name).split()
    patterns = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in names)
    return tree_sitter.Query(_grammar(language.grammar), patterns)
