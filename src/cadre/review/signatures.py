"""Whether the calls that fitted an old signature still fit the new one, as far as the text tells."""

import re
from typing import NamedTuple

from cadre.model import Definition

_UNTYPED = ("python", "javascript", "ruby")
_OPTIONAL = re.compile(r"=(?!>)|^\w+\?|\.\.\.|^\*|^/$|^vararg\b|^params\b")
_PIECE = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[-=]>|.""")


class _Signature(NamedTuple):
    before: str
    parameters: list[str]
    after: str


def _split(signature: str, name: str) -> _Signature | None:
    """None if there is no whole parameter list, as in a signature that was clipped."""
    start = re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])[^(]*\(", signature)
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


def _essence(parameter: str, language: str) -> str:
    """What a caller depends on: the name where there are no types, or else the type."""
    declared = re.split(r"=(?!>)", parameter)[0].strip()
    if language in _UNTYPED:
        return declared.partition(":")[0].strip()
    if language in ("java", "c", "cpp"):
        declared = re.sub(r"@\w+|\bfinal\b|(?<=[\s*&])\w+$", "", declared)
    elif language in ("go", "rust", "typescript", "tsx"):
        declared = re.sub(r"^(mut )?\w+(\??:| )", "", declared)
    return declared.replace(" ", "")


def _takes(now: str, was: str, language: str) -> bool:
    """A union that only gained members takes all that it took."""
    new, old = _essence(now, language), _essence(was, language)
    return f"|{old}|" in f"|{new}|"


def is_compatible(old_signature: str, definition: Definition, language: str) -> bool:
    old, new = _split(old_signature, definition.name), _split(definition.signature, definition.name)
    if old is None or new is None or ("async" in old.before.split()) != ("async" in new.before.split()):
        return False
    if language not in _UNTYPED and old.after.strip() and old.after.split() != new.after.split():
        return False
    waiting = list(new.parameters)
    by_keyword = False
    for was in old.parameters:
        # Past a star, Python's parameters are given by name, so new ones may stand between them.
        by_keyword |= language == "python" and was.startswith("*")
        choices = waiting if by_keyword else waiting[:1]
        now = next((each for each in choices if _takes(each, was, language)), None)
        if now is None or (_OPTIONAL.search(was) and not _OPTIONAL.search(now)):
            return False
        waiting.remove(now)
    return all(map(_OPTIONAL.search, waiting))
