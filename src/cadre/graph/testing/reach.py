"""The files that a change can reach through imports, and by which way."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from cadre.store.view import View

# In these languages the files of a package see each other without an import.
_SHARED_SCOPE = (".go", ".java", ".kt", ".cs", ".swift")
_SOURCE_SET = re.compile(r"\bsrc/\w+/(?:java|kotlin)/|\.?(?:Unit)?Tests?(?=/)|\b(?:Sources|src|tests?)/")


class Link(NamedTuple):
    hops: int
    origin: str
    """The changed file."""
    via: str = ""
    """The next file on the way to the changed file."""
    imported: bool = True
    """False where `via` is in scope without an import: it is in the same package, or is a `conftest.py`."""


def _package(path: str) -> str:
    """The folder of a file's package. A test folder counts as the package that it mirrors, except in Go."""
    return (path if path.endswith(".go") else _SOURCE_SET.sub("", path)).rpartition("/")[0]


def shares_scope(one: str, other: str) -> bool:
    return one.endswith(_SHARED_SCOPE) and _package(one) == _package(other)


def reach(view: View, changed: Collection[str], suite: Collection[str]) -> dict[str, Link]:
    """The files that depend on the changed files, each with its shortest way there. Earlier changed files win ties."""
    packages = defaultdict(list)
    for path in view.files:
        if path.endswith(_SHARED_SCOPE):
            packages[_package(path)].append(path)

    def implicit_users(path: str) -> list[str]:
        if path.rpartition("/")[2] == "conftest.py":
            return sorted(test for test in suite if test.startswith(path.removesuffix("conftest.py")))
        return packages.pop(_package(path), []) if path.endswith(_SHARED_SCOPE) and path not in suite else []

    links = {path: Link(0, path) for path in changed}
    frontier = list(links)
    while frontier:
        order = {path: position for position, path in enumerate(frontier)}
        steps = [(*edge, True) for edge in sorted(view.edges_to(frontier), key=lambda edge: order[edge[1]])]
        steps += [(user, path, False) for path in frontier for user in implicit_users(path)]
        frontier = []
        for user, used, imported in steps:
            if user not in links:
                links[user] = Link(links[used].hops + 1, links[used].origin, used, imported)
                frontier.append(user)
    return links


def unreached(view: View, paths: Collection[str], suite: Collection[str]) -> set[str]:
    """The files among `paths` that no test imports, however indirectly."""
    seen = {*suite, *(path for path in view.files if path.endswith("conftest.py"))}
    frontier, left = list(seen), set(paths) - seen
    while frontier and left:
        packages = {_package(path) for path in frontier if path.endswith(_SHARED_SCOPE)}
        frontier = list({imported for _, imported in view.edges_from(frontier)} - seen)
        seen.update(frontier)
        left = left - seen
        left -= {path for path in left if path.endswith(_SHARED_SCOPE) and _package(path) in packages}
    return left
