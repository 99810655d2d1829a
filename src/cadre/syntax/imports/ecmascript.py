"""JavaScript and TypeScript imports: relative paths, `tsconfig` aliases and workspace packages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from cadre.base.errors import CadreError
from cadre.base.model import Import
from cadre.base.text import globs
from cadre.syntax.imports.repository_paths import BUNDLER_FILES, Files, folder_of, join, nearest, upwards
from cadre.syntax.manifests import strings, table

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_SUFFIXES = (*_SCRIPT_SUFFIXES, ".json", ".vue", ".svelte", ".astro")
_COMPILED = re.compile(r"\.(?:d\.[mc]?ts|[mc]?js|jsx)$")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:(?:dist|build|out|lib|esm?|cjs|types)/)+")
_ENTRY_FIELDS = ("source", "module", "main", "types")
_USUAL_ALIASES = dict.fromkeys(("@", "~", "@@", "~~"), ("src", "app", ".")) | {"$lib": ("src/lib",)}
_ALIAS_TARGET = r"""["']?(?:,\s*replacement)?\s*:[^"'\n]{0,80}["']([\w./-]+)["']"""
# A bundler swaps these for stand-ins in the browser, while scripts and tests still get Node's own.
_MODULES_OF_NODE = (
    "buffer",
    "child_process",
    "crypto",
    "fs",
    "http",
    "https",
    "net",
    "os",
    "path",
    "stream",
    "url",
    "zlib",
)
_RENAMED_PACKAGE = re.compile(r"(?:npm|workspace):(@?[\w./-]+)@")
_CONFIG_FOLDER = "${configDir}"
_MAX_CONFIGS = 32

_Aliases = tuple[str, dict[str, Any]]
"""Patterns with at most one `*`, and the folder that their targets are relative to."""


class EcmascriptImports:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._file = cache(self._find_file)
        self._config_aliases = cache(self._read_aliases)
        self._bare = cache(self._find_bare)

    def __call__(self, importer: str, imported: Import) -> list[str]:
        specifier = imported.module.partition("?")[0]
        folder = folder_of(importer)
        if "*" in specifier and "/" in specifier:
            return self._glob(folder, specifier)
        if specifier.partition("/")[0] in (".", ".."):
            target = join(folder, specifier)
            is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
            file = (not is_folder and self._file(target)) or self._in_package(target, "")
        else:
            file = self._bare(folder, specifier)
        return [file] if file else []

    def _glob(self, folder: str, glob: str) -> list[str]:
        """What `import.meta.glob` loads. A glob that is not relative starts at a folder above, or at an alias."""
        pattern = join(folder, glob) if glob.startswith(".") else f"**/{glob.partition('/')[2]}"
        with suppress(CadreError):
            return [] if glob.startswith("!") else globs.select(pattern, self._files.paths)
        return []

    def _find_file(self, path: str) -> str | None:
        """The file that a path means: `a.js` may stand for `a.ts`, and `a` for either or for `a/index.ts`."""
        stems = (path, _COMPILED.sub("", path), join(path, "index"))
        return self._files.first([path, *(stem + suffix for stem in stems for suffix in _SUFFIXES)])

    def _find_bare(self, folder: str, specifier: str) -> str | None:
        if specifier.startswith("#") and (manifest := self._above(folder, "package.json")):
            targets = _substitute(table(self._files.manifest(manifest), "imports"), specifier)
            if file := self._source_file(folder_of(manifest), targets):
                return file
        config = self._above(folder, "tsconfig.json", "jsconfig.json")
        for base, patterns in self._config_aliases(config) if config else ():
            for target in _substitute(patterns, specifier):
                if file := self._file(join(base, target)):
                    return file
        package, subpath = self._workspace(folder, specifier)
        return self._by_bundler(folder, specifier) if package is None else self._in_package(package, subpath)

    def _by_bundler(self, folder: str, specifier: str) -> str | None:
        """Resolves an alias from a bundler's config, or one that a framework sets by itself."""
        alias, _, rest = specifier.partition("/")
        places = list(_USUAL_ALIASES.get(alias, ()))
        if alias not in _MODULES_OF_NODE and (config := self._above(folder, *BUNDLER_FILES)):
            pattern = rf"""(?<![\w@/-])["']?{re.escape(alias)}/?{_ALIAS_TARGET}"""
            named = re.search(pattern, self._files.text(config))
            if named and (file := self._file(join(folder_of(config), f"{named[1]}/{rest}"))):
                return file
        candidates = (join(above, f"{place}/{rest}") for above in upwards(folder) for place in places)
        return next(filter(None, map(self._file, candidates)), None)

    def _above(self, folder: str, *names: str) -> str | None:
        return self._files.first(join(above, name) for above in upwards(folder) for name in names)

    def _workspace(self, folder: str, specifier: str) -> tuple[str | None, str]:
        """The folder of the repository's own package that a specifier names, and the path within it."""
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        name = "/".join(parts[:length])
        manifest = self._files.manifest(self._above(folder, "package.json") or "")
        wanted = str((table(manifest, "dependencies") | table(manifest, "devDependencies")).get(name))
        name = renamed[1] if (renamed := _RENAMED_PACKAGE.match(wanted)) else name
        return nearest(self._packages.get(name, ()), folder), "/".join(parts[length:])

    def _in_package(self, package: str, subpath: str) -> str | None:
        manifest = self._files.manifest(join(package, "package.json"))
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        targets = _substitute(table(exports), f"./{subpath}" if subpath else ".")
        if not subpath:
            targets += strings([manifest.get(field) for field in _ENTRY_FIELDS])
        return self._source_file(package, [*targets, subpath or "index"])

    def _source_file(self, package: str, targets: list[str]) -> str | None:
        """The first target that exists, or its source. Built files are seldom committed: `dist/a.js` is `src/a.ts`."""
        for target in targets:
            unbuilt = _BUILD_FOLDER.sub("", target)
            # In `dist/lib/a.js`, the second folder may be one that the source has too.
            mirrored = target.removeprefix("./").partition("/")[2] if unbuilt != target else target
            for candidate in (target, f"src/{mirrored}", f"src/{unbuilt}", unbuilt):
                if file := self._file(join(package, candidate)):
                    return file
        return None

    def _read_aliases(self, config: str) -> list[_Aliases]:
        """A config's own aliases, then those of the projects that it refers to."""
        folder = folder_of(config)
        references = strings(self._files.manifest(config).get("references"))
        configs = [config, *(self._config_at(join(folder, path)) for path in references)]
        return [aliases for path in configs if path for aliases in self._inherited_aliases(path)]

    def _inherited_aliases(self, config: str) -> Iterator[_Aliases]:
        base: str | None = None
        paths: _Aliases | None = None
        for path in self._lineage(config):
            options = table(self._files.manifest(path), "compilerOptions")
            if base is None and isinstance(options.get("baseUrl"), str):
                # `${configDir}` is the folder of the config that extends the others.
                folder = folder_of(config if _CONFIG_FOLDER in options["baseUrl"] else path)
                base = join(folder, options["baseUrl"].replace(_CONFIG_FOLDER, "."))
            if paths is None and "paths" in options:
                paths = folder_of(path), table(options, "paths")
        if paths:
            yield paths[0] if base is None else base, paths[1]
        if base is not None:
            yield base, {"*": "*"}

    def _lineage(self, config: str) -> list[str]:
        """A config and those that it extends, strongest first."""
        lineage: list[str] = []
        pending: list[str | None] = [config]
        while pending and len(lineage) < _MAX_CONFIGS:
            if (path := pending.pop()) and path not in lineage:
                lineage.append(path)
                for parent in strings(self._files.manifest(path).get("extends")):
                    folder: str | None = folder_of(path)
                    if not parent.startswith("."):
                        folder, parent = self._workspace(path, parent)
                    pending.append(None if folder is None else self._config_at(join(folder, parent)))
        return lineage

    def _config_at(self, path: str) -> str | None:
        return self._files.first([path, f"{path}.json", join(path, "tsconfig.json")])

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for path in self._files.named("package.json"):
            name = None if "node_modules/" in path else self._files.manifest(path).get("name")
            if isinstance(name, str):
                packages[name].append(folder_of(path))
        return packages


def _substitute(patterns: dict[str, Any], specifier: str) -> list[str]:
    """The targets of the pattern that fits: an exact one, or else the one with the longest prefix."""
    if specifier in patterns:
        return strings(patterns[specifier])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []
