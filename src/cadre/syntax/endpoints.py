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


def _spans_to_search(row: dict[str, Any], text: str) -> list[tuple[int, int]]:
    """The spans in which a row can match: the whole file for a route, or else the lines with one of its hints."""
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
            for span in _spans_to_search(row, text):
                for match in pattern.finditer(text, *span):
                    offset = match.start() + match[0].startswith("\n")
                    yield offset, row, match.groupdict("") | in_path.groupdict("")


def _block_end(text: str, at: int) -> int:
    """A block ends at the first closing line that is indented like its own first line."""
    indent = re.compile(r"[ \t]*").match(text, text.rfind("\n", 0, at) + 1)
    closing = re.compile(rf"\n{indent[0] if indent else ''}(?:}}|end\b)").search(text, at)
    return closing.start() if closing else -1


def _actions(row: dict[str, Any], groups: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """The HTTP method, the end of the path and the handler's name, for one route or each action of a resource."""
    if "actions" not in row:
        yield groups.get("method") or groups.get("verb", ""), "", groups.get("member", "")
    for action, route in row.get("actions", {}).items():
        if action in (groups["only"] or action) and action not in groups["except"]:
            yield route.partition(" ")[0], route.partition(" ")[2], action


def _by_rows(path: str, language: str, text: str, starts: Sequence[int]) -> Iterator[Endpoint]:
    """The endpoints that the rows find. A prefix applies to its variable, to the block it opens, or to the file."""
    prefixes: dict[str, str] = {}
    blocks: list[tuple[int, str]] = []
    chain, controller_at = "", -1
    matches = _matches(path, language, text)
    for at, row, groups in sorted(matches, key=lambda match: (match[1]["side"] != "mount", match[0])):
        line, group = bisect_right(starts, at), groups.get
        key = group("key") or group("name", "")
        if row["side"] in ("prefix", "mount"):
            key = key.replace("[controller]", group("controller", "").lower())
            prefixes[group("sets", "")], controller_at = f"{prefixes.get(group('on', '?'), '')}/{key}", at
        elif row["side"] == "block":
            blocks.append((_block_end(text, at), key))
        elif row["side"] == "chain":
            chain = f"{prefixes.get(groups['on'], '')}/{key}"
        elif at != controller_at and (chain or not group("chained")):
            outer = [*(prefix for end, prefix in blocks if at < end), prefixes.get(group("on", ""), "")]
            route = chain if group("chained") else "/".join([*outer, group("group", ""), key])
            for method, ending, member in _actions(row, groups):
                offers = row["side"] == "offers"
                url = url_key(f"{route}/{ending}" if offers else key + ("*" if group("more") else ""))
                handler = f"{groups['owner']}#{member}" if group("owner") else ""
                target = url if row["channel"] == "http" else key
                yield Endpoint(row["channel"], offers, target, line, method.upper(), handler)


def endpoints(
    path: str, language: str, text: str, comments: Sequence[tuple[int, int]]
) -> tuple[Endpoint, ...]:
    starts = list(accumulate((len(row) + 1 for row in text.split("\n")), initial=0))
    if len(text) > _LONGEST_MEAN_LINE * len(starts):
        return ()
    detected = list(_by_rows(path, family(language), text, starts))
    if family(language) == "typescript":
        route_lines = {
            endpoint.line for endpoint in detected if endpoint.offers and endpoint.channel == "http"
        }
        for at, method, key in requests_in(text):
            if (line := bisect_right(starts, at)) not in route_lines:
                detected.append(Endpoint("http", False, key, line, method))
    elif language == "ruby" and re.search(r"config/routes(\.rb|/)", path):
        detected = list(rails.routes(text))
    commented = {line for first, last in comments for line in range(first, last + 1)} if detected else ()
    return tuple(dict.fromkeys(endpoint for endpoint in detected if endpoint.line not in commented))
