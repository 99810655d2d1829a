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
from cadre.workspace.workspace import Workspace


class Checked(NamedTuple):
    problems: list[Problem]
    checks: list[str]
    """What was looked for, and by whom."""
    unchecked: int
    exact: bool


def _problems(path: str, engine: Engine) -> list[Problem] | None:
    return engine.problems(path) if engine.has_time() else None


def _masked(workspace: Workspace, problems: list[Problem]) -> list[Problem]:
    """A message can quote a literal, from any file, without the name beside it that marks it as a secret."""
    files = workspace.view.files.values() if problems else ()
    holders = (info.path for info in files if info.masks and is_code(info.language) and not info.skip)
    values = {value for path in holders for value in secret_values(workspace.source(path)) if value}
    if not values:
        return problems
    secret = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))))
    return [each._replace(message=secret.sub(MASK, each.message)) for each in problems]


def check(engines: Engines, files: Sequence[str]) -> Checked:
    problems: list[Problem] = []
    used: dict[str, bool] = {}
    unchecked = 0
    for done, path in enumerate(files):
        engines.workspace.progress("Checking", done, len(files))
        engine, found = engines.ask(path, partial(_problems, path))
        used[engine.checks] = engine.exact
        problems += found or ()
        unchecked += found is None
    problems.sort(key=lambda each: each.severity != "error")
    return Checked(_masked(engines.workspace, problems), list(used), unchecked, all(used.values()))


def show(listing: Listing, title: str, checked: Checked, noun: str = "") -> int:
    """Returns the number of errors."""
    problems = checked.problems
    errors = sum(each.severity == "error" for each in problems)
    tally = f"{counted(errors, noun + 'error')}, {counted(len(problems) - errors, noun + 'warning')}"
    listing.note(f"{title}: {tally}. Checked: {'; '.join(checked.checks)}", 2)
    for path, line, severity, message in sorted(problems[: listing.limit]):
        listing.row(
            path,
            line,
            f"{severity}: {one_line(message, 300)}",
            priority=0.2 * (severity == "error"),
            severity=severity,
        )
    listing.rest(len(problems) - listing.limit, [each.path for each in problems[listing.limit :]])
    if checked.unchecked:
        listing.note(
            f"[Out of time: {counted(checked.unchecked, 'file')} not checked; ask diagnostics for a few at a time]",
            2,
        )
    listing.facts["errors"] = errors
    return errors


def _files(workspace: Workspace, path: str, everything: bool) -> list[str]:
    view = workspace.view
    if path and not (workspace.repo.root / paths.to_os(path)).is_dir():
        targets.require_indexed(workspace, path)
        if not (language := view.files[path].language) or is_prose(language):
            raise CadreError(f"{paths.shown(path)} is not in a language that can be checked.")
        return [path]
    code = sorted(each for each, info in view.files.items() if not info.skip and is_code(info.language))
    return [
        each for each in code if everything or (each.startswith(f"{path}/") if path else view.is_draft(each))
    ]


def report(engines: Engines, listing: Listing, request: CodeRequest, everything: bool) -> Reply:
    workspace = engines.workspace
    if request.symbol:
        found = targets.find(engines, request.symbol, request.path)
        checked = check(engines, list(dict.fromkeys(each.path for each in found)))
        inside = [
            problem
            for problem in checked.problems
            if any(path == problem.path and each.start <= problem.line <= each.end for path, each in found)
        ]
        checked, title = checked._replace(problems=inside), one_line(", ".join(map(str, found)))
    elif files := _files(workspace, request.path, everything):
        noun = "file" if request.path or everything else "uncommitted file"
        checked = check(engines, files)
        title = workspace.label(files[0]) if len(files) == 1 else counted(len(files), noun)
    else:
        where = f"in {paths.shown(request.path) or '.'}" if request.path or everything else "is uncommitted"
        return Reply.of(f"Nothing to check: no code {where}. Name a file.", {"results": [], "total": 0})
    listing.facts |= {"total": len(checked.problems), "exact": checked.exact}
    show(listing, title, checked)
    return listing.reply()
