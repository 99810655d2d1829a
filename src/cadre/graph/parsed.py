"""The calls and base types in files, parsed in a worker and remembered by content.

Workers import this module, so it loads next to nothing.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cadre.base import workers
from cadre.base.model import Reference
from cadre.base.text.paths import shown

if TYPE_CHECKING:
    from cadre.graph.checkout import Checkout

_REMEMBERED_FILES = 2_000
_remembered: dict[tuple[str, str], tuple[Reference, ...]] = {}


def _parse(file: tuple[str, str]) -> tuple[Reference, ...]:
    from cadre.syntax.references import references

    return references(*file)


def references_in(checkout: "Checkout", paths: Iterable[str]) -> dict[str, tuple[Reference, ...]]:
    sources = {path: checkout.source(path) for path in paths}
    found = {
        path: known
        for path, source in sources.items()
        if (known := _remembered.get((path, source.sha256))) is not None
    }
    if len(_remembered) > _REMEMBERED_FILES:
        _remembered.clear()
    unparsed = [(path, source.text) for path, source in sources.items() if path not in found]
    for (path, _), result in workers.each(_parse, unparsed):
        if isinstance(result, workers.Crash):
            checkout.warn(f"The calls in {shown(path)} are missing: {result.reason}.")
            found[path] = ()
        else:
            found[path] = _remembered[path, sources[path].sha256] = result
    return found
