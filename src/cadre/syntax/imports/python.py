"""Resolving Python imports. The folders on `sys.path` are guessed from the repository's layout."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from cadre.base.model import Import
from cadre.syntax.imports.repository_paths import Files, folder_of, join, name_of, nearest, upwards

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
_SOURCE_FOLDERS = ("", "src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
# Packages in such places are not installed, and are often named after the libraries that they stand in for.
_NOT_INSTALLED = re.compile(
    r"(?:^|/)(?:_*(?:tests?|testing|test_?data|fixtures?|mocks?|stubs|examples?|docs?|vendor(?:ed)?)_*"
    r"|third_?party|extern(?:als?)?|site-packages|node_modules)(?:/|$)"
)


class PythonImports:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._module = cache(self._find_module)
        self._roots = cache(self._find_roots)

    def __call__(self, importer: str, imported: Import) -> list[str]:
        dotted = imported.module.lstrip(".")
        relative = dotted.replace(".", "/")
        folder = folder_of(importer)
        if dots := len(imported.module) - len(dotted):
            return self._imported_files(join(folder, "../" * (dots - 1) + relative), imported.names)
        top = dotted.partition(".")[0]
        if top in sys.stdlib_module_names:
            return self._imported_files(relative, imported.names)
        for root in self._search_path(folder, top):
            if paths := self._imported_files(f"{root}/{relative}" if root else relative, imported.names):
                return paths
        return []

    def _imported_files(self, stem: str, names: tuple[str, ...]) -> list[str]:
        """The submodules among the names, and the module itself if anything else is taken from it."""
        prefix = f"{stem}/" if stem else ""
        module = self._module(stem)
        paths = [self._module(prefix + name) or module for name in names] or [module]
        return [path for path in paths if path]

    def _find_module(self, stem: str) -> str | None:
        return self._files.first((stem + ending).lstrip("/") for ending in _ENDINGS)

    def _find_roots(self, folder: str, top: str) -> list[str]:
        """The folders above the importer that may be on its `sys.path` and hold `top`, nearest first."""
        return [
            root
            for above in upwards(folder)
            if not (above and self._is_package(above))
            for root in (f"{above}/{source}".strip("/") for source in _SOURCE_FOLDERS)
            if top in self._entries.get(root, ()) and not (root and self._is_package(root))
        ]

    def _search_path(self, folder: str, top: str) -> Iterator[str]:
        """The folders above the importer that hold `top`, then those of the repository's other projects."""
        yield from (roots := self._roots(folder, top))
        others = [root for root in self._installed.get(top, ()) if root not in roots]
        if (best := nearest(others, folder)) is not None:
            yield from (best, *(root for root in others if root != best))

    def _is_package(self, folder: str) -> bool:
        # A `src` folder that holds one package and nothing else is on the path, even if it has an `__init__.py`.
        inside = self._entries.get(folder, set()) - {"__init__"} if name_of(folder) == "src" else ()
        only_wraps_a_package = len(inside) == 1 and all(
            f"{folder}/{name}/__init__.py" in self._files.paths for name in inside
        )
        return f"{folder}/__init__.py" in self._files.paths and not only_wraps_a_package

    @cached_property
    def _entries(self) -> dict[str, set[str]]:
        """For each folder, the modules and the folders with Python in them that it holds."""
        entries: dict[str, set[str]] = defaultdict(set)
        for path in self._files.paths:
            if path.endswith(_ENDINGS):
                folder, _, name = path.rpartition(".")[0].rpartition("/")
                while name and name not in entries[folder]:
                    entries[folder].add(name)
                    folder, _, name = folder.rpartition("/")
        return entries

    @cached_property
    def _installed(self) -> dict[str, list[str]]:
        """For each top-level name that the repository's projects offer, the folders that hold it."""
        offered = {
            (name, root)
            for project_file in _PROJECT_FILES
            for project in self._files.named(project_file)
            for root in (join(folder_of(project), source) for source in _SOURCE_FOLDERS)
            for name in self._entries.get(root, ())
        }
        for marker in self._files.named("__init__.py"):
            package = folder_of(marker)
            if not any(map(self._is_package, upwards(folder_of(package)))):
                offered.add((name_of(package), folder_of(package)))
        roots = defaultdict(list)
        for name, root in sorted(offered):
            if not _NOT_INSTALLED.search(root) and not self._is_package(root):
                roots[name].append(root)
        return roots
