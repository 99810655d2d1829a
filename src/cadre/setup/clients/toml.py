"""Editing TOML in place. Each edit is read back, and counts only if nothing else has changed its meaning."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError


def _assign(root: Any, route: Sequence[str], value: Any) -> Any:
    holder = reduce(lambda table, key: table.setdefault(key, {}), route[:-1], root)
    if value is None:
        del holder[route[-1]]
    else:
        holder[route[-1]] = value
    return root


def _by_hand(text: str, route: Sequence[str], value: Any) -> Iterator[str]:
    """tomlkit may put a new table above keys that then fall into it, and deletes the comments after a table."""
    if value is None:
        header = rf"^\[{re.escape('.'.join(route))}(?:\.[\w.]+)?\].*\n?"
        table = re.compile(rf"(?:^\n)?{header}(?:(?![ \t]*\[).*\n?)*", re.MULTILINE)
        yield table.sub(lambda found: "".join(re.findall(r"(?m)^[ \t]*#.*\n?", found[0])), text)
    elif isinstance(value, dict):
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        yield f"{text}{gap}[{'.'.join(route)}]\n{tomlkit.dumps(value)}"


def _by_library(text: str, route: Sequence[str], value: Any) -> Iterator[str]:
    with suppress(TOMLKitError):
        yield tomlkit.dumps(_assign(tomlkit.parse(text), route, value))


def put(text: str, route: Sequence[str], value: Any) -> str:
    """None deletes. Raises ValueError for bad TOML, or if the edit cannot be made safely."""
    read = partial(tomllib.loads, parse_float=str)  # nan would not equal itself
    expected = _assign(read(text), route, value)
    for edit in _by_hand, _by_library:
        for edited in edit(text, route, value):
            with suppress(tomllib.TOMLDecodeError):
                if {route[0]: {}} | read(edited) == expected:
                    return edited
    raise ValueError(f"{route[0]} is written in a way that cf cannot change safely; make it a [table]")
