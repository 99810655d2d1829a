"""Shortening output that no filter knows: fold repeats, and keep the head, the errors and the tail."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from cadre.features.shell.clip import is_failure
from cadre.features.shell.parse import Line

_DIGITS = re.compile(r"\d+")
_PROGRESS = re.compile(r"\d%\s*[|\[]|[█▏▎▍▌▋▊▉━░▒▓]{4}|\[[=#]{2,}[=#>. -]*\]|^\s*[⠁-⣿]\s")
_LINE_CHARS = 300
_ERRORS_WITH_CONTEXT = 8


class Allowance(NamedTuple):
    """How many rows of each kind a digest may keep."""

    head: int
    errors: int
    tail: int


class Row(NamedTuple):
    """A line, or consecutive lines that say the same. `first` and `last` are line numbers."""

    text: str
    first: int
    last: int
    size: int
    failed: bool


def shorten(text: str) -> str:
    if len(text) <= _LINE_CHARS + 30:
        return text
    return f"{text[: _LINE_CHARS - 60]} [… {len(text) - _LINE_CHARS:,} characters …] {text[-60:]}"


def render(rows: list[Row], allowances: Sequence[Allowance]) -> list[str]:
    """One digest of the rows for each allowance. Every gap is marked with its line numbers."""
    errors = _ranked_errors(rows)
    return [_digest(rows, errors, allowance) for allowance in allowances]


def plain_rows(lines: Sequence[Line], with_errors: bool) -> list[Row]:
    """One row for each line. Code and search results are not folded, since a digit matters in them."""
    return [Row(text, number, number, 1, with_errors and is_failure(text)) for number, text, _ in lines]


def folded_rows(lines: Sequence[Line]) -> list[Row]:
    """Rows without progress bars, in which lines that are equal or differ only in digits are folded."""
    rows = []
    for _, group in groupby(lines, key=lambda line: _DIGITS.sub("0", line.text)):
        alike = list(group)
        # Checking the first and last line is enough, unless a count such as "1 failed" lies between two of "0 failed".
        failed = any(map(is_failure, {alike[0].text, alike[-1].text}))
        failed = failed or (len(alike) > 2 and is_failure(_DIGITS.sub("1", alike[0].text)))
        if not failed and _PROGRESS.search(alike[0].text):
            continue
        if failed or len(alike) < 5 or alike[0].text == alike[-1].text == alike[1].text:
            for text, equal in groupby(alike, key=lambda line: line.text):
                numbers = [line.number for line in equal]
                rows.append(Row(text, numbers[0], numbers[-1], len(numbers), failed and is_failure(text)))
        else:
            first, *middle, last = alike
            mark = f"[… {len(middle):,} similar lines: {middle[0].number}-{middle[-1].number}]"
            rows.append(Row(first.text, first.number, first.number, 1, False))
            rows.append(Row(mark, middle[0].number, middle[-1].number, 1, False))
            rows.append(Row(last.text, last.number, last.number, 1, False))
    return rows


def _ranked_errors(rows: list[Row]) -> list[int]:
    """The positions of errors, new ones before repeats, so that a thousand retries cannot hide one crash."""
    occurrences: Counter[str] = Counter()
    ranked = []
    for position, row in enumerate(rows):
        if row.failed:
            shape = _DIGITS.sub("0", row.text)
            occurrences[shape] += 1
            ranked.append((occurrences[shape], position))
    return [position for _, position in sorted(ranked)]


def _digest(rows: list[Row], errors: list[int], allowance: Allowance) -> str:
    errors = errors[: allowance.errors]
    kept = {*range(allowance.head), *errors, *range(len(rows) - allowance.tail, len(rows))}
    for position in errors[:_ERRORS_WITH_CONTEXT] if allowance.head else ():
        kept.update(range(position - 2, position + 4))
    shown = []
    for is_kept, group in groupby(range(len(rows)), key=kept.__contains__):
        stretch = [rows[position] for position in group]
        if is_kept:
            for row in stretch:
                repeats = f" [×{row.size:,}]" if row.size > 1 and row.text else ""
                shown.append(shorten(row.text) + repeats)
        else:
            hidden = sum(row.size for row in stretch if row.failed)
            note = f", {hidden:,} with errors" if hidden else ""
            shown.append(f"[… lines {stretch[0].first}-{stretch[-1].last}{note}]")
    return "\n".join(shown).strip("\n")
