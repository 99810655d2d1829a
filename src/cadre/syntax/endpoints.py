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


def _block_end(text: str, at: int) -> int:
    """A block ends at the first closing line that is indented like its own first line."""
    indent = re.compile(r"[ \t]*").match(text, text.rfind("\n", 0, at) + 1)
    closing = re.compile(rf"\n{indent[0] if indent else ''}(?:}}|end\b)").search(text, at)
    return closing.start() if closing else -1


def _actions(row: dict[str, Any], groups: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """The method, the end of the path and the handler's member: of one route, or of each action of a resource."""
    if "actions" not in row:
        yield groups.get("method") or groups.get("verb", ""), "", groups.get("member", "")
    for action, route in row.get("actions", {}).items():
        if action in (groups["only"] or action) and action not in groups["except"]:
            yield route.partition(" ")[0], route.partition(" ")[2], action


def _by_rows(path: str, language: str, text: str, starts: Sequence[int]) -> Iterator[Endpoint]:
    """A prefix belongs to the variable that it is assigned to, to the block that it opens, or to the file."""
    prefixes: dict[str, str] = {}
    blocks: list[tuple[int, str]] = []
    chain, controller_at = "", -1
    for at, row, groups in sorted(
        _matches(path, language, text), key=lambda match: (match[1]["side"] != "mount", match[0])
    ):
        line, part = bisect_right(starts, at), groups.get
        key = part("key") or part("name", "")
        if row["side"] in ("prefix", "mount"):
            key = key.replace("[controller]", part("controller", "").lower())
            prefixes[part("sets", "")], controller_at = f"{prefixes.get(part('on', '?'), '')}/{key}", at
        elif row["side"] == "block":
            blocks.append((_block_end(text, at), key))
        elif row["side"] == "chain":
            chain = f"{prefixes.get(groups['on'], '')}/{key}"
        elif at != controller_at and (chain or not part("chained")):
            outer = [*(prefix for end, prefix in blocks if at < end), prefixes.get(part("on", ""), "")]
            route = chain if part("chained") else "/".join([*outer, part("group", ""), key])
            for method, ending, member in _actions(row, groups):
                offers = row["side"] == "offers"
                url = url_key(f"{route}/{ending}" if offers else key + ("*" if part("more") else ""))
                handler = f"{groups['owner']}#{member}" if part("owner") else ""
                yield Endpoint(
                    row["channel"],
                    offers,
                    url if row["channel"] == "http" else key,
                    line,
                    method.upper(),
                    handler,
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
