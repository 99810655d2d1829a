"""A playbook's YAML or JSON as plain data, and the line that a part of it stands on."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from cadre.base.text.decoding import well_formed

Place = tuple[str | int, ...]
"""The keys and positions that lead to a value."""

_DEEPEST = 12
_MOST_CHARACTERS = 200_000
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class FlawError(Exception):
    def __init__(self, where: Place | int, message: str) -> None:
        """`where` is a place or a line."""
        super().__init__(message)
        self.where = where


def _tree(text: str) -> yaml.Node | None:
    """Only nodes are made, so no tag can name a class to build."""
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark, opened = error.problem_mark, error.context_mark
        # An unclosed quote or bracket is noticed at the end of the file, but it is wrong where it opens.
        mark = opened if opened and mark and mark.index >= len(text.rstrip()) else mark
        problem = ", ".join(filter(None, (error.context, error.problem)))
        line = min(mark.line, text.count("\n")) if mark else 0
        advice = " Put a value that holds a placeholder in quotes." if "{{" in text.split("\n")[line] else ""
        raise FlawError(line + 1, f"This is not valid YAML: {problem}.{advice}") from error
    except yaml.reader.ReaderError as error:
        raise FlawError(
            text.count("\n", 0, error.position) + 1, "YAML allows no control character."
        ) from error
    except (ValueError, OverflowError) as error:
        raise FlawError(1, f"This is not valid YAML: {error}.") from error
    return node


class _Values:
    def __init__(self, text: str) -> None:
        self._text = text
        self._room = _MOST_CHARACTERS

    def of(self, node: yaml.Node, depth: int = 0) -> Any:
        line, start = node.start_mark.line + 1, node.start_mark.index
        # Aliases can repeat a value without end.
        self._room -= 10 + len(node.value)
        if depth > _DEEPEST or self._room < 0:
            raise FlawError(line, "This is nested too deeply, or repeated too often.")
        if node.tag.rpartition(":")[2] not in ("str", "seq", "map"):
            raise FlawError(line, "Tags are not allowed. If the ! is text, put the value in quotes.")
        if isinstance(node, yaml.ScalarNode):
            # Numbers and dates stay as written, since 1.10 and 0123456 can be refs. Each tool converts its own.
            return (
                _WORDS.get(node.value.lower(), node.value) if node.style is None else well_formed(node.value)
            )
        if isinstance(node, yaml.SequenceNode):
            return [self.of(item, depth + 1) for item in node.value]
        if self._text.startswith("{{", start):
            # To YAML, a placeholder without quotes is a mapping inside a mapping.
            return self._text[start : node.end_mark.index]
        found: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in found:
                raise FlawError(key.start_mark.line + 1, "Each key must be a name, and stand only once.")
            found[well_formed(key.value)] = self.of(value, depth + 1)
        return found


def parse(text: str, is_json: bool) -> Any:
    if broken := re.search("[\ud800-\udfff]", text):
        raise FlawError(
            text.count("\n", 0, broken.start()) + 1, "This holds half a character. Save it as UTF-8."
        )
    try:
        if is_json:
            # Written anew, valid JSON is also valid YAML, and gets the same checks.
            text = json.dumps(json.loads(text, parse_int=str, parse_float=str, parse_constant=str))
        return _Values(text).of(node) if (node := _tree(text)) else None
    except json.JSONDecodeError as error:
        raise FlawError(error.lineno, f"This is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise FlawError(1, "This is nested too deeply.") from error


def line_of(text: str, where: Place | int, is_json: bool) -> int:
    if isinstance(where, int):
        return where
    line = 0
    with suppress(FlawError):
        node = _tree(text.replace("\t", " ") if is_json else text)
        for part in where:
            if isinstance(node, yaml.MappingNode):
                key, node = next((pair for pair in node.value if pair[0].value == part), (node, None))
                line = key.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                node = node.value[part]
                line = node.start_mark.line
    return line + 1
