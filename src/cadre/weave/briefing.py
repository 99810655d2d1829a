"""Lays out a briefing as Markdown."""

from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import NamedTuple

from cadre.base.text import tokens
from cadre.base.text.quoting import fenced


class Excerpt(NamedTuple):
    label: str
    """The path and the line range."""
    cuts: str
    """Names the definitions of which this is only a part."""
    language: str
    text: str
    flags: Sequence[str] = ()


class Sheet(NamedTuple):
    state: str
    drift_warning: str
    notes: Sequence[str]
    files: Sequence[str]
    excerpts: Sequence[Excerpt]
    others: Sequence[str]
    related: Sequence[str]
    decisions: Sequence[str]
    left_out: Sequence[str]
    budget: int


def _lines(sheet: Sheet) -> Iterator[str]:
    if sheet.drift_warning:
        yield from ("## Drift Warning", sheet.drift_warning, "")
    yield from ("## Project State", sheet.state, "", "## Architecture", *sheet.notes)
    yield from (f"{number}. {file}" for number, file in enumerate(sheet.files, 1))
    for excerpt in sheet.excerpts:
        heading = f"### {excerpt.label} {excerpt.cuts}" if excerpt.cuts else f"### {excerpt.label}"
        yield from ("", heading, fenced(excerpt.text, excerpt.language), *excerpt.flags)
    if sheet.others:
        yield from ("", "Also likely:", *sheet.others)
    if sheet.related:
        yield from ("", *sheet.related)
    if sheet.decisions:
        yield from ("", "## Architecture Decisions")
        yield from (f"- {indent(decision, '    ').lstrip()}" for decision in sheet.decisions)


def _summary(sheet: Sheet, used: int) -> str:
    advice = f" Left out: {', '.join(sheet.left_out)}; read the places above, or raise the budget."
    return f"## Budget Summary\n{used} of {sheet.budget} tokens.{advice if sheet.left_out else ''}"


def weave(sheet: Sheet) -> str:
    body = "\n".join(_lines(sheet)) + "\n\n"
    used = before_summary = tokens.count(body)
    # The summary states a total that includes itself; that settles once the number stops growing.
    for _ in range(3):
        summary = _summary(sheet, used)
        used = before_summary + tokens.count(summary)
    return body + summary
