"""`{{args.X}}`, `{{steps.LABEL.FIELD}}` and `when`. They are looked up, never evaluated."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cadre.base.errors import UsageError

Known = Mapping[str, Any]
"""Values by their whole name, such as `args.ref`."""

_NAME = r"args\.[\w-]+|steps\.[\w-]+(?:\.\w+)+"
_PLACEHOLDER = re.compile(rf"\{{\{{\s*({_NAME})\s*\}}\}}")
_MEANT_AS_ONE = re.compile(r"\{\{\s*(?:args?|steps?)\b")
_CONDITION = re.compile(rf"(?P<no>not\s+|!\s*)?(?P<name>{_NAME})(?:\s*(?P<sign>[=!]=)\s*(?P<value>.+))?")
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|([\w./@-]+)""")
# Skips what is quoted or escaped in a command line, and ends on the quote that is still open.
_OPEN_QUOTE = re.compile(r"""(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")*+(['"]?)""", re.DOTALL)
_MOST_CHARACTERS = 200_000
MOST_IN_A_STEP = 50


def _look_up(known: Known, name: str) -> Any:
    """A step's field can go on with keys and positions, as in `steps.context.files.0.path`."""
    parts = name.split(".")
    if name in known:
        return known[name]
    value = known.get(".".join(parts[:3]))
    for part in parts[3:]:
        items = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
        value = items.get(part) if isinstance(items, dict) else None
    return value


class Condition(NamedTuple):
    name: str
    equals: str | None
    negated: bool

    def holds(self, known: Known) -> bool:
        text = _as_text(_look_up(known, self.name))
        met = (
            text.lower() not in ("", "false", "no", "off", "0")
            if self.equals is None
            else text == self.equals
        )
        return met != self.negated

    def __str__(self) -> str:
        if self.equals is None:
            return "not " * self.negated + self.name
        return f"{self.name} {'!=' if self.negated else '=='} {self.equals}"


def condition(text: str) -> Condition | None:
    """None if it is not one. Braces may stand around the name or the whole."""
    match = _CONDITION.fullmatch(" ".join(text.replace("{{", " ").replace("}}", " ").split()))
    if match is None or not match["sign"]:
        return match and Condition(match["name"], None, bool(match["no"]))
    literal = _LITERAL.fullmatch(match["value"])
    return literal and Condition(
        match["name"], "".join(literal.groups("")), bool(match["no"]) != (match["sign"] == "!=")
    )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def names_in(value: Any) -> list[str]:
    return [name for text in _texts(value) for name in _PLACEHOLDER.findall(text)]


def has_malformed(value: Any) -> bool:
    """Other double braces, as in a search for template code, are text."""
    return any(_MEANT_AS_ONE.search(_PLACEHOLDER.sub("", text)) for text in _texts(value))


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_words(value: Any, before: str) -> str:
    """The value as literal text in a command line: one word, or one for each item of a list."""
    if not (text := _as_text(value)):
        return ""
    state = _OPEN_QUOTE.match(before)
    if state and (quote := state[1]):
        return quote + shlex.quote(text) + quote
    return shlex.join(map(_as_text, value if isinstance(value, list) else [value]))


def _filled_text(template: str, known: Known, is_command: bool) -> str:
    text = ""
    for position, piece in enumerate(_PLACEHOLDER.split(template)):
        if position % 2:
            value = _look_up(known, piece)
            piece = _as_words(value, text) if is_command else _as_text(value)
        if len(text := text + piece) > _MOST_CHARACTERS:
            raise UsageError(
                f"With its values filled in, an argument is over {_MOST_CHARACTERS:,} characters."
            )
    return text


def fill(value: Any, known: Known, key: str = "") -> Any:
    """A placeholder that stands alone keeps its value's type, and drops out if that is empty."""
    if isinstance(value, dict):
        return {name: item for name in value if (item := fill(value[name], known, name)) is not None}
    if isinstance(value, list):
        items = (fill(item, known) for item in value)
        return [
            each
            for item in items
            for each in (item if isinstance(item, list) else [item])
            if each is not None
        ]
    if not isinstance(value, str):
        return value
    if alone := _PLACEHOLDER.fullmatch(value):
        return None if (found := _look_up(known, alone[1])) == "" else found
    return _filled_text(value, known, key == "command")
