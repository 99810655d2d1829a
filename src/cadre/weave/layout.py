"""Lays out a briefing as Markdown."""

from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import NamedTuple

from cadre.base.text import tokens
from cadre.base.text.quoting import fenced


class Excerpt(NamedTuple):
    label: str
    """The path and the line range."""
    partial_of: str
    """Names the definitions of which the excerpt shows only a part."""
    language: str
    text: str
    footnotes: Sequence[str] = ()


class BriefingParts(NamedTuple):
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


def _lines(parts: BriefingParts) -> Iterator[str]:
    if parts.drift_warning:
        yield from ("## Drift Warning", parts.drift_warning, "")
    yield from ("## Project State", parts.state, "", "## Architecture", *parts.notes)
    yield from (f"{number}. {file}" for number, file in enumerate(parts.files, 1))
    for excerpt in parts.excerpts:
        heading = f"### {excerpt.label}" + (f" {excerpt.partial_of}" if excerpt.partial_of else "")
        yield from ("", heading, fenced(excerpt.text, excerpt.language), *excerpt.footnotes)
    if parts.others:
        yield from ("", "Also likely:", *parts.others)
    if parts.related:
        yield from ("", *parts.related)
    if parts.decisions:
        yield from ("", "## Architecture Decisions")
        yield from (f"- {indent(decision, '    ').lstrip()}" for decision in parts.decisions)


def _summary(parts: BriefingParts, used: int) -> str:
    advice = f" Left out: {', '.join(parts.left_out)}; read the places above, or raise the budget."
    return f"## Budget Summary\n{used} of {parts.budget} tokens.{advice if parts.left_out else ''}"


def lay_out(parts: BriefingParts) -> str:
    body = "\n".join(_lines(parts)) + "\n\n"
    used = before_summary = tokens.count(body)
    # The summary's total includes the summary itself, so it is recounted until its digits stop growing.
    for _ in range(3):
        summary = _summary(parts, used)
        used = before_summary + tokens.count(summary)
    return body + summary
