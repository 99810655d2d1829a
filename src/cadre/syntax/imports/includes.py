"""Imports that name a file on a build's search path. That path is unknown, so the usual folders stand in for it."""

import re

from cadre.base.model import Import
from cadre.syntax.imports.repository_paths import Files, folder_of, join, nearest, upwards

_SHELL_FOLDER = re.compile(r"^.*[$)}][^/]*/")


def c_include(files: Files, importer: str, imported: Import) -> list[str]:
    return _search(files, importer, imported.module, ("", "include", "src"))


def ruby_require(files: Files, importer: str, imported: Import) -> list[str]:
    name = imported.module.removesuffix(".rb") + ".rb"
    if name.startswith("."):
        return [join(folder_of(importer), name)]
    return _search(files, importer, name, ("lib", "test", "spec"))


def dart_import(files: Files, importer: str, imported: Import) -> list[str]:
    if imported.module.startswith("package:"):
        return _search(files, importer, f"lib/{imported.module.partition('/')[2]}", ("",))
    return [join(folder_of(importer), imported.module)]


def lua_require(files: Files, importer: str, imported: Import) -> list[str]:
    stem, places = imported.module.replace(".", "/"), ("", "lua", "src", "lib")
    module = _search(files, importer, f"{stem}.lua", places)
    return module or _search(files, importer, f"{stem}/init.lua", places)


def shell_source(files: Files, importer: str, imported: Import) -> list[str]:
    """Resolves `source`. A folder that comes from an expansion, as in `"$(dirname "$0")/lib.sh"`, counts as nearby."""
    return _search(files, importer, _SHELL_FOLDER.sub("", imported.module).replace('"', ""), ("",))


def terraform_module(files: Files, importer: str, imported: Import) -> list[str]:
    if not imported.module.startswith("."):
        return []
    return [path for path in files.inside(join(folder_of(importer), imported.module)) if path.endswith(".tf")]


def _search(files: Files, importer: str, name: str, places: tuple[str, ...]) -> list[str]:
    """Looks in `places` above the importer, then anywhere if the name has a folder. A bare name may be the system's."""
    if name.startswith("/"):
        return []
    nearby = (join(above, f"{place}/{name}") for above in upwards(folder_of(importer)) for place in places)
    path = files.first(nearby) or ("/" in name and nearest(files.ending(name), importer))
    return [path] if path else []
