"""Which commas, semicolons and parentheses are redundant. `parts` is a node's children without comments."""

import re

from tree_sitter import Node

_OPTIONAL_SEMICOLONS = {"python", "javascript", "typescript", "tsx", "go", "kotlin", "swift", "ruby", "shell"}
_TUPLE = re.compile(r"tuple|subscript|expression_list|pattern_list")
_ASSIGNMENT = re.compile(r"(?:[-+*/%&|^@:]|\*\*|//|<<|>>)?=")
_BEFORE_TUPLE = {"", "return", "yield", "for", "del"}
_KEYWORDS_WITH_VALUE = {"if", "elif", "else", "while", "assert", "throw", "raise"}
_BEFORE_VALUE = _BEFORE_TUPLE | _KEYWORDS_WITH_VALUE | {"(", "[", "{", "${", ",", ":", "?", "=>"}
_AFTER_VALUE = {"", ")", "]", "}", ",", ":", ";"}
_IN_PRIMARY = {".", "::", "->", "(", ")", "[", "]", "{", "}", ","}
# Only the order that all the languages share, loosest first.
_LEVELS = ("or", "and", "||", "&&", "== != === !== < > <= >=", "+ -", "* / %", "**")
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}


def is_lone_tuple_comma(node: Node, parts: list[Node], index: int) -> bool:
    """Whether a part is the comma of `(a,)`, which makes the tuple."""
    return (
        parts[index].type == ","
        and _type_at(parts, index + 1) in ("", ")", "]")
        and bool(_TUPLE.search(node.type))
        and sum(part.type == "," for part in parts) == 1
    )


def is_redundant(language: str, node: Node, parts: list[Node], index: int, unwrap: bool) -> bool:
    """Whether a part is punctuation that could go. `unwrap` says that the node's outer parentheses could."""
    token = parts[index].type
    if token in ("(", ")"):
        is_listing = language == "python" and (parts[0].type == "from" or node.type == "with_clause")
        return unwrap or is_listing or (language == "ruby" and node.type == "argument_list")
    if token == ",":
        after = _type_at(parts, index + 1)
        # Inside redundant parentheses, or ending a Rust match arm or `where` clause.
        return after == "" or (after == ")" and is_redundant(language, node, parts, index + 1, unwrap))
    if token == ";" and language == "rust":
        return parts[0].child_count > 0 and parts[0].children[0].type in ("return", "break", "continue")
    if token in (";", "empty_statement") and language in _OPTIONAL_SEMICOLONS:
        # Not in `for (;;)`, and not as the whole body of an `if` or a loop.
        is_body = token != ";" and parts[0].type in ("if", "else", "while")
        return not is_body and (language == "shell" or not node.type.startswith(("for", "empty")))
    return False


def has_redundant_parentheses(parts: list[Node], index: int) -> bool:
    """Whether the part is in parentheses that could go without changing what it means."""
    node = parts[index]
    if node.child_count < 2 or node.children[0].type != "(" or node.children[-1].type != ")":
        return False
    inner = [child for child in node.children[1:-1] if not child.is_extra]
    before, after = _type_at(parts, index - 1), _type_at(parts, index + 1)
    if _ASSIGNMENT.fullmatch(before) or (before == "in" and parts[0].type in ("for", "async")):
        before = ""
    if not inner:
        return parts[0].type == "class" and after == ":"
    if after == "=>":
        return len(inner) == 1 and _is_one_token(inner[0])
    if node.type in ("tuple", "tuple_pattern"):
        return (
            before in _BEFORE_TUPLE
            and after in ("", "=", "in", ":", ";")
            and not (before == "" and after == ":" and index == 0)
        )
    return len(inner) == 1 and "parenthesized" in node.type and _stands_alone(inner[0], before, after)


def _stands_alone(inner: Node, before: str, after: str) -> bool:
    """Whether an expression means the same without its parentheses, between these two tokens."""
    tokens = [child.type for child in inner.children if not child.is_named]
    is_bracketed = inner.child_count > 0 and inner.children[0].type in ("(", "[", "{")
    if ("," in tokens and not is_bracketed) or (before == "=>" and tokens[:1] == ["{"]) or before == "new":
        return False
    if before in _BEFORE_VALUE and after in _AFTER_VALUE:
        return True
    is_primary = _IN_PRIMARY.issuperset(tokens) and (bool(tokens) or inner.child_count <= 2)
    if is_primary or inner.type.startswith(("jsx_", "string", "concatenated_string")):
        return True
    if len(tokens) != 1 or inner.child_count != 3 or tokens[0] not in _BINDING:
        return False
    outer = before or after
    return (not before or not after) and outer in _BINDING and _BINDING[tokens[0]] > _BINDING[outer]


def _is_one_token(node: Node) -> bool:
    while node.child_count == 1:
        node = node.children[0]
    return not node.child_count


def _type_at(parts: list[Node], index: int) -> str:
    return parts[index].type if 0 <= index < len(parts) else ""
