"""Imports that name a package or a class, whose place follows from a manifest or from convention."""

import re
from collections import defaultdict
from functools import cached_property

from cadre.base.model import Import
from cadre.syntax.imports.repository_paths import Files, folder_of, join, nearest, upwards
from cadre.syntax.manifests import strings, table

_GO_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_SWIFT_SOURCE = re.compile(r"(?:^|/)Sources/([^/]+)/.*\.swift$")
_JVM_SUFFIXES = (".java", ".kt")


class GoImports:
    """A package is the files of its folder, without the tests."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __call__(self, importer: str, imported: Import) -> list[str]:
        for module in upwards(imported.module):
            if (root := nearest(self._modules.get(module, ()), importer)) is not None:
                inside = self._files.inside(join(root, imported.module[len(module) :]))
                return [path for path in inside if path.endswith(".go") and not path.endswith("_test.go")]
        return []

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for path in self._files.named("go.mod"):
            if declared := _GO_MODULE.search(self._files.text(path)):
                modules[declared[1]].append(folder_of(path))
        return modules


class JvmImports:
    """Java and Kotlin: a class is in the file whose path ends with its package and its outermost name."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __call__(self, importer: str, imported: Import) -> list[str]:
        package = imported.module.replace(".", "/")
        return [path for name in imported.names for path in self._find(importer, package, name)]

    def _find(self, importer: str, package: str, name: str) -> list[str]:
        for stem in upwards(f"{package}/{name}"):
            if "/" not in stem:
                break
            candidates = [path for suffix in _JVM_SUFFIXES for path in self._files.ending(stem + suffix)]
            if found := nearest([path for path in candidates if _in_package(path, stem)], importer):
                return [found]
        if name != "*":
            return []
        folders = [folder for folder in self._files.folders_ending(package) if _in_package(folder, package)]
        return [
            path for folder in folders for path in self._files.inside(folder) if path.endswith(_JVM_SUFFIXES)
        ]


def _in_package(path: str, package: str) -> bool:
    """`src/main/java/util/List.java` is not `java.util.List`."""
    return not (
        package.startswith(("java/", "kotlin/")) and re.search(rf"src/\w+/{re.escape(package)}", path)
    )


class PhpImports:
    """By Composer's PSR-4 prefixes, or else by a path that spells the whole name."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __call__(self, importer: str, imported: Import) -> list[str]:
        if not imported.names:
            return [join(folder_of(importer), imported.module)]
        namespace = imported.module.replace("\\", "/").strip("/")
        found = [self._find(importer, f"{namespace}/{name}".replace("\\", "/")) for name in imported.names]
        return [path for path in found if path]

    def _find(self, importer: str, name: str) -> str | None:
        mapped = (
            join(folder, f"{name[len(prefix) :]}.php")
            for prefix in upwards(name)
            for folder in self._prefixes.get(prefix, ())
        )
        return self._files.first(mapped) or nearest(self._files.ending(f"{name}.php"), importer)

    @cached_property
    def _prefixes(self) -> dict[str, list[str]]:
        prefixes: dict[str, list[str]] = defaultdict(list)
        for path in self._files.named("composer.json"):
            for section in ("autoload", "autoload-dev"):
                for prefix, folders in table(self._files.manifest(path), section, "psr-4").items():
                    key = prefix.replace("\\", "/").strip("/")
                    prefixes[key] += [join(folder_of(path), folder) for folder in strings(folders)]
        return prefixes


class SwiftImports:
    """A module is everything under `Sources/<name>/`, as the package manager lays it out."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __call__(self, importer: str, imported: Import) -> list[str]:
        return self._modules.get(imported.module.partition(".")[0], [])

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for path in sorted(self._files.paths):
            if source := _SWIFT_SOURCE.search(path):
                modules[source[1]].append(path)
        return modules


def csharp_using(files: Files, importer: str, imported: Import) -> list[str]:
    """The file named like a class, or the files of the folder named like a namespace."""
    stem = imported.module.replace(".", "/")
    if found := "/" in stem and nearest(files.ending(f"{stem}.cs"), importer):
        return [found]
    folder = nearest(files.folders_ending(stem), importer)
    return [path for path in files.inside(folder) if path.endswith(".cs")] if folder else []
