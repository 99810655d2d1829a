"""A repository at a glance: what it says of itself, its folders, where it starts and what the rest depends on."""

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
_PROGRAM = re.compile(r"(^|/)(__main__\.py|manage\.py|[mM]ain\.\w+|cli\.\w+|Program\.cs)$")
_FRONT = re.compile(r"(^|/)(__init__\.py|index\.[jt]sx?|lib\.rs)$")
_SENTENCE = re.compile(r"[*_`]*[^\W_].{30,}")
_CENTRAL = 8
_FOLDERS = 10
_SHORT_DEFINITION = 5
_INTRODUCTION_LINES = 6


def _folders(files: Sequence[FileInfo], most: int) -> str:
    """A folder that holds most of the files is given by its subfolders."""
    depth = dict.fromkeys((info.path for info in files), 1)
    while True:
        folder = {path: "/".join(path.split("/")[:-1][:level]) for path, level in depth.items()}
        counts = Counter(folder.values())
        largest, size = counts.most_common(1)[0]
        deeper = [path for path in depth if folder[path] == largest and path.count("/") > depth[path]]
        if 2 * size < len(files) or not deeper:
            return listed(
                [f"{shown(name) or '.'}/ {number:,}" for name, number in counts.most_common()], most
            )
        for path in deeper:
            depth[path] += 1


def _add_readme(leads: Leads, path: str) -> None:
    """Its first paragraph of prose, past the logo and the badges."""
    lines = leads.workspace.source(path).lines
    first = next((number for number, line in enumerate(lines[:100], 1) if _SENTENCE.match(line)), 1)
    last = first
    while last < min(len(lines), first + _INTRODUCTION_LINES) and lines[last].strip():
        last += 1
    leads.add(path, "introduces the project")
    leads.show(path, (first, last + 40 * leads.deep))


def _main_definitions(leads: Leads, path: str) -> list[Definition]:
    definitions = leads.view.definitions(path)
    members = Counter(each.parent for each in definitions)
    top = [each for each in outermost(definitions) if each.exported]
    return sorted(
        top, key=lambda each: (each.kind in VALUES, -members[each.qualified], each.start - each.end)
    )


def _add_central(leads: Leads, source: Sequence[FileInfo]) -> None:
    paths = {info.path for info in source}
    importers = Counter(imported for _, imported in leads.view.edges_from(paths))
    churn = leads.view.history.churn(paths)

    def weight(info: FileInfo) -> float:
        """Much used, much worked on, and not just a few lines."""
        commits = churn[info.path].recent if info.path in churn else 0.0
        return float((1 + importers[info.path]) * (1 + commits) * min(info.lines, 1_000) ** 0.5)

    for info in sorted(source, key=lambda info: (-weight(info), info.path))[: leads.most(_CENTRAL)]:
        definitions = _main_definitions(leads, info.path)
        if definitions:
            leads.add(info.path, "defines", *(each.name for each in definitions))
        if importers[info.path]:
            leads.add(info.path, f"imported by {counted(importers[info.path], 'source file')}")
        elif info.path in churn:
            leads.add(info.path, f"changed in {counted(churn[info.path].commits, 'commit')}")
        else:
            leads.add(info.path, counted(info.lines, "line"))
        for each in definitions[: leads.deep]:
            leads.show_definition(info.path, each, _SHORT_DEFINITION)


def add_overview(leads: Leads) -> None:
    files = [info for info in leads.view.files.values() if not info.skip]
    if not files:
        leads.note("The repository has no text files yet.")
        return
    source = [info for info in files if info.role is Role.SOURCE]
    languages = Counter(info.language for info in source if info.language).most_common(4)
    kinds = (
        f" Source files: {', '.join(f'{name} {number:,}' for name, number in languages)}."
        if languages
        else ""
    )
    leads.note(f"An overview, as no task was given.{kinds}")
    for title, roles in (("Source", [Role.SOURCE]), ("Tests", [Role.TEST]), ("Docs", [Role.DOC, Role.ADR])):
        if group := [info for info in files if info.role in roles]:
            leads.note(f"{title} in {_folders(group, leads.most(_FOLDERS if title == 'Source' else 3))}")
    if manifests := sorted(shown(info.path) for info in files if _MANIFEST.fullmatch(info.path)):
        leads.note(f"Built with {', '.join(manifests)}")
    paths = {info.path for info in source}
    if latest := [path for path in leads.view.history.latest(100) if path in paths]:
        leads.note(f"Source that changed last: {', '.join(map(shown, latest[:4]))}")
    for path in sorted((info.path for info in files if _README.fullmatch(info.path)), key=len)[:1]:
        _add_readme(leads, path)
    for pattern, why in ((_PROGRAM, "starts a program"), (_FRONT, "the front of a package")):
        found = sorted(
            (info.path.count("/"), info.path) for info in source if info.lines and pattern.search(info.path)
        )
        nearest = [path for depth, path in found if depth == found[0][0]]
        # Among the many packages of a monorepo, none is the place to start.
        for path in nearest if len(nearest) <= leads.most(2) else ():
            leads.add(path, why)
    _add_central(leads, source)
