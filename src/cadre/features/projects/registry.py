"""The sibling projects that are listed, and which of them the user has approved."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.model import Definition, FileInfo
from cadre.base.text import paths
from cadre.base.text.decoding import decode, well_formed
from cadre.base.text.quoting import one_line
from cadre.git import worktree
from cadre.store import approvals
from cadre.store.view import View
from cadre.workspace.workspace import Workspace

LIST_FILE = ".devctx-projects.json"
_LARGEST_LIST = 1 << 20
_MOST_PROJECTS = 100
_KIND = "project"


class Project(NamedTuple):
    name: str
    folder: Path
    """The folder with symlinks resolved, as an approval is for the folder itself and not for a link to it."""
    type: str
    approved: bool

    @property
    def place(self) -> str:
        return paths.shown(paths.from_os(str(self.folder)))


class _FolderView(View):
    """Hides the rest of a repository of which only one folder was approved, also from hints and near matches."""

    within = ""

    @cached_property
    def files(self) -> Mapping[str, FileInfo]:
        return {path: info for path, info in super().files.items() if path.startswith(f"{self.within}/")}

    def named(self, names: Collection[str]) -> list[tuple[str, Definition]]:
        return [row for row in super().named(names) if row[0] in self.files]

    def search(self, terms: Collection[str]) -> list[tuple[FileInfo, float]]:
        return [row for row in super().search(terms) if row[0].path in self.files]


class _Sibling(Workspace):
    @cached_property
    def view(self) -> View:
        if not (within := self.resolve(".")):
            return super().view
        view = _FolderView(self.index, self._overlay)
        view.within = within
        return view


class Opened(NamedTuple):
    project: Project
    workspace: Workspace
    within: str
    """The project's folder within its repository. Empty if the project is the whole repository."""

    def covers(self, path: str) -> bool:
        return not self.within or path.startswith(f"{self.within}/")

    @property
    def files(self) -> list[str]:
        return sorted(path for path, info in self.workspace.view.files.items() if not info.skip)


def _listed_in_file(workspace: Workspace) -> list[tuple[str, str, str]]:
    if not os.path.lexists(workspace.repo.root / LIST_FILE):
        return []
    data = worktree.read(workspace.repo.root, LIST_FILE, _LARGEST_LIST)
    if data is None or (decoded := decode(data)) is None:
        raise CadreError(f"{LIST_FILE} is not a plain text file of at most 1 MiB. Correct or remove it.")
    try:
        entries = json.loads(decoded.text)["projects"]
        listed = [(entry.get("name") or "", entry["path"], entry.get("type") or "") for entry in entries]
    except (ValueError, RecursionError) as error:
        raise CadreError(f"{LIST_FILE} is not valid JSON: {error}. Correct or remove it.") from error
    except (LookupError, TypeError, AttributeError):
        listed = [("", None, "")]
    if not all(isinstance(value, str) for entry in listed for value in entry):
        raise CadreError(f'{LIST_FILE} must look like {{"projects": [{{"name": "api", "path": "../api"}}]}}.')
    return listed


def listed(workspace: Workspace) -> list[Project]:
    """The sibling projects that the settings name. No file inside them is read."""
    entries = _listed_in_file(workspace) + [("", path, "") for path in workspace.settings.projects]
    if len(entries) > _MOST_PROJECTS:
        raise CadreError(f"{len(entries):,} projects are listed, and the most is {_MOST_PROJECTS}.")
    by_folder: dict[Path, Project] = {}
    for name, path, kind in entries:
        if "\0" in path or not path.strip():
            raise CadreError(f"The project {one_line(name, 60)!r} has no valid path.")
        # Unlike Path.expanduser, this leaves an unknown user's name alone.
        folder = Path(os.path.realpath(workspace.repo.root / os.path.expanduser(well_formed(path))))  # noqa: PTH111
        name = paths.shown(one_line(well_formed(name) or paths.from_os(folder.name), 60))
        if any(project.name == name for project in by_folder.values()):
            name = f"{name}-{len(by_folder) + 1}"
        approved = folder == workspace.repo.root or approvals.is_approved(
            workspace.state, _KIND, paths.from_os(str(folder))
        )
        by_folder.setdefault(folder, Project(name, folder, one_line(well_formed(kind), 30), approved))
    return list(by_folder.values())


def named(workspace: Workspace, name: str) -> Project:
    projects = listed(workspace)
    if matches := [project for project in projects if project.name == name]:
        return matches[0]
    known = f"Listed: {', '.join(project.name for project in projects)}." if projects else how_to_list()
    raise CadreError(f"There is no project {one_line(name, 60)!r}. {known}")


def how_to_list() -> str:
    return f"List sibling projects in the setting `projects`, or in {LIST_FILE}."


def not_approved(projects: list[Project]) -> str:
    names = ", ".join(project.name for project in projects)
    return f"Not approved, so not read: {names}. The user can run `cf projects approve NAME`."


def set_approval(workspace: Workspace, name: str, approved: bool) -> Project:
    project = named(workspace, name)
    if approved and not project.folder.is_dir():
        raise CadreError(f"{project.name} is listed at {project.place}, which is not a folder.")
    record = approvals.approve if approved else approvals.revoke
    record(workspace.state, _KIND, paths.from_os(str(project.folder)))
    return project


def open_project(workspace: Workspace, project: Project, budget: int) -> Opened:
    """Open an approved project for reading. Its workspace stays open until the call ends."""
    if not project.approved:
        raise CadreError(not_approved([project]))
    if not project.folder.is_dir():
        raise CadreError(f"{project.place} is gone.")
    caller = replace(workspace.caller, directory=project.folder, nested=True)
    sibling = workspace.enter_context(_Sibling(caller, budget))
    return Opened(project, sibling, sibling.resolve("."))
