"""Parsing locations in the forms that replies print: `a.py:10-40,52-60`, `a.py:88` and `a.py::name`."""

import re
from contextlib import suppress

from cadre.base.errors import CadreError
from cadre.base.text import paths
from cadre.features.read.request import ReadRequest
from cadre.govern.packing import CONTAINERS
from cadre.workspace.workspace import Workspace

_LOCATION = re.compile(r"(.+?)(?:::(.+)|(?::|#L)(\d{1,9}(?:-L?\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*):?)")
_LONGEST_DEFINITION = 150
_LONGEST_CONTAINER = 60
_CONTEXT_LINES = 15


def _exists(workspace: Workspace, given: str) -> bool:
    with suppress(CadreError, OSError):
        return (workspace.repo.root / paths.to_os(workspace.resolve(given))).exists()
    return False


def _span_around(workspace: Workspace, given: str, line: int) -> tuple[int, int]:
    """The range of the definition that holds the line. If that is long, a few lines on either side instead."""
    with suppress(CadreError):
        if (path := workspace.resolve(given)) in workspace.view.files:
            owner = workspace.graph.enclosing_symbol(path, line).definition
            longest = _LONGEST_CONTAINER if owner.kind in CONTAINERS else _LONGEST_DEFINITION
            if owner.end - owner.start < longest:
                return min(owner.start, line), max(owner.end, line)
    return max(line - _CONTEXT_LINES, 1), line + 2 * _CONTEXT_LINES


def expand_locations(workspace: Workspace, request: ReadRequest) -> list[ReadRequest]:
    """A request for each space-separated location in `request.path`, unless a file has that very name."""
    if not re.search(r"[:#\s]", request.path) or _exists(workspace, request.path):
        return [request]
    words = [word.rstrip(",;") for word in request.path.split()]
    word_paths = (match[1] if (match := _LOCATION.fullmatch(word)) else word for word in words)
    if len(words) > 1 and any(_exists(workspace, path) for path in word_paths):
        return [part for word in words for part in expand_locations(workspace, request._replace(path=word))]
    if not (location := _LOCATION.fullmatch(request.path)):
        return [request]
    path, symbol, line_list = location.groups()
    request = request._replace(path=path, is_numbered=True)
    if symbol:
        return [request._replace(symbols=(symbol, *request.symbols))]
    ranges = ([int(number) for number in re.findall(r"\d+", part)] for part in line_list.split(","))
    spans = (ends if len(ends) > 1 else _span_around(workspace, path, ends[0]) for ends in ranges)
    return [request._replace(start=start, end=end) for start, end in spans]
