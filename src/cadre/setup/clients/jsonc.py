"""Editing JSON with comments and trailing commas in place: every other character stays where it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cadre.syntax.jsonc import plain_json, without_comments

KeyPath = Sequence[str | int]

_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def has_comments(text: str) -> bool:
    return without_comments(text) != text


def has_trailing_comma(text: str) -> bool:
    return without_comments(text) != plain_json(text)


def _skip_separators(text: str, at: int) -> int:
    separators = _SEPARATORS.match(text, at)
    return separators.end() if separators else at


def _members(strict: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    end = opening + 1
    while strict[start := _skip_separators(strict, end)] not in "}]":
        key, value_start = len(members), start
        if strict[opening] == "{":
            key, key_end = _DECODER.raw_decode(strict, start)
            value_start = _skip_separators(strict, key_end)
        end = _DECODER.raw_decode(strict, value_start)[1]
        members.append(_Member(key, start, value_start, end))
    return members


def _find(strict: str, key_path: KeyPath) -> _Member:
    member = _Member("", 0, _skip_separators(strict, 0), len(strict))
    for key in key_path:  # Of two equal keys the last counts, as in every parser.
        member = [child for child in _members(strict, member.value_start) if child.key == key][-1]
    return member


def get(text: str, key_path: Sequence[str]) -> Any:
    """The value at a key path, or None if it is absent. Raises ValueError for bad JSON or another shape."""
    strict = plain_json(text)
    value = json.loads(strict) if strict.strip() else {}
    for depth, key in enumerate(key_path):
        if not isinstance(value, dict):
            raise ValueError(f"{'.'.join(key_path[:depth]) or 'its top level'} is not an object")
        if key not in value:
            return None
        value = value[key]
    return value


def is_bare(text: str, key_path: KeyPath) -> bool:
    """Whether an object in a JSON settings file is empty, and holds not even a comment."""
    member = _find(plain_json(text), key_path)
    return not text[member.value_start + 1 : member.end - 1].strip()


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _insert(text: str, key_path: KeyPath, label: str, value: object) -> str:
    """Inserts a value as the first member, so that none of the user's lines needs a new comma."""
    strict = plain_json(text)
    opening = _find(strict, key_path).value_start
    following = _skip_separators(strict, opening + 1)
    comma = "" if strict[following] in "}]" else ","
    line_end = text.find("\n", opening, following)
    if comma and line_end < 0:
        return f"{text[: opening + 1]}{label}{json.dumps(value)}, {text[opening + 1 :]}"
    indented = re.search(r'^([ \t]+)"', strict, re.MULTILINE)
    step, outer = indented[1] if indented else "  ", _indent_at(text, opening)
    member = f"\n{label}{json.dumps(value, indent=step)}{comma}".replace("\n", f"\n{outer}{step}")
    # A comment on the bracket's line stays there, unless it may run on over the line's end.
    at = opening + 1 if line_end < 0 or "/*" in text[opening:line_end] else line_end
    return text[:at] + member + (f"\n{outer}" if line_end < 0 else "") + text[at:]


def put(text: str, key_path: Sequence[str], value: object) -> str:
    """Sets a value, and creates the objects that lead to it."""
    if not plain_json(text).strip():
        text += "{}\n" if not text or text.endswith("\n") else "\n{}\n"
    *parent, key = key_path
    holder = get(text, parent)
    if holder is None:
        return put(text, parent, {key: value})
    if key not in holder:
        return _insert(text, parent, f"{json.dumps(key)}: ", value)
    return text if holder[key] == value else replace(text, key_path, value)


def replace(text: str, key_path: KeyPath, value: object) -> str:
    member = _find(plain_json(text), key_path)
    return text[: member.value_start] + json.dumps(value) + text[member.end :]


def prepend(text: str, key_path: Sequence[str], item: object) -> str:
    return put(text, key_path, [item]) if get(text, key_path) is None else _insert(text, key_path, "", item)


def remove(text: str, key_path: KeyPath) -> str:
    """Removes one member and one comma. The comments next to them stay."""
    member = _find(plain_json(text), key_path)
    code = without_comments(text)
    after = len(code) - len(code[member.end :].lstrip())
    before = len(code[: member.start].rstrip()) - 1
    head, tail = text[: member.start], text[member.end :]
    if code[after] == ",":
        tail = text[member.end : after] + text[after + 1 :]
    elif code[before] == ",":
        head = text[:before] + text[before + 1 : member.start]
    if head.rstrip(" \t").endswith("\n") and tail.lstrip(" \t").startswith("\n"):
        return head.rstrip(" \t") + tail.lstrip(" \t")[1:]
    return head + tail.removeprefix(" ")
