"""The briefing for no task: a repository's README, its folders, its entry points and its most important files."""

import re
from collections import Counter
from collections.abc import Sequence

from cadre.base.model import Definition, FileInfo, Role
from cadre.base.text.paths import shown
from cadre.base.text.quoting import counted, listed
from cadre.features.briefing.starts.leads import Leads, outermost
from cadre.graph.diffs.definitions import VALUES

_README = re.compile(r"readme(\.\w+)?", re.I)
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.py|package\.json|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile"
    r"|composer\.json|Package\.swift|CMakeLists\.txt|Makefile|Dockerfile|[^/]+\.sln"
)
_PROGRAM_ENTRY = re.compile(r"(^|/)(__main__\.py|manage\.py|[mM]ain\.\w+|cli\.\w+|Program\.cs)$")
_PACKAGE_ENTRY = re.compile(r"(^|/)(__init__\.py|index\.[jt]sx?|lib\.rs)$")
_SENTENCE = re.compile(r"[*_`]*[^\W_].{30,}")
_MAX_CENTRAL_FILES = 8
_MAX_FOLDERS = 10
_SHORT_DEFINITION_LINES = 5
_INTRODUCTION_LINES = 6


def _folder_summary(files: Sequence[FileInfo], limit: int) -> str:
    """List folders with their file counts. A folder that holds most of the files is split into its subfolders."""
    depth = dict.fromkeys((info.path for info in files), 1)
    while True:
        folder = {path: "/".join(path.split("/")[:-1][:level]) for path, level in depth.items()}
        counts = Counter(folder.values())
        largest, size = counts.most_common(1)[0]
        deeper = [path for path in depth if folder[path] == largest and path.count("/") > depth[path]]
        if 2 * size < len(files) or not deeper:
            labels = [f"{shown(name) or '.'}/ {number:,}" for name, number in counts.most_common()]
            return listed(labels, limit)
        for path in deeper:
            depth[path] += 1


def _add_readme(leads: Leads, path: str) -> None:
    """Show the README's first paragraph of prose, which comes after any logo and badges."""
    lines = leads.workspace.source(path).lines
    first = next((number for number, line in enumerate(lines[:100], 1) if _SENTENCE.match(line)), 1)
    last = first
    while last < min(len(lines), first + _INTRODUCTION_LINES) and lines[last].strip():
        last += 1
    leads.add(path, "introduces the project")
    leads.show(path, (first, last + 40 * leads.deep))


def _main_definitions(leads: Leads, path: str) -> list[Definition]:
    definitions = leads.view.definitions(path)
    members = Counter(definition.parent for definition in definitions)
    exported = [definition for definition in outermost(definitions) if definition.exported]

    def order(definition: Definition) -> tuple[bool, int, int]:
        return definition.kind in VALUES, -members[definition.qualified], definition.start - definition.end

    return sorted(exported, key=order)


def _add_central_files(leads: Leads, source: Sequence[FileInfo]) -> None:
    paths = {info.path for info in source}
    importers = Counter(imported for _, imported in leads.view.edges_from(paths))
    churn = leads.view.history.churn(paths)

    def weight(info: FileInfo) -> float:
        """A file weighs more the more importers, recent commits and lines it has."""
        commits = churn[info.path].recent if info.path in churn else 0.0
        return float((1 + importers[info.path]) * (1 + commits) * min(info.lines, 1_000) ** 0.5)

    by_weight = sorted(source, key=lambda info: (-weight(info), info.path))
    for info in by_weight[: leads.limit(_MAX_CENTRAL_FILES)]:
        definitions = _main_definitions(leads, info.path)
        if definitions:
            leads.add(info.path, "defines", *(definition.name for definition in definitions))
        if importers[info.path]:
            leads.add(info.path, f"imported by {counted(importers[info.path], 'source file')}")
        elif info.path in churn:
            leads.add(info.path, f"changed in {counted(churn[info.path].commits, 'commit')}")
        else:
            leads.add(info.path, counted(info.lines, "line"))
        for definition in definitions[: leads.deep]:
            leads.show_definition(info.path, definition, _SHORT_DEFINITION_LINES)


def add_overview(leads: Leads) -> None:
    files = [info for info in leads.view.files.values() if not info.skip]
    if not files:
        leads.note("The repository has no text files yet.")
        return
    source = [info for info in files if info.role is Role.SOURCE]
    languages = Counter(info.language for info in source if info.language).most_common(4)
    by_language = ", ".join(f"{name} {number:,}" for name, number in languages)
    leads.note("An overview, as no task was given." + (f" Source files: {by_language}." if languages else ""))
    for title, roles in (("Source", [Role.SOURCE]), ("Tests", [Role.TEST]), ("Docs", [Role.DOC, Role.ADR])):
        if group := [info for info in files if info.role in roles]:
            limit = leads.limit(_MAX_FOLDERS if title == "Source" else 3)
            leads.note(f"{title} in {_folder_summary(group, limit)}")
    if manifests := sorted(shown(info.path) for info in files if _MANIFEST.fullmatch(info.path)):
        leads.note(f"Built with {', '.join(manifests)}")
    paths = {info.path for info in source}
    if latest := [path for path in leads.view.history.latest(100) if path in paths]:
        leads.note(f"Source that changed last: {', '.join(map(shown, latest[:4]))}")
    if readmes := [info.path for info in files if _README.fullmatch(info.path)]:
        _add_readme(leads, min(readmes, key=len))
    for pattern, why in ((_PROGRAM_ENTRY, "starts a program"), (_PACKAGE_ENTRY, "the front of a package")):
        depths = {
            info.path: info.path.count("/") for info in source if info.lines and pattern.search(info.path)
        }
        least_depth = min(depths.values(), default=0)
        nearest = sorted(path for path, depth in depths.items() if depth == least_depth)
        # Among the many packages of a monorepo, none is the place to start.
        for path in nearest if len(nearest) <= leads.limit(2) else ():
            leads.add(path, why)
    _add_central_files(leads, source)
