"""Formatting text for replies, in ways that keep users' text apart from the reply's structure."""

import re
from collections.abc import Sequence

_BACKTICKS = re.compile("`{3,}")


def fenced(text: str, language: str = "") -> str:
    """Wraps text in a code block whose fence is longer than any fence inside the text."""
    fence = "`" * (max(map(len, _BACKTICKS.findall(text)), default=2) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def numbered(lines: Sequence[str], first: int) -> str:
    """Prefixes each line with its number. Blank lines stay empty."""
    return "\n".join(f"{number}\t{line}" if line.strip() else "" for number, line in enumerate(lines, first))
