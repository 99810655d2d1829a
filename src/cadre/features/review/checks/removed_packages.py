"""Left behind: a dependency was taken out of a manifest and out of some files, and other files still import it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname

from cadre.base.model import Import
from cadre.base.text.paths import shown
from cadre.features.review.change import Change
from cadre.features.review.finding import LEFT_BEHIND, Finding, Location
from cadre.graph.code_file import Binding
from cadre.graph.diffs.change import FileChange
from cadre.syntax.languages import family
from cadre.syntax.manifests import packages

# Python is left out, as its packages have other names than their modules, and bring further modules along.
_FAMILY_BY_MANIFEST = {"package.json": "typescript", "go.mod": "go", "Cargo.toml": "rust"}


def _dropped_dependencies(file: FileChange) -> set[str]:
    with suppress(ValueError):  # A manifest that is broken says nothing.
        old, new = (packages(basename(file.path), side.plain)[1] for side in (file.old, file.new))
        return set(old) - set(new)
    return set()


def _is_of(imported: Import, package: str) -> bool:
    module = imported.module.replace("::", "/").replace("_", "-")
    return f"{module}/".startswith(f"{package.replace('_', '-')}/")


def _names(text: str, package: str) -> bool:
    spelled = "[_-]".join(map(re.escape, re.split("[_-]", package)))
    return bool(re.search(rf"(?<![\w@/-]){spelled}(?![\w-])", text))


def _imports_left(change: Change, manifest: FileChange, package: str) -> list[Location]:
    name = basename(manifest.path)
    # Another manifest may still supply the package, and this one may have it in a table of another shape.
    if any(basename(path) == name and _names(change.text(path), package) for path in change.holders(package)):
        return []
    return [
        Location(path, imported.line)
        for path in change.files_with(package.replace("-", " ").replace("_", " "))
        if path.startswith(f"{dirname(manifest.path)}/".lstrip("/"))
        if change.graph.file(path).family == _FAMILY_BY_MANIFEST[name]
        for imported in change.graph.file(path).imports
        if _is_of(imported, package) and not change.graph.modules.resolve(path, Binding(imported, ""))
    ]


def _is_being_replaced(change: Change, language: str, package: str) -> bool:
    """Whether some code stopped using a package. If none did, the package is likely to come with another one."""
    return any(
        family(file.language) == language
        and _names(file.old.plain, package)
        and not _names(file.new.plain, package)
        for file in change.files
    )


def removed_packages(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if (language := _FAMILY_BY_MANIFEST.get(basename(file.path))) and file.status == "changed":
            for package in sorted(_dropped_dependencies(file)):
                if _is_being_replaced(change, language, package) and (
                    places := _imports_left(change, file, package)
                ):
                    fate = f"was removed from {shown(file.path)}"
                    message = f"The dependency `{package}` {fate}, and is still imported here."
                    yield Finding(
                        LEFT_BEHIND, message, change.in_order(places), cause=file.path, subject=package
                    )
