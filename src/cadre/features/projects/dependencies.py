"""Which projects use which, by the package names in their manifests and imports."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Role
from cadre.base.text import paths
from cadre.features.projects.registry import Opened
from cadre.syntax.languages import is_code
from cadre.syntax.manifests import PACKAGE_FILES, packages

_JVM_PACKAGE = re.compile(r"\bsrc/main/(?:java|kotlin)/(.+)/[^/]+$")
_PYTHON_PACKAGE = re.compile(r"(?:src/|lib/)?(\w+)/__init__\.py")
_NOT_THE_PRODUCT = (Role.VENDORED, Role.TEST, Role.EXAMPLE)


class Link(NamedTuple):
    user: str
    used: str
    path: str
    line: int
    name: str
    """The name of the package or module, as written."""
    declared: bool
    """True for a dependency in a manifest, and False for an import."""


def _normalised(name: str) -> str:
    """One spelling for `my-lib`, `my_lib.core`, `my_lib::core` and `my-lib/core`."""
    return re.sub(r"::|[./]", "/", name.lower().replace("-", "_"))


def _manifests(opened: Opened) -> Iterator[tuple[str, list[str], list[str]]]:
    """(path, packages that it provides, packages that it needs) for each of the project's own manifests."""
    workspace = opened.workspace
    for path in opened.files:
        name = path.rpartition("/")[2]
        if name in PACKAGE_FILES and workspace.view.files[path].role not in _NOT_THE_PRODUCT:
            try:
                yield path, *packages(name, workspace.source(path).text)
            except (ValueError, RecursionError, CadreError):
                workspace.warn(f"{paths.shown(path)} cannot be parsed, so its dependencies are missing.")


def _provided_packages(opened: Opened) -> set[str]:
    names = {name for _, provided, _ in _manifests(opened) for name in provided if name}
    for path in opened.files:
        inner = path.removeprefix(f"{opened.within}/")
        package = _PYTHON_PACKAGE.fullmatch(inner) or _JVM_PACKAGE.search(inner)
        if package and opened.workspace.view.files[path].role is Role.SOURCE:
            names.add(package[1])
    return set(map(_normalised, names))


def _links_of(user: Opened, projects: Sequence[Opened], owners: dict[str, list[str]]) -> Iterator[Link]:
    workspace, user_name = user.workspace, user.project.name

    def providers(path: str, module: str) -> list[str]:
        if module.startswith("../"):
            place = Path(os.path.normpath((workspace.repo.root / paths.to_os(path)).parent / module))
            enclosing = [opened.project for opened in projects if place.is_relative_to(opened.project.folder)]
            names = [
                project.name
                for project in sorted(enclosing, key=lambda project: len(project.folder.parts))[-1:]
            ]
        else:
            parts = _normalised(module).split("/")
            prefixes = ("/".join(parts[:length]) for length in range(len(parts), 0, -1))
            names = next((owners[prefix] for prefix in prefixes if prefix in owners), [])
        return [] if user_name in names else names

    for path, _, needs in _manifests(user):
        lines = workspace.source(path).lines
        for need in dict.fromkeys(needs):
            for used in providers(path, need):
                line = next((number for number, text in enumerate(lines, 1) if need in text), 1)
                yield Link(user_name, used, path, line, need, True)
    for path in user.files:
        if is_code(workspace.view.files[path].language):
            for statement in workspace.view.imports(path):
                for used in providers(path, statement.module):
                    yield Link(user_name, used, path, statement.line, statement.module, False)


def links(projects: Sequence[Opened]) -> list[Link]:
    owners: dict[str, list[str]] = {}
    for opened in projects:
        for name in _provided_packages(opened):
            owners.setdefault(name, []).append(opened.project.name)
    return [link for opened in projects for link in _links_of(opened, projects, owners)]
