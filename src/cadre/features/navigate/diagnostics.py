"""Errors and warnings in a file, a folder, a symbol's lines or the uncommitted files."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.base.secrets.values import MASK
from cadre.base.text import paths
from cadre.base.text.quoting import counted, one_line
from cadre.features.edit.writing.editable import secret_values
from cadre.features.navigate import targets
from cadre.features.navigate.engine import Engine, Problem
from cadre.features.navigate.engines import Engines
from cadre.features.navigate.listing import Listing
from cadre.features.navigate.request import CodeRequest
from cadre.syntax.languages import is_code, is_prose
from cadre.syntax.nesting import enclosing
from cadre.workspace.workspace import Workspace


class Checked(NamedTuple):
    problems: list[Problem]
    checks: list[str]
    """For each engine that was used, what it looks for."""
    unchecked_files: int
    exact: bool


def _problems(path: str, engine: Engine) -> list[Problem] | None:
    """The file's problems, or None if the engine is out of time."""
    return engine.problems(path) if engine.has_time() else None


def _masked(workspace: Workspace, problems: list[Problem]) -> list[Problem]:
    """Masks secrets in messages, which can quote a literal from any file without the name that marks it as secret."""
    files = workspace.view.files.values() if problems else ()
    holders = (info.path for info in files if info.masks and is_code(info.language) and not info.skip)
    values = {value for path in holders for value in secret_values(workspace.source(path)) if value}
    if not values:
        return problems
    secret = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))))
    return [problem._replace(message=secret.sub(MASK, problem.message)) for problem in problems]


def check(engines: Engines, files: Sequence[str]) -> Checked:
    problems: list[Problem] = []
    exact_by_check: dict[str, bool] = {}
    unchecked = 0
    for done, path in enumerate(files):
        engines.workspace.progress("Checking", done, len(files))
        engine, file_problems = engines.ask(path, partial(_problems, path))
        exact_by_check[engine.checks] = engine.exact
        problems += file_problems or ()
        unchecked += file_problems is None
    problems.sort(key=lambda problem: problem.severity != "error")
    return Checked(
        _masked(engines.workspace, problems), list(exact_by_check), unchecked, all(exact_by_check.values())
    )


def show(listing: Listing, title: str, checked: Checked, adjective: str = "") -> None:
    """Adds the problems to the listing, under a count such as "2 new errors" for the adjective "new "."""
    problems = checked.problems
    listing.facts["errors"] = errors = sum(problem.severity == "error" for problem in problems)
    tally = (
        f"{counted(errors, adjective + 'error')}, {counted(len(problems) - errors, adjective + 'warning')}"
    )
    listing.note(f"{title}: {tally}. Checked: {'; '.join(checked.checks)}", 2)
    for path, line, severity, message in sorted(problems[: listing.limit]):
        priority = 0.2 if severity == "error" else 0
        listing.row(path, line, f"{severity}: {one_line(message, 300)}", priority=priority, severity=severity)
    listing.omitted([problem.path for problem in problems[listing.limit :]])
    if checked.unchecked_files:
        files = counted(checked.unchecked_files, "file")
        listing.note(f"[Out of time: {files} not checked; ask diagnostics for a few at a time]", 2)


def _files_to_check(workspace: Workspace, path: str, everything: bool) -> list[str]:
    """The named file or folder's code. With no path, all code if `everything`, and otherwise uncommitted code."""
    view = workspace.view
    if path and not (workspace.repo.root / paths.to_os(path)).is_dir():
        targets.require_indexed(workspace, path)
        if not (language := view.files[path].language) or is_prose(language):
            raise CadreError(f"{paths.shown(path)} is not in a language that can be checked.")
        return [path]
    code = sorted(file for file, info in view.files.items() if not info.skip and is_code(info.language))
    if path:
        return [file for file in code if file.startswith(f"{path}/")]
    return code if everything else list(filter(view.is_draft, code))


def report(engines: Engines, listing: Listing, request: CodeRequest, everything: bool) -> Reply:
    workspace = engines.workspace
    if request.symbol:
        symbols = targets.find(engines, request.symbol, request.path)
        checked = check(engines, list(dict.fromkeys(symbol.path for symbol in symbols)))
        inside = [
            problem
            for problem in checked.problems
            if enclosing((definition for path, definition in symbols if path == problem.path), problem.line)
        ]
        checked, title = checked._replace(problems=inside), one_line(", ".join(map(str, symbols)))
    elif files := _files_to_check(workspace, request.path, everything):
        noun = "file" if request.path or everything else "uncommitted file"
        checked = check(engines, files)
        title = workspace.label(files[0]) if len(files) == 1 else counted(len(files), noun)
    else:
        where = f"in {paths.shown(request.path) or '.'}" if request.path or everything else "is uncommitted"
        return Reply.of(f"Nothing to check: no code {where}. Name a file.", {"results": [], "total": 0})
    listing.facts |= {"total": len(checked.problems), "exact": checked.exact}
    show(listing, title, checked)
    return listing.reply()
