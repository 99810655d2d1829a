"""The modes of the `cross_project` tool. Each sibling project has its own index, so the usual features work on it."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, UsageError
from cadre.base.reply import LEAST_BUDGET, Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.quoting import counted, listed, one_line
from cadre.features.projects import dependencies, registry
from cadre.features.projects.registry import Opened, Project
from cadre.features.read.replies import read_all
from cadre.features.read.request import ReadRequest
from cadre.features.search.dispatch import run_searches
from cadre.features.search.request import Search
from cadre.govern.governor import fit
from cadre.graph import symbols
from cadre.syntax.languages import is_code
from cadre.workspace.workspace import Workspace

_HEADING_AND_NOTE_TOKENS = 40
_MAX_LANGUAGES = 5


class ProjectAnswer(NamedTuple):
    text: str
    results: Sequence[dict[str, Any]] = ()


def _reply(blocks: Sequence[Block], exit_code: int = 0) -> Reply:
    def data(selection: Selection) -> dict[str, Any]:
        return {"results": [result for results in selection.items() for result in results]}

    return Reply(blocks, more="raise maxTokens, or name one project", exit_code=exit_code, data_of_shown=data)


def _approved_projects(workspace: Workspace, name: str) -> tuple[list[Project], list[Block]]:
    """Return the named project, or else all approved ones, and a note on those that are not approved."""
    projects = [registry.named(workspace, name)] if name else registry.listed(workspace)
    if not projects:
        raise CadreError(f"No sibling project is listed. {registry.how_to_list()}")
    unapproved = [project for project in projects if not project.approved]
    if len(unapproved) == len(projects):
        raise CadreError(registry.not_approved(unapproved))
    notes = [Block((f"[{registry.not_approved(unapproved)}]",), priority=1)] if unapproved else []
    return [project for project in projects if project.approved], notes


def _forward_warnings(workspace: Workspace, opened: Opened) -> None:
    for warning in opened.workspace.warnings:
        workspace.warn(f"{opened.project.name}: {warning}")


def _ask_projects(workspace: Workspace, name: str, answer: Callable[[Opened], ProjectAnswer]) -> Reply:
    """Run `answer` in each project. They share the budget evenly, and one that fails does not stop the others."""
    projects, notes = _approved_projects(workspace, name)
    share = max(workspace.budget // len(projects) - _HEADING_AND_NOTE_TOKENS, LEAST_BUDGET // 2)
    blocks = []
    failed = False
    for project in projects:
        try:
            opened = registry.open_project(workspace, project, share)
            text, results = answer(opened)
            _forward_warnings(workspace, opened)
        except CadreError as error:
            if len(projects) == 1 or isinstance(error, UsageError):
                raise
            text, results, failed = f"Error: {error}", [], True
        item = [{"project": project.name} | result for result in results]
        section = f"## {project.name}\n{text}"
        blocks.append(Block((section,), rest=lambda kept: "[cut; raise maxTokens]", item=item))
    return _reply(blocks + notes, int(failed))


def _fit_to_share(opened: Opened, reply: Reply, results_field: str) -> ProjectAnswer:
    fitted = fit(reply, opened.workspace.budget)
    return ProjectAnswer(fitted.text, fitted.data.get(results_field, ()))


def discover(workspace: Workspace) -> Reply:
    if not (projects := registry.listed(workspace)):
        return _reply([Block((f"No sibling project is listed. {registry.how_to_list()}",))])
    blocks = []
    for project in projects:
        name, place, approved = project.name, project.place, project.approved
        state = "not approved" if not approved else "approved" if project.folder.is_dir() else "missing"
        result = {"project": name, "path": place, "type": project.type, "approved": approved}
        label = f"{name} ({project.type})" if project.type else name
        blocks.append(Block((f"{label}: {place}, {state}",), item=[result]))
    unapproved = [project for project in projects if not project.approved]
    return _reply(blocks + ([Block((registry.not_approved(unapproved),), priority=1)] if unapproved else []))


def search(workspace: Workspace, name: str, query: str, limit: int) -> Reply:
    def answer(opened: Opened) -> ProjectAnswer:
        request = Search(query, within=paths.from_os(str(opened.project.folder)), max_files=limit)
        return _fit_to_share(opened, run_searches(opened.workspace, [request], "balanced", None), "results")

    return _ask_projects(workspace, name, answer)


def read(workspace: Workspace, name: str, request: ReadRequest) -> Reply:
    if not name or not request.path:
        raise UsageError("mode=read needs a project and a filePath.")

    def answer(opened: Opened) -> ProjectAnswer:
        # Replies give paths from the repository's root, and people give them from the project's folder.
        base = opened.workspace.repo.root if opened.covers(request.path) else opened.project.folder
        file = paths.from_os(str(base / paths.to_os(request.path)))
        if not opened.covers(opened.workspace.resolve(file)):
            raise CadreError(f"{paths.shown(request.path)} leads outside {opened.project.name}.")
        return _fit_to_share(opened, read_all(opened.workspace, [request._replace(path=file)]), "files")

    return _ask_projects(workspace, name, answer)


def symbol(workspace: Workspace, name: str, symbol_name: str, limit: int) -> Reply:
    if not symbol_name.strip():
        raise UsageError("mode=symbol needs a symbolName.")

    def answer(opened: Opened) -> ProjectAnswer:
        view = opened.workspace.view
        if not (matches := symbols.everywhere(view, symbol_name)):
            similar = ", ".join(map(str, symbols.near_everywhere(view, symbol_name)))
            hint = f" Near matches: {similar}." if similar else ""
            return ProjectAnswer(f"No symbol {one_line(symbol_name, 80)!r}.{hint}")
        rows, results = [], []
        for path, definition in matches[:limit]:
            location = f"{opened.workspace.label(path)}:{definition.line}"
            signature = one_line(definition.signature)
            rows.append(f"{location} {definition.kind} {definition.qualified}: {signature}")
            results.append({"path": path, "line": definition.line, "symbol": definition.qualified})
        if len(matches) > limit:
            rows.append(f"[{len(matches) - limit:,} more; raise maxResultsPerProject]")
        return ProjectAnswer("\n".join(rows), results)

    return _ask_projects(workspace, name, answer)


def stats(workspace: Workspace, name: str) -> Reply:
    def answer(opened: Opened) -> ProjectAnswer:
        files = [opened.workspace.view.files[path] for path in opened.files]
        languages = Counter(info.language for info in files if is_code(info.language))
        roles, lines = Counter(str(info.role) for info in files), sum(info.lines for info in files)
        branch = opened.workspace.status.branch or "a detached HEAD"
        by_language = [f"{language} {count:,}" for language, count in languages.most_common()]
        rows = [
            f"{counted(len(files), 'file')}, {counted(lines, 'line')}, on {branch}",
            f"Code: {listed(by_language, _MAX_LANGUAGES) or 'none'}",
            "Roles: " + ", ".join(f"{role} {count:,}" for role, count in roles.most_common()),
        ]
        result = {"files": len(files), "lines": lines, "languages": languages, "roles": roles}
        return ProjectAnswer("\n".join(rows), [result])

    return _ask_projects(workspace, name, answer)


def deps(workspace: Workspace, name: str, limit: int) -> Reply:
    if name:
        _approved_projects(workspace, name)  # Raises if the project is unknown or not approved.
    projects, notes = _approved_projects(workspace, "")
    if all(project.folder != workspace.repo.root for project in projects):
        projects.insert(0, Project("(this repository)", workspace.repo.root, "", True))
    opened_projects = []
    for project in projects:
        try:
            opened_projects.append(registry.open_project(workspace, project, workspace.budget))
        except CadreError as error:
            notes.append(Block((f"[{project.name} is left out: {error}]",), priority=1))
    links_by_pair: dict[tuple[str, str], list[dependencies.Link]] = {}
    for link in dependencies.links(opened_projects):
        if not name or name in (link.user, link.used):
            links_by_pair.setdefault((link.user, link.used), []).append(link)
    for opened in opened_projects:
        _forward_warnings(workspace, opened)
    blocks = []
    for (user, used), links in links_by_pair.items():
        imports = sum(not link.declared for link in links)
        declared = "declared" if imports < len(links) else "in no manifest"
        title = f"{user} uses {used}: {counted(imports, 'import')}, {declared}"
        rows = [f" {paths.shown(link.path)}:{link.line} {one_line(link.name)}" for link in links[:limit]]
        rows += [f" [{len(links) - limit:,} more; raise maxResultsPerProject]"] if len(links) > limit else []
        results = [
            {"project": user, "uses": used, "path": link.path, "line": link.line} for link in links[:limit]
        ]
        renderings = ("\n".join([title, *rows]), f"{title} [places left out]")
        blocks.append(Block(renderings, reserved=True, item=results))
    no_links = Block(("No project names another in its manifests or imports.",))
    return _reply((blocks or [no_links]) + notes)
