"""The repository's paths, indexed in the ways that import resolution looks them up."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

from cadre.syntax.manifests import read_manifest

_MANIFESTS = frozenset({"package.json", "go.mod", "Cargo.toml", "composer.json"})
BUNDLER_FILES = [
    f"{tool}.config.{suffix}"
    for tool in ("vite", "webpack", "svelte", "astro")
    for suffix in ("ts", "js", "mjs", "mts")
]
_COMPILER_CONFIG = re.compile(r"(?:[tj]sconfig|typescript-config)[^/]*(?:/[^/]+)?$")


def is_manifest(path: str) -> bool:
    """Whether a file's content, and not just its presence, can change what imports resolve to."""
    return (
        name_of(path) in _MANIFESTS
        or name_of(path) in BUNDLER_FILES
        or (path.endswith(".json") and bool(_COMPILER_CONFIG.search(path)))
    )


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """A path's folder. The top folder is the empty string."""
    return path.rpartition("/")[0]


def join(folder: str, relative: str) -> str:
    path = posixpath.normpath(f"{folder or '.'}/{relative}")
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, nearest first."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def nearest(candidates: Iterable[str], importer: str) -> str | None:
    """The candidate that shares most folders with the importer; among equals, the shallowest."""
    home = importer.split("/")

    def distance(path: str) -> tuple[int, int, str]:
        return -len(posixpath.commonprefix([home, path.split("/")])), path.count("/"), path

    return min(candidates, key=distance, default=None)


class Files:
    def __init__(self, paths: Collection[str], read: Callable[[str], str | None]) -> None:
        self.paths = frozenset(paths)
        self.read = read
        self._texts: dict[str, str] = {}
        self._manifests: dict[str, dict[str, Any]] = {}

    def first(self, candidates: Iterable[str]) -> str | None:
        return next(filter(self.paths.__contains__, candidates), None)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def inside(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        return self._by_folder.get(folder, [])

    def ending(self, tail: str) -> list[str]:
        return [path for path in self.named(name_of(tail)) if f"/{path}".endswith(f"/{tail}")]

    def folders_ending(self, tail: str) -> list[str]:
        """The folders whose path ends with `tail`. Dots count as separators, as in `App.Core/Models`."""
        folders = self._folders_by_name.get(name_of(tail), [])
        return [folder for folder in folders if f"/{folder}".replace(".", "/").endswith(f"/{tail}")]

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = (self.read(path) or "") if path in self.paths and is_manifest(path) else ""
        return self._texts[path]

    def manifest(self, path: str) -> dict[str, Any]:
        """A manifest's parsed content. A broken or missing one gives an empty table."""
        if path not in self._manifests:
            self._manifests[path] = read_manifest(path, self.text(path))
        return self._manifests[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self.paths, name_of)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self.paths, folder_of)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _grouped(self._by_folder, lambda folder: name_of(folder).rpartition(".")[2])


def _grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in sorted(paths):
        groups[key(path)].append(path)
    return groups
