"""The modes that list files rather than lines: glob and tree."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from posixpath import commonpath, dirname
from typing import Any

from cadre.base.model import Skip
from cadre.base.reply import Block, Reply, Selection
from cadre.base.text import paths
from cadre.base.text.calls import advice
from cadre.base.text.globs import select
from cadre.base.text.quoting import counted
from cadre.features.search.file_order import role_rank
from cadre.features.search.listing import more_files_note, note
from cadre.features.search.request import Search
from cadre.workspace.workspace import Workspace

_DEFAULT_LISTED = 100
_FILES_PER_FOLDER = 40


def _withheld_note(workspace: Workspace, search: Search) -> str:
    hidden = sum(info.skip == Skip.EXCLUDED for info in search.files_in_scope(workspace.view.files.values()))
    return f" [{counted(hidden, 'file')} withheld by the user's settings]" if hidden else ""


def _paths_in_scope(workspace: Workspace, search: Search) -> list[str]:
    return sorted(
        info.path
        for info in search.files_in_scope(workspace.view.files.values())
        if search.accepts_whole_file(info) and info.skip != Skip.EXCLUDED
    )


def _matching_paths(workspace: Workspace, search: Search) -> list[str]:
    """The paths that match the query as a glob from `cwd`, or else from the root, or else as a substring."""
    scope = _paths_in_scope(workspace, search)
    for folder in dict.fromkeys((search.within, "")):
        if matching := select(search.query.strip(), scope, folder):
            return matching
    return [path for path in scope if search.query.strip().lower() in path.lower()]


def _data_of_shown(total: int, reason: str) -> Callable[[Selection], dict[str, Any]]:
    def data(selection: Selection) -> dict[str, Any]:
        files = [{"path": path, "reasons": [reason]} for shown in selection.items() for path in shown]
        return {"results": [{"line": 1} | file for file in files], "files": files, "total_files": total}

    return data


def glob(workspace: Workspace, search: Search) -> Reply:
    files = workspace.view.files
    matching, withheld = _matching_paths(workspace, search), _withheld_note(workspace, search)
    data = _data_of_shown(len(matching), "path matches")
    if not matching:
        hint = advice("`*` stays in one folder and `**/` crosses any number; mode=tree shows the layout.")
        text = f"No match: no path fits {search.quoted}{search.scope}. {hint}{withheld}"
        return Reply([note(text)], data_of_shown=data)
    matching.sort(
        key=lambda path: (not search.fits_intent(files[path]), role_rank(files[path]), path.count("/"))
    )
    limit = search.max_files or _DEFAULT_LISTED
    blocks = [note(counted(len(matching), "file") + search.scope + withheld, 1)]
    blocks += [Block((workspace.label(path),), item=[path]) for path in matching[:limit]]
    return Reply(blocks + more_files_note(matching[limit:]), data_of_shown=data)


def _tree_rows(
    workspace: Workspace, inside: Sequence[str], folder: str, level: int, depth: int
) -> Iterator[Block]:
    """One row for the files of `folder`, then the rows of its subfolders. Shallow rows get room first."""
    indent = " " * level
    files_here = [path for path in inside if "/" not in path[len(folder) :]]
    if shown := files_here[: _FILES_PER_FOLDER if level else 5 * _FILES_PER_FOLDER]:
        names = ", ".join(workspace.label(path).removeprefix(paths.shown(folder)) for path in shown)
        more = (
            advice(f" [{len(files_here) - len(shown):,} more: mode=glob]")
            if len(files_here) > len(shown)
            else ""
        )
        yield Block((indent + names + more,), priority=-level - 0.5, item=shown)
    deeper = (path for path in inside if "/" in path[len(folder) :])
    for _, group in groupby(deeper, lambda path: path[len(folder) :].partition("/")[0]):
        members = list(group)
        # A chain of folders that hold nothing else, such as src/main/java, is shown as one level.
        subfolder = commonpath([dirname(path) for path in members]) + "/"
        yield Block((f"{indent}{paths.shown(subfolder[len(folder) :])} ({len(members):,})",), priority=-level)
        if level + 1 < depth:
            yield from _tree_rows(workspace, members, subfolder, level + 1, depth)


def tree(workspace: Workspace, search: Search, depth: int) -> Reply:
    """Lists the folders and files in scope. A query keeps only the files that it matches as a glob."""
    inside = (
        _matching_paths(workspace, search) if search.query.strip() else _paths_in_scope(workspace, search)
    )
    data = _data_of_shown(len(inside), "in the tree")
    if not inside:
        text = f"No match: no files{search.scope}. In this mode the query is a folder or a glob."
        return Reply([note(text)], data_of_shown=data)
    folder = search.within.rpartition("/")[0] if search.within in workspace.view.files else search.within
    rows = list(_tree_rows(workspace, inside, f"{folder}/" if folder else "", 0, depth))
    hidden = len(inside) - sum(len(row.item or ()) for row in rows)
    hint = f"; {hidden:,} not named here, for which raise depth or set cwd" if hidden else ""
    title = f"{paths.shown(folder) or '.'}/ ({counted(len(inside), 'file')}{hint})"
    blocks = [note(title + _withheld_note(workspace, search), 1), *rows]
    return Reply(blocks, more="lower depth, set cwd or raise maxTokens", data_of_shown=data)
