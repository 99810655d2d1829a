"""Finding the routes, requests, events, templates and keys of a file, by the rows of `frameworks.toml`."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from cadre.base.model import Endpoint
from cadre.syntax import rails
from cadre.syntax.languages import family
from cadre.syntax.urls import requests_in, url_key

_LONGEST_MEAN_LINE = 300


@cache
def frameworks() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("frameworks.toml").read_text(encoding="utf-8"))


def _stretches(row: dict[str, Any], text: str) -> list[tuple[int, int]]:
    """A route's hint may stand anywhere in the file. Any other stands in its statement, so its line is enough."""
    if row["side"] != "asks" and row.get("channel") != "event":
        return [(0, len(text))]
    lines = set()
    for hint in row["hints"]:
        at = text.find(hint)
        while at >= 0:
            end = text.find("\n", at) + 1 or len(text)
            lines.add((text.rfind("\n", 0, at) + 1, end))
            at = text.find(hint, end)
    return sorted(lines)


def _matches(path: str, language: str, text: str) -> Iterator[tuple[int, dict[str, Any], dict[str, str]]]:
    for row in frameworks()["row"]:
        applies = language in row["families"] and any(hint in text for hint in row["hints"])
        if applies and (in_path := re.search(row.get("path", ""), path)):
            pattern = re.compile(row["pattern"])
            for found in (each for span in _stretches(row, text) for each in pattern.finditer(text, *span)):
                yield (
                    found.start() + found[0].startswith("\n"),
                    row,
                    found.groupdict("") | in_path.groupdict(""),
                )


def _by_rows(path: str, language: str, text: str, starts: Sequence[int]) -> Iterator[Endpoint]:
    """A prefix belongs to the variable that it is assigned to, to the block that it opens, or to the file."""
    prefixes: dict[str, str] = {}
    blocks: list[tuple[int, str]] = []
    for at, row, groups in sorted(_matches(path, language, text), key=lambda match: match[0]):
        line, part = bisect_right(starts, at), groups.get
        key = part("key") or part("name", "")
        if row["side"] == "prefix":
            prefixes[part("sets", "")] = f"{prefixes.get(part('on', '?'), '')}/{key}"
        elif row["side"] == "block":
            indent = re.compile(r"[ \t]*").match(text, starts[line - 1])
            end = text.find(f"\n{indent[0] if indent else ''}}}", at)
            blocks.append((end, key))
        else:
            offers = row["side"] == "offers"
            if row["channel"] == "http":
                outer = [*(each for end, each in blocks if at < end), prefixes.get(part("on", ""), "")]
                key = url_key(
                    "/".join([*outer, part("group", ""), key])
                    if offers
                    else key + ("*" if part("more") else "")
                )
            handler = f"{groups['owner']}#{part('member', '')}" if part("owner") else ""
            yield Endpoint(
                row["channel"], offers, key, line, (part("method") or part("verb", "")).upper(), handler
            )


def endpoints(
    path: str, language: str, text: str, comments: Sequence[tuple[int, int]]
) -> tuple[Endpoint, ...]:
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    if len(text) > _LONGEST_MEAN_LINE * len(starts):
        return ()
    found = list(_by_rows(path, family(language), text, starts))
    if family(language) == "typescript":
        routes = {each.line for each in found if each.offers and each.channel == "http"}
        asked = ((bisect_right(starts, at), method, key) for at, method, key in requests_in(text))
        found += [
            Endpoint("http", False, key, line, method) for line, method, key in asked if line not in routes
        ]
    elif language == "ruby" and re.search(r"config/routes(\.rb|/)", path):
        found = list(rails.routes(text))
    commented = {line for first, last in comments for line in range(first, last + 1)} if found else ()
    return tuple(dict.fromkeys(each for each in found if each.line not in commented))
