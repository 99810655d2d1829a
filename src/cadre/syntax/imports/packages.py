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


class PackageImports:
    def __init__(self, files: Files) -> None:
        self._files = files

    def go(self, importer: str, imported: Import) -> list[str]:
        """A Go package is the files of its folder, without the tests."""
        for module in upwards(imported.module):
            if (root := nearest(self._go_modules.get(module, ()), importer)) is not None:
                inside = self._files.inside(join(root, imported.module[len(module) :]))
                return [path for path in inside if path.endswith(".go") and not path.endswith("_test.go")]
        return []

    @cached_property
    def _go_modules(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for path in self._files.named("go.mod"):
            if declared := _GO_MODULE.search(self._files.text(path)):
                modules[declared[1]].append(folder_of(path))
        return modules

    def jvm(self, importer: str, imported: Import) -> list[str]:
        """A Java or Kotlin class is in the file whose path ends with its package and its outermost name."""
        package = imported.module.replace(".", "/")
        return [path for name in imported.names for path in self._jvm_files(importer, package, name)]

    def _jvm_files(self, importer: str, package: str, name: str) -> list[str]:
        for stem in upwards(f"{package}/{name}"):
            if "/" not in stem:
                break
            candidates = [path for suffix in _JVM_SUFFIXES for path in self._files.ending(stem + suffix)]
            if file := nearest([path for path in candidates if _in_package(path, stem)], importer):
                return [file]
        if name != "*":
            return []
        folders = [folder for folder in self._files.folders_ending(package) if _in_package(folder, package)]
        paths = (path for folder in folders for path in self._files.inside(folder))
        return [path for path in paths if path.endswith(_JVM_SUFFIXES)]

    def php(self, importer: str, imported: Import) -> list[str]:
        """A PHP class is found by Composer's PSR-4 prefixes, or else by a path that spells its whole name."""
        if not imported.names:
            return [join(folder_of(importer), imported.module)]
        namespace = imported.module.replace("\\", "/").strip("/")
        classes = (f"{namespace}/{name}".replace("\\", "/") for name in imported.names)
        return [path for name in classes if (path := self._php_file(importer, name))]

    def _php_file(self, importer: str, name: str) -> str | None:
        mapped = (
            join(folder, f"{name[len(prefix) :]}.php")
            for prefix in upwards(name)
            for folder in self._php_prefixes.get(prefix, ())
        )
        return self._files.first(mapped) or nearest(self._files.ending(f"{name}.php"), importer)

    @cached_property
    def _php_prefixes(self) -> dict[str, list[str]]:
        prefixes: dict[str, list[str]] = defaultdict(list)
        for path in self._files.named("composer.json"):
            for section in ("autoload", "autoload-dev"):
                for prefix, folders in table(self._files.manifest(path), section, "psr-4").items():
                    key = prefix.replace("\\", "/").strip("/")
                    prefixes[key] += [join(folder_of(path), folder) for folder in strings(folders)]
        return prefixes

    def swift(self, importer: str, imported: Import) -> list[str]:
        """A Swift module is everything under `Sources/<name>/`, as the package manager lays it out."""
        return self._swift_modules.get(imported.module.partition(".")[0], [])

    @cached_property
    def _swift_modules(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for path in sorted(self._files.paths):
            if source := _SWIFT_SOURCE.search(path):
                modules[source[1]].append(path)
        return modules

    def csharp(self, importer: str, imported: Import) -> list[str]:
        """A C# `using` means the file named like a class, or the files of the folder named like a namespace."""
        files, stem = self._files, imported.module.replace(".", "/")
        if "/" in stem and (file := nearest(files.ending(f"{stem}.cs"), importer)):
            return [file]
        folder = nearest(files.folders_ending(stem), importer)
        return [path for path in files.inside(folder) if path.endswith(".cs")] if folder else []


def _in_package(path: str, package: str) -> bool:
    """False where the package only seems to match: `src/main/java/util/List.java` is not `java.util.List`."""
    is_ambiguous = package.startswith(("java/", "kotlin/"))
    return not (is_ambiguous and re.search(rf"src/\w+/{re.escape(package)}", path))
