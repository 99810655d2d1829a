"""Editing TOML in place. Each edit is parsed again, and is accepted only if no other value has changed."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def _assign(root: Any, key_path: Sequence[str], value: Any) -> Any:
    parent = reduce(lambda table, key: table.setdefault(key, {}), key_path[:-1], root)
    if value is None:
        del parent[key_path[-1]]
    else:
        parent[key_path[-1]] = value
    return root


def _edit_as_text(text: str, key_path: Sequence[str], value: Any) -> Iterator[str]:
    """Append or delete a whole table. tomlkit may put a new table above other keys, and drops comments after one."""
    if value is None:
        header = rf"^\[{re.escape('.'.join(key_path))}(?:\.[\w.]+)?\].*\n?"
        table = re.compile(rf"(?:^\n)?{header}(?:(?![ \t]*\[).*\n?)*", re.MULTILINE)
        yield table.sub(lambda match: "".join(re.findall(r"(?m)^[ \t]*#.*\n?", match[0])), text)
    elif isinstance(value, dict):
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        yield f"{text}{gap}[{'.'.join(key_path)}]\n{tomlkit.dumps(value)}"


def _edit_with_tomlkit(text: str, key_path: Sequence[str], value: Any) -> Iterator[str]:
    with suppress(TOMLKitError):
        yield tomlkit.dumps(_assign(tomlkit.parse(text), key_path, value))


def put(text: str, key_path: Sequence[str], value: Any) -> str:
    """Set the value at `key_path`. None deletes it. Raises ValueError for bad TOML or an unsafe edit."""
    read = partial(tomllib.loads, parse_float=str)  # nan would not equal itself
    expected = _assign(read(text), key_path, value)
    for edit in _edit_as_text, _edit_with_tomlkit:
        for edited in edit(text, key_path, value):
            with suppress(tomllib.TOMLDecodeError):
                if {key_path[0]: {}} | read(edited) == expected:
                    return edited
    raise ValueError(f"{key_path[0]} is written in a way that cf cannot change safely; make it a [table]")
