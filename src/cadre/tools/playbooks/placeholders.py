"""Filling in `{{args.X}}` and `{{steps.LABEL.FIELD}}`, and testing `when`. Names are looked up, never evaluated."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cadre.base.errors import UsageError

Variables = Mapping[str, Any]
"""The values that placeholders can name, by their whole name, such as `args.ref`."""

_NAME = r"args\.[\w-]+|steps\.[\w-]+(?:\.\w+)+"
_PLACEHOLDER = re.compile(rf"\{{\{{\s*({_NAME})\s*\}}\}}")
_PLACEHOLDER_START = re.compile(r"\{\{\s*(?:args?|steps?)\b")
_CONDITION = re.compile(rf"(?P<no>not\s+|!\s*)?(?P<name>{_NAME})(?:\s*(?P<sign>[=!]=)\s*(?P<value>.+))?")
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|([\w./@-]+)""")
# This pattern skips the quoted and escaped parts of a command line, and captures the quote that is still open.
_OPEN_QUOTE = re.compile(r"""(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")*+(['"]?)""", re.DOTALL)
_FALSE_WORDS = ("", "false", "no", "off", "0")
_MAX_CHARACTERS = 200_000
MAX_PER_STEP = 50


def _look_up(variables: Variables, name: str) -> Any:
    """Return a variable's value, or None. A step's field may go on with keys and indexes: `steps.a.files.0.path`."""
    if name in variables:
        return variables[name]
    parts = name.split(".")
    value = variables.get(".".join(parts[:3]))
    for part in parts[3:]:
        items = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        value = items.get(part) if isinstance(items, dict) else None
    return value


class Condition(NamedTuple):
    name: str
    equals: str | None
    negated: bool

    def holds(self, variables: Variables) -> bool:
        text = _as_text(_look_up(variables, self.name))
        is_met = text.lower() not in _FALSE_WORDS if self.equals is None else text == self.equals
        return is_met != self.negated

    def __str__(self) -> str:
        if self.equals is None:
            return "not " * self.negated + self.name
        return f"{self.name} {'!=' if self.negated else '=='} {self.equals}"


def parse_condition(text: str) -> Condition | None:
    """Parse a step's `when`, or return None if it is malformed. Braces may stand around the name or the whole."""
    match = _CONDITION.fullmatch(" ".join(text.replace("{{", " ").replace("}}", " ").split()))
    if match is None or not match["sign"]:
        return match and Condition(match["name"], None, bool(match["no"]))
    literal = _LITERAL.fullmatch(match["value"])
    negated = bool(match["no"]) != (match["sign"] == "!=")
    return literal and Condition(match["name"], "".join(literal.groups("")), negated)


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def names_in(value: Any) -> list[str]:
    return [name for text in _strings_in(value) for name in _PLACEHOLDER.findall(text)]


def has_malformed(value: Any) -> bool:
    """Whether a value holds a mistyped placeholder. Other double braces, as in template code, are plain text."""
    return any(_PLACEHOLDER_START.search(_PLACEHOLDER.sub("", text)) for text in _strings_in(value))


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shell_quoted(value: Any, before: str) -> str:
    """Quote a value to follow the command line `before`, as one word or as one word for each item of a list."""
    if not (text := _as_text(value)):
        return ""
    scanned = _OPEN_QUOTE.match(before)
    if scanned and (quote := scanned[1]):
        return quote + shlex.quote(text) + quote
    return shlex.join(map(_as_text, value if isinstance(value, list) else [value]))


def _fill_string(template: str, variables: Variables, is_command: bool) -> str:
    text = ""
    for position, piece in enumerate(_PLACEHOLDER.split(template)):
        if position % 2:
            value = _look_up(variables, piece)
            piece = _shell_quoted(value, text) if is_command else _as_text(value)
        if len(text := text + piece) > _MAX_CHARACTERS:
            raise UsageError(
                f"With its values filled in, an argument is over {_MAX_CHARACTERS:,} characters."
            )
    return text


def fill(value: Any, variables: Variables, key: str = "") -> Any:
    """Fill in all placeholders. One that is a whole string keeps its value's type, and drops out if that is empty."""
    if isinstance(value, dict):
        return {name: item for name in value if (item := fill(value[name], variables, name)) is not None}
    if isinstance(value, list):
        flattened = []
        for item in value:
            filled = fill(item, variables)
            flattened += filled if isinstance(filled, list) else [filled]
        return [item for item in flattened if item is not None]
    if not isinstance(value, str):
        return value
    if whole := _PLACEHOLDER.fullmatch(value):
        return None if (variable := _look_up(variables, whole[1])) == "" else variable
    return _fill_string(value, variables, key == "command")
