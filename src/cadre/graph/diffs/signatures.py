"""Whether the calls that fitted an old signature still fit the new one, as far as the text tells."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from cadre.base.model import Definition

_UNTYPED = ("python", "javascript", "ruby")
_OPTIONAL = re.compile(r"=(?!>)|^\w+\?|\.\.\.|^\*|^/$|^vararg \w|^params \S+ \w")
_PIECE = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|= ?'(?:\\.|[^'\\])*'|[-=]>|.""")
_COMMENT = re.compile(
    r""" ("(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*') | (?:^|[ \t])(?:\#[ \t]|//).* | /\*(?s:.*?)(?:\*/|\Z) """,
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_DECLARATION = 200
_LONG_SIGNATURE = 120
_LONGEST_LINE = 2_000


# Type parameters can hold brackets of their own, as in `<T extends () => void>` or `[T: (str, None)]`.
_TYPE_PARAMETERS = r"(?:(?: = (?:async )?| )?<(?>=>|->|[^<>]|<[^<>]*>)*>|\[(?>[^\[\]]|\[[^\[\]]*\])*\])?"


class _Signature(NamedTuple):
    before: str
    parameters: list[str]
    after: str


def _split(signature: str, name: str) -> _Signature | None:
    """Splits a signature at its parameter list. None if the list is missing or was clipped."""
    start = re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$]){_TYPE_PARAMETERS}[^(]*\(", signature)
    if not start:
        return None
    parameters, depth = [""], 0
    for piece in _PIECE.finditer(signature, start.end()):
        if piece[0] == ")" and not depth:
            listed = [parameter.strip() for parameter in parameters if parameter.strip()]
            return _Signature(signature[: start.start()], listed, signature[piece.end() :])
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
        if piece[0] == "," and not depth:
            parameters.append("")
        else:
            parameters[-1] += piece[0]
    return None


def parameter_list(signature: str, name: str) -> list[str] | None:
    """The parameters of a signature as they are written. None if the list is missing or was clipped."""
    return parts.parameters if (parts := _split(signature, name)) else None


def result_list(signature: str, name: str) -> str:
    """What follows the parameters of a signature, which in Go is its results."""
    return parts.after.strip() if (parts := _split(signature, name)) else ""


def unclipped(definition: Definition, lines: Sequence[str]) -> Definition:
    """The definition with its whole parameter list, where the index's limit on signatures cut that short."""
    if not definition.signature.endswith("…") or _split(definition.signature, definition.name):
        return definition
    declaration = lines[definition.line - 1 : min(definition.end, definition.line + _LONGEST_DECLARATION)]
    code = _COMMENT.sub(r"\1", "\n".join(line[:_LONGEST_LINE] for line in declaration))
    text = " ".join(line.strip() for line in code.split("\n"))
    if (parts := _split(text, definition.name)) is None:
        return definition
    return definition._replace(signature=f"{parts.before}{definition.name}({', '.join(parts.parameters)})")


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def difference(was: str, now: str) -> list[str]:
    """The old and the new signature for display. Of long ones, only the parameters that differ are kept."""
    if max(len(was), len(now)) <= _LONG_SIGNATURE:
        return [was, now]
    old, new = was.split(", "), now.split(", ")
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    before, after = ["…"] if start else [], ["…"] if end else []
    return [", ".join(before + parts[start : len(parts) - end] + after) for parts in (old, new)]


def _contract(parameter: str, language: str) -> str:
    """The part of a parameter that callers depend on: its type, or its name in a language without types."""
    declared = re.split(r"=(?!>)", parameter)[0].strip()
    if language in _UNTYPED:
        return declared.partition(":")[0].strip()
    if language in ("java", "c", "cpp"):
        declared = re.sub(r"@\w+|\bfinal\b|(?<=[\s*&])\w+$", "", declared)
    elif language in ("go", "rust", "typescript", "tsx"):
        declared = re.sub(r"^(mut )?\w+(\??:| )", "", declared)
    return declared.replace(" ", "")


def _accepts(now: str, was: str, language: str) -> bool:
    """Whether the parameter `now` accepts all that `was` did, as a union that only gained members does."""
    new, old = _contract(now, language), _contract(was, language)
    return f"|{old}|" in f"|{new}|"


def is_compatible(old_signature: str, definition: Definition, language: str) -> bool:
    old, new = _split(old_signature, definition.name), _split(definition.signature, definition.name)
    if old is None or new is None or ("async" in old.before.split()) != ("async" in new.before.split()):
        return False
    results = (old.after.split(), new.after.split())
    clipped = "…" in old.after + new.after
    if language not in _UNTYPED and results[0] and results[0] != results[1] and not clipped:
        return False
    unmatched = list(new.parameters)
    by_keyword = False
    for was in old.parameters:
        # Past a star, Python's parameters are given by name, so new ones may stand between them.
        by_keyword |= language == "python" and was.startswith("*")
        choices = unmatched if by_keyword else unmatched[:1]
        now = next((choice for choice in choices if _accepts(choice, was, language)), None)
        if now is None or (_OPTIONAL.search(was) and not _OPTIONAL.search(now)):
            return False
        unmatched.remove(now)
    return all(map(_OPTIONAL.search, unmatched))
