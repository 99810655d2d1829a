"""Which files of the repository an import refers to. Pure: it sees only paths and manifests."""

from collections.abc import Callable, Collection
from functools import partial

from cadre.base.model import Import
from cadre.syntax.imports import includes
from cadre.syntax.imports.ecmascript import EcmascriptImports
from cadre.syntax.imports.packages import PackageImports
from cadre.syntax.imports.python import PythonImports
from cadre.syntax.imports.repository_paths import Files
from cadre.syntax.imports.rust import RustImports


class Resolver:
    """Resolves imports. `read` is called lazily, only for files that affect resolution, and may return None."""

    def __init__(self, paths: Collection[str], read: Callable[[str], str | None]) -> None:
        files = self._files = Files(paths, read)
        scripts, packages = EcmascriptImports(files), PackageImports(files)
        self._strategies: dict[str, Callable[[str, Import], list[str]]] = {
            **dict.fromkeys(("python", "notebook"), PythonImports(files)),
            **dict.fromkeys(("javascript", "typescript", "tsx", "vue", "svelte", "astro", "html"), scripts),
            "go": packages.go,
            "rust": RustImports(files),
            **dict.fromkeys(("java", "kotlin"), packages.jvm),
            "php": packages.php,
            "csharp": packages.csharp,
            "swift": packages.swift,
            **dict.fromkeys(("c", "cpp", "protobuf"), partial(includes.c_include, files)),
            "dart": partial(includes.dart_import, files),
            "lua": partial(includes.lua_require, files),
            "ruby": partial(includes.ruby_require, files),
            "shell": partial(includes.shell_source, files),
            "hcl": partial(includes.terraform_module, files),
        }

    def read_with(self, read: Callable[[str], str | None]) -> None:
        """Replaces `read`, for a resolver that is kept from one call to the next."""
        self._files.read = read

    def resolve(self, importer: str, language: str, imported: Import) -> tuple[str, ...]:
        """The files that an import means, never including the importer. Empty for an external import."""
        strategy = self._strategies.get(language)
        paths = dict.fromkeys(strategy(importer, imported) if strategy else ())
        return tuple([path for path in paths if path != importer and path in self._files.paths])
