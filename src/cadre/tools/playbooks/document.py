"""Parsing a playbook's YAML or JSON into plain data, and finding the line on which a value stands."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from cadre.base.text.decoding import well_formed

KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead from the top of a document to a value."""

_MAX_DEPTH = 12
_MAX_CHARACTERS = 200_000
_KEYWORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class PlaybookError(Exception):
    def __init__(self, where: KeyPath | int, message: str) -> None:
        """`where` is the key path or the line number of the mistake."""
        super().__init__(message)
        self.where = where


def _node_tree(text: str) -> yaml.Node | None:
    """Parse YAML into nodes. No Python objects are constructed, so a tag cannot name a class to build."""
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark, opened = error.problem_mark, error.context_mark
        # An unclosed quote or bracket is noticed at the end of the file, but it is wrong where it opens.
        mark = opened if opened and mark and mark.index >= len(text.rstrip()) else mark
        problem = ", ".join(filter(None, (error.context, error.problem)))
        line = min(mark.line, text.count("\n")) if mark else 0
        advice = " Put a value that holds a placeholder in quotes." if "{{" in text.split("\n")[line] else ""
        raise PlaybookError(line + 1, f"This is not valid YAML: {problem}.{advice}") from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position)
        raise PlaybookError(line + 1, "YAML allows no control character.") from error
    except (ValueError, OverflowError) as error:
        raise PlaybookError(1, f"This is not valid YAML: {error}.") from error
    return node


def _plain_data(root: yaml.Node, text: str) -> Any:
    characters_left = _MAX_CHARACTERS

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal characters_left
        line, start = node.start_mark.line + 1, node.start_mark.index
        # The total size is capped, because YAML aliases can repeat a value without end.
        characters_left -= 10 + len(node.value)
        if depth > _MAX_DEPTH or characters_left < 0:
            raise PlaybookError(line, "This is nested too deeply, or repeated too often.")
        if node.tag.rpartition(":")[2] not in ("str", "seq", "map"):
            raise PlaybookError(line, "Tags are not allowed. If the ! is text, put the value in quotes.")
        if isinstance(node, yaml.ScalarNode):
            # Numbers and dates stay text, since 1.10 and 0123456 can be git refs. Each tool converts its arguments.
            is_unquoted = node.style is None
            return _KEYWORDS.get(node.value.lower(), node.value) if is_unquoted else well_formed(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        if text.startswith("{{", start):
            # To YAML, a placeholder without quotes is a mapping inside a mapping.
            return text[start : node.end_mark.index]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                raise PlaybookError(key.start_mark.line + 1, "Each key must be a name, and stand only once.")
            mapping[well_formed(key.value)] = convert(value, depth + 1)
        return mapping

    return convert(root, 0)


def parse(text: str, is_json: bool) -> Any:
    if surrogate := re.search("[\ud800-\udfff]", text):
        line = text.count("\n", 0, surrogate.start()) + 1
        raise PlaybookError(line, "This holds half a character. Save it as UTF-8.")
    try:
        if is_json:
            # What json.dumps writes is valid YAML, so JSON goes through the YAML checks too.
            text = json.dumps(json.loads(text, parse_int=str, parse_float=str, parse_constant=str))
        return _plain_data(node, text) if (node := _node_tree(text)) else None
    except json.JSONDecodeError as error:
        raise PlaybookError(error.lineno, f"This is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise PlaybookError(1, "This is nested too deeply.") from error


def line_of(text: str, where: KeyPath | int, is_json: bool) -> int:
    if isinstance(where, int):
        return where
    line = 0
    with suppress(PlaybookError):
        node = _node_tree(text.replace("\t", " ") if is_json else text)
        for part in where:
            if isinstance(node, yaml.MappingNode):
                key, node = next((pair for pair in node.value if pair[0].value == part), (node, None))
                line = key.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                node = node.value[part]
                line = node.start_mark.line
    return line + 1
