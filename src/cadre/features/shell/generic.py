"""The treatment for output that no filter knows: fold repeats, and keep the head, the errors and the tail."""

import re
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
    head: int
    errors: int
    tail: int


class _Run(NamedTuple):
    """Lines that follow each other and say the same."""

    text: str
    first: int
    last: int
    size: int
    failed: bool


def shorten(text: str) -> str:
    if len(text) <= _LINE_CHARS + 30:
        return text
    return f"{text[: _LINE_CHARS - 60]} [… {len(text) - _LINE_CHARS:,} characters …] {text[-60:]}"


def digests(lines: Sequence[Line], *allowances: Allowance) -> list[str]:
    """One rendering for each allowance. Every gap is marked with its line numbers."""
    runs = _fold(lines)
    errors = _ranked_errors(runs)
    return [_digest(runs, errors, allowance) for allowance in allowances]


def excerpts(lines: Sequence[Line], *allowances: Allowance) -> list[str]:
    """Shortens output without folding similar lines. It is for code and search results, in which a digit matters."""
    with_errors = any(allowance.errors for allowance in allowances)
    runs = [_Run(text, number, number, 1, with_errors and is_failure(text)) for number, text, _ in lines]
    errors = _ranked_errors(runs)
    return [_digest(runs, errors, allowance) for allowance in allowances]


def _fold(lines: Sequence[Line]) -> list[_Run]:
    runs = []
    for _, group in groupby(lines, key=lambda line: _DIGITS.sub("0", line.text)):
        alike = list(group)
        # Only digits differ, so both ends speak for the rest, but for counts such as "0 failed" and "1 failed".
        failed = any(map(is_failure, {alike[0].text, alike[-1].text})) or (
            len(alike) > 2 and is_failure(_DIGITS.sub("1", alike[0].text))
        )
        if not failed and _PROGRESS.search(alike[0].text):
            continue
        if failed or len(alike) < 5 or alike[0].text == alike[-1].text == alike[1].text:
            for text, equal in groupby(alike, key=lambda line: line.text):
                numbers = [line.number for line in equal]
                runs.append(_Run(text, numbers[0], numbers[-1], len(numbers), failed and is_failure(text)))
        else:
            first, *middle, last = alike
            mark = f"[… {len(middle):,} similar lines: {middle[0].number}-{middle[-1].number}]"
            runs.append(_Run(first.text, first.number, first.number, 1, False))
            runs.append(_Run(mark, middle[0].number, middle[-1].number, 1, False))
            runs.append(_Run(last.text, last.number, last.number, 1, False))
    return runs


def _ranked_errors(runs: list[_Run]) -> list[int]:
    """The positions of errors, the first of each sort first: a thousand retries must not hide one crash."""
    seen: dict[str, int] = {}
    ranked = []
    for position, run in enumerate(runs):
        if run.failed:
            sort = _DIGITS.sub("0", run.text)
            seen[sort] = seen.get(sort, 0) + 1
            ranked.append((seen[sort], position))
    return [position for _, position in sorted(ranked)]


def _digest(runs: list[_Run], errors: list[int], allowance: Allowance) -> str:
    kept = {
        *range(allowance.head),
        *range(len(runs) - allowance.tail, len(runs)),
        *errors[: allowance.errors],
    }
    for position in errors[: min(_ERRORS_WITH_CONTEXT, allowance.errors) if allowance.head else 0]:
        kept.update(range(position - 2, position + 4))
    shown = []
    for is_kept, group in groupby(range(len(runs)), key=kept.__contains__):
        stretch = [runs[position] for position in group]
        if is_kept:
            shown += [
                shorten(run.text) + (f" [×{run.size:,}]" if run.size > 1 and run.text else "")
                for run in stretch
            ]
        else:
            hidden = sum(run.size for run in stretch if run.failed)
            note = f", {hidden:,} with errors" if hidden else ""
            shown.append(f"[… lines {stretch[0].first}-{stretch[-1].last}{note}]")
    return "\n".join(shown).strip("\n")
