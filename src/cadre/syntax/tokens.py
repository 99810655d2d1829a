"""A file as a run of tokens from which every choice that a formatter makes has been removed.

The tokens are the source's own text, and node types are consulted as little as possible, so that they
outlast a new version of a grammar. In doubt a token is kept: a false alarm is better than a missed change.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from cadre.syntax import grammar
from cadre.syntax.languages import Language
from cadre.syntax.punctuation import has_redundant_parentheses, is_lone_tuple_comma, is_redundant

OPEN, CLOSE = "\1", "\2"
"""The tokens that are put around a block which the language delimits by layout alone."""

_LAID_OUT = {
    "python": {"block"},
    "yaml": {"block_mapping", "block_sequence"},
    "ruby": {"argument_list"},
    "shell": {"command", "concatenation"},
}
_LITERAL = re.compile(
    r"string|char|rune|regex|heredoc_body|nowdoc_body|(?:quote|block)_scalar|template_literal$"
)
_INTERPOLATION = ("interpolation", "template_substitution")
_QUOTED = re.compile(r"([A-Za-z]{0,3})(\"\"\"|'''|\"|')")
_ESCAPE = re.compile(r"\\(['\"])|(\\.)")
_EITHER_QUOTE = {"python", "javascript", "typescript", "tsx"}
_EITHER_QUOTE_IF_PLAIN = {"ruby", "php", "shell", "yaml", "toml"}
_SPECIAL = re.compile(r"[\\$`'\"]|#[{@]")
_JUMPS = ("return", "yield", "raise", "break", "continue")


class Token(NamedTuple):
    text: str
    first: int
    last: int


def canonical_tokens(language: Language, source: bytes) -> list[Token]:
    tokens: list[Token] = []
    for token in _Walk(language, source).tokens():
        previous = tokens[-1].text if tokens else ""
        if previous == "," and token.text in (")", "]", "}", ">"):
            tokens.pop()
        # A wrapped union type gets a leading bar.
        if token.text != "|" or previous not in ("=", ":", "(", "<", "=>", ",", "?", "[", "as", "extends"):
            tokens.append(token)
    return tokens


class _Walk:
    def __init__(self, language: Language, source: bytes) -> None:
        self._language = language.name
        self._source = source
        self._root = grammar.syntax_tree(language._replace(misread="", preprocessed=False), source)
        self._comments = {
            (node.start_byte, node.end_byte)
            for _, captures in grammar.matches(language, self._root)
            for node in (*captures.get("comment", ()), *captures.get("docstring", ()))
        }

    def tokens(self) -> Iterator[Token]:
        pending: list[Token | tuple[Node, bool]] = [(self._root, False)]
        while pending:
            item = pending.pop()
            if isinstance(item, Token):
                yield item
            else:
                pending += reversed(list(self._expand(*item)))

    def _expand(self, node: Node, unwrap: bool) -> Iterator[Token | tuple[Node, bool]]:
        """A node's own tokens and its children, each with whether its outer parentheses are redundant."""
        if node.byte_range in self._comments:
            return
        if node.is_named and _LITERAL.search(node.type):
            yield from self._literal(node)
            return
        if node.type == "jsx_expression" and self._text(node) in ('{" "}', "{' '}"):
            return
        is_laid_out = node.type in _LAID_OUT.get(self._language, ())
        parts = [child for child in node.children if child.byte_range not in self._comments]
        if is_laid_out:
            line = grammar.first_line(parts[0] if parts else node)
            yield Token(OPEN, line, line)
        yield from self._children(node, parts, unwrap)
        if is_laid_out:
            line = grammar.last_line(node)
            yield Token(CLOSE, line, line)

    def _children(self, node: Node, parts: list[Node], unwrap: bool) -> Iterator[Token | tuple[Node, bool]]:
        offset, line = node.start_byte, grammar.first_line(node)
        index = 0
        for child in node.children:
            # Some grammars leave text outside any child.
            yield from self._words(offset, child.start_byte, line)
            offset, line = child.end_byte, child.end_point[0] + 1
            if index == len(parts) or child != parts[index]:
                continue
            if is_lone_tuple_comma(node, parts, index):
                yield Token(",)", line, line)
            elif not is_redundant(self._language, node, parts, index, unwrap):
                yield child, has_redundant_parentheses(parts, index)
            index += 1
        yield from self._words(offset, node.end_byte, line)
        if parts and parts[0].type in _JUMPS and all(part.type == ";" for part in parts[1:]):
            yield Token(";", line, line)

    def _words(self, start: int, end: int, line: int) -> Iterator[Token]:
        if start >= end:
            return
        for number, text in enumerate(grammar.decode(self._source[start:end]).split("\n"), line):
            for word in text.removesuffix("\\").split():
                if word != ";" or self._language not in ("kotlin", "swift"):
                    is_number = word[0].isdigit() and self._language in _EITHER_QUOTE
                    yield Token(word.lower() if is_number else word, number, number)

    def _literal(self, node: Node) -> Iterator[Token | tuple[Node, bool]]:
        """A string's exact text, without the choice of quotes. Adjacent strings count as one."""
        pieces = node.named_children if node.type == "concatenated_string" else [node]
        first = grammar.first_line(node)
        run: list[str] = []
        style = ""
        for piece in pieces:
            if piece.byte_range in self._comments:
                continue
            piece_style, start, end = self._quoting(piece)
            if piece_style != style:
                style = piece_style
                run.append(f"\0{style}")
            for child in piece.children if style else ():
                if child.type in _INTERPOLATION:
                    run.append(self._content(start, child.start_byte, style))
                    yield Token("".join(run), first, grammar.first_line(child))
                    yield child, False
                    run, start, first = [], child.end_byte, grammar.last_line(child)
            run.append(self._content(start, end, style))
        yield Token("".join(run), first, grammar.last_line(node))

    def _quoting(self, node: Node) -> tuple[str, int, int]:
        """A literal's style of quoting, spelled alike for equivalent styles, and the byte range of its content."""
        text, (start, end) = self._text(node), node.byte_range
        if text.startswith("`"):
            return "`", start, end
        opening = _QUOTED.match(text)
        if not opening or not text[opening.end() :].endswith(opening[2]):
            return "", start, end
        content = text[opening.end() : -len(opening[2])]
        is_plain = self._language in _EITHER_QUOTE_IF_PLAIN and not _SPECIAL.search(content)
        if not is_plain and self._language not in _EITHER_QUOTE:
            return "", start, end
        prefix = "".join(sorted(opening[1].lower().replace("u", "")))
        return f'{prefix}"', start + opening.end(), end - len(opening[2])

    def _content(self, start: int, end: int, style: str) -> str:
        text = grammar.decode(self._source[start:end])
        return _ESCAPE.sub(r"\1\2", text) if style.endswith('"') and "r" not in style else text

    def _text(self, node: Node) -> str:
        return grammar.text_of(node, self._source)
