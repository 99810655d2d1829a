"""Output filters, as read from the TOML files in `filters/`. docs/commands.md describes the keys."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

Pattern = re.Pattern[str]
_NEVER = re.compile("(?!)")


@dataclass(frozen=True)
class BlockRule:
    start: Pattern
    role: str = "failure"
    head: str = "{start}"
    fields: tuple[Pattern, ...] = ()
    continues: Pattern = _NEVER  # The TOML key is `while`.
    until: Pattern | None = None
    drop: Pattern = _NEVER
    unless: Pattern = _NEVER
    printed: Pattern = _NEVER
    shares_next: bool = False
    opaque: bool = False
    suggests: Pattern = _NEVER
    suggested: Pattern = _NEVER


@dataclass(frozen=True)
class Filter:
    name: str
    commands: tuple[str, ...] = ()
    detect: Pattern = _NEVER
    summary: Pattern = _NEVER
    noise: Pattern = _NEVER
    context: Pattern = _NEVER
    sections: tuple[Pattern, ...] = ()
    blocks: tuple[BlockRule, ...] = ()


def for_output(text: str) -> list[Filter]:
    """The filters that recognise part of an output. Going by the output finds a program behind any wrapper."""
    detectable = (filter_ for filter_ in all_filters() if filter_.detect is not _NEVER)
    return [filter_ for filter_ in detectable if filter_.detect.search(text)]


def for_command(name: str) -> list[Filter]:
    return [filter_ for filter_ in all_filters() if name in filter_.commands]


@cache
def all_filters() -> list[Filter]:
    filters = []
    for file in sorted((files(__package__) / "filters").iterdir(), key=lambda file: file.name):
        table = tomllib.loads(file.read_text(encoding="utf-8"))
        commands = tuple(table.pop("commands", ()))
        blocks = tuple(_block_rule(block) for block in table.pop("blocks", ()))
        sections = tuple(map(_compile, table.pop("sections", ())))
        patterns = {key: _compile(value) for key, value in table.items()}
        name = file.name.removesuffix(".toml")
        filters.append(Filter(name, commands, sections=sections, blocks=blocks, **patterns))
    return filters


def _block_rule(table: dict[str, Any]) -> BlockRule:
    if "while" in table:
        table["continues"] = table.pop("while")
    for key in table.keys() - {"role", "head", "fields", "shares_next", "opaque"}:
        table[key] = _compile(table[key])
    table["fields"] = tuple(map(_compile, table.get("fields", ())))
    return BlockRule(**table)


def _compile(patterns: str | list[str]) -> Pattern:
    return re.compile(patterns if isinstance(patterns, str) else "|".join(patterns), re.MULTILINE)
