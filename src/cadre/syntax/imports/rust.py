"""Rust `mod` and `use`: the module tree is read from the file names and the Cargo manifests."""

from collections import defaultdict
from functools import cache, cached_property

from cadre.base.model import Import
from cadre.syntax.imports.repository_paths import Files, folder_of, join, name_of, nearest
from cadre.syntax.manifests import strings, table

_ROOT_FILES = ("lib.rs", "main.rs")
_TARGETS = ("bin", "test", "example", "bench")


class RustImports:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._parent = cache(self._find_parent)

    def __call__(self, importer: str, imported: Import) -> list[str]:
        """Each name resolves to the deepest module on its path that has a file."""
        first, *rest = imported.module.split("::")
        start = self._start(importer, first)
        if start is None:
            return []
        module, is_whole = self._descend(start, rest)
        if not is_whole or not imported.names:
            return [module]
        return [self._descend(module, [name])[0] for name in imported.names]

    def _start(self, importer: str, name: str) -> str | None:
        if name == "self":
            return importer
        if name == "super":
            return self._parent(importer)
        root = importer
        while parent := self._parent(root):
            root = parent
        if name == "crate":
            return root
        return self._child(importer, name) or nearest(self._libraries.get(name, ()), importer)

    def _descend(self, module: str, names: list[str]) -> tuple[str, bool]:
        for name in names:
            following = self._parent(module) if name == "super" else self._child(module, name)
            if following is None:
                return module, False
            module = following
        return module, True

    def _child(self, module: str, name: str) -> str | None:
        owns_folder = name_of(module) == "mod.rs" or self._parent(module) is None
        stem = join(folder_of(module) if owns_folder else module.removesuffix(".rs"), name)
        child = self._files.first([f"{stem}.rs", f"{stem}/mod.rs"])
        return child if child and child != module and not self._has_the_name_of_a_root(child) else None

    def _has_the_name_of_a_root(self, module: str) -> bool:
        """Whether a file is `lib.rs` or `main.rs`, and does not stand in the folder of another module."""
        folder = folder_of(module)
        return name_of(module) in _ROOT_FILES and not self._files.first(
            [f"{folder}.rs", join(folder, "mod.rs")]
        )

    def _find_parent(self, module: str) -> str | None:
        """The file of the module that declares this one. None for the root of a crate."""
        folder = folder_of(module)
        if self._has_the_name_of_a_root(module) or module in self._declared_roots.get(folder, ()):
            return None
        if name_of(module) == "mod.rs":
            if not folder:
                return None
            folder = folder_of(folder)
        owners = [join(folder, "mod.rs"), f"{folder}.rs", *(join(folder, name) for name in _ROOT_FILES)]
        return self._files.first([*owners, *self._declared_roots.get(folder, ())])

    @cached_property
    def _declared_roots(self) -> dict[str, list[str]]:
        """By folder, the crate roots that the manifests name."""
        roots = defaultdict(list)
        for path in self._files.named("Cargo.toml"):
            manifest = self._files.manifest(path)
            lists = [targets for kind in _TARGETS if isinstance(targets := manifest.get(kind), list)]
            for target in [manifest.get("lib"), *(target for targets in lists for target in targets)]:
                for relative in strings(table(target).get("path")):
                    root = join(folder_of(path), relative)
                    roots[folder_of(root)].append(root)
        return roots

    @cached_property
    def _libraries(self) -> dict[str, list[str]]:
        """The root file of each library crate, by the name that code calls it."""
        libraries = defaultdict(list)
        for path in self._files.named("Cargo.toml"):
            manifest = self._files.manifest(path)
            library = table(manifest, "lib")
            names = strings([library.get("name"), table(manifest, "package").get("name")])
            root = join(folder_of(path), strings([library.get("path"), "src/lib.rs"])[0])
            if names and root in self._files.paths:
                libraries[names[0].replace("-", "_")].append(root)
        return libraries
