"""All the keys of a file of settings or translations. The index holds only the outer ones."""

import re
from collections.abc import Iterator
from typing import Any

from cadre.syntax.manifests import read_manifest

_KEY = re.compile(r"""(\s*)(?:- )?(["']?)([\w$][\w$.:-]*?)\2\s*(?::(?:\s|$|(?<=["']:))|=>|=)""")
_SECTION = re.compile(r"\[+([\w.-]+)\]+\s*$")


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        yield prefix + key
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else ()


def keys_of(path: str, text: str) -> dict[str, int]:
    """Each dotted key with its line. Nesting is read from indentation, so this serves YAML, PHP and scripts alike."""
    lines, section, around = dict[str, int](), "", list[tuple[int, str]]()
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _SECTION.match(line):
            section, around = f"{heading[1]}.", []
        elif key := _KEY.match(line):
            around = [outer for outer in around if outer[0] < len(key[1])] + [(len(key[1]), key[3])]
            lines.setdefault(section + ".".join(name for _, name in around), number)
    if path.endswith((".json", ".toml")) and (table := read_manifest(path, text)):
        return {key: lines.get(key, 1) for key in _flattened(table)}
    return lines
