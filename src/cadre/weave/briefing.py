"""Rendering a briefing. Users' text reaches the templates only as values, so it is never evaluated."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2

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


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["fenced"] = fenced
    return environment


def weave(sheet: Sheet) -> str:
    body = _templates().get_template("briefing.md.j2").render(sheet=sheet)
    used = before_summary = tokens.count(body)
    # The summary states a total that includes itself; that settles once the number stops growing.
    for _ in range(3):
        summary = _templates().get_template("summary.md.j2").render(sheet._asdict(), used=used).rstrip()
        used = before_summary + tokens.count(summary)
    return body + summary
