"""`cf init` and `cf uninstall`: hooks, clients and stored data together."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from cadre.base import config
from cadre.base.errors import CadreError
from cadre.base.reply import Reply
from cadre.features.capturing.on_request import capture_and_report
from cadre.hooks import install as hooks
from cadre.hooks.notes import notes_in
from cadre.setup.clients import install as clients
from cadre.store.backup import BACKUP_FILE, backup_path, backup_rows
from cadre.store.database import Database, discard
from cadre.store.locations import DRAFTS_FILE, FAILURE_FILE, INDEX_FILE, STATE_FILE
from cadre.store.memo import MEMO_FILE
from cadre.store.served import SERVED_FILE
from cadre.store.state import open_state
from cadre.workspace.workspace import Workspace

_WHAT_HAPPENS_NOW = [
    "From now on, the agent is told of a decision when it edits that decision's code.",
    "Before it finishes, it is told once what its change left behind. With nothing to say, cf is silent.",
    "To try it, rename a function in one file and run `cf review`. `cf uninstall` undoes all of this.",
    "You may commit the rule and the skills. Files that name this machine's Python are kept out of git.",
]


def _changed_files(outcome: clients.Outcome) -> list[str]:
    """One line each for the created, changed and removed files. The skill files of one folder count as one name."""
    names: dict[str, dict[str, None]] = {}
    for change in outcome.changes:
        verb = "Created" if change.before is None else "Removed" if change.after is None else "Changed"
        folder, is_profile, _ = change.name.partition("/skills/cadre-")
        names.setdefault(verb, {})[f"{folder}/skills/cadre-*" if is_profile else change.name] = None
    return [f"{verb} {', '.join(files)}." for verb, files in names.items()]


def _reply(workspace: Workspace, lines: list[str], outcome: clients.Outcome, **data: object) -> Reply:
    for problem in outcome.problems:
        workspace.warn(problem)
    data |= {"changed": [change.name for change in outcome.changes], "problems": outcome.problems}
    return Reply.of("\n".join(lines + outcome.notes), data, exit_code=int(bool(outcome.problems)))


def _hooks_line(status: hooks.HookStatus) -> str:
    if status.runs:
        return "Git hooks capture in the background after each commit, merge, checkout and rebase."
    if status.advice:
        return status.advice
    return "Our git hooks do not run here; queries catch up by themselves. `cf doctor` says why."


def preview(workspace: Workspace, names: Sequence[str], prompt_hook: bool = False) -> Reply:
    status = hooks.status(workspace.repo)
    outcome = clients.install(workspace.repo, names, dry_run=True, prompt_hook=prompt_hook)
    lines = ["Dry run: nothing was changed."]
    if status.runs or status.advice:
        lines.append(_hooks_line(status))
    else:
        lines.append(f"Would install git hooks for {', '.join(status.silent) or 'this installation'}.")
    return _reply(workspace, lines + [change.diff() for change in outcome.changes], outcome)


def init(workspace: Workspace, names: Sequence[str], prompt_hook: bool = False) -> Reply:
    _ = workspace.settings  # If the settings are broken, fail before anything has changed.
    outcome = clients.install(workspace.repo, names, prompt_hook=prompt_hook)
    lines = []
    with outcome.collecting_problems():
        lines.append(_hooks_line(hooks.install(workspace.repo)))
    with outcome.collecting_problems():
        lines.append(capture_and_report(workspace).blocks[0].renderings[0])
    lines += _changed_files(outcome)
    next_steps = {client.name: client.next_step for client in outcome.clients}
    lines += [f"{name} is set up: {step}." for name, step in next_steps.items()]
    if any(client.hooks for client in outcome.clients):
        lines += _WHAT_HAPPENS_NOW
    if not names:
        lines.append('Try `cf query "your task"`, or connect an agent with `cf init --client NAME`.')
    hooks_run = hooks.status(workspace.repo).runs
    return _reply(workspace, lines, outcome, hooks_run=hooks_run, clients=list(next_steps))


def _copy_before_purge(workspace: Workspace) -> str:
    """Copy any decisions and checkpoints out of the repository. Returns a note that says how to restore them."""
    state = workspace.locations.shared / STATE_FILE
    with suppress(CadreError):  # If the database is damaged, its existing backup is still worth copying.
        if state.exists():
            open_state(state).close()
    if not backup_rows(state):
        return ""
    folder = config.user_data_dir() / "purged"
    folder.mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(prefix=f"{workspace.repo.root.name}-", dir=folder), BACKUP_FILE)
    with closing(Database(backup_path(state))) as backup:
        backup.copy_to(copy)
    return (
        f" A copy of the decisions and checkpoints is in {copy}. To get them back, put it in "
        f"{state.parent} and run `cf doctor --repair`."
    )


def _remove_data(workspace: Workspace, purge: bool) -> str:
    locations = workspace.locations
    folders = {locations.shared, locations.worktree, *(index.parent for index in locations.sibling_indexes())}
    copy_note = _copy_before_purge(workspace) if purge else ""
    for folder in sorted(folders, reverse=True):
        if purge and folder.exists():
            shutil.rmtree(folder)
        for name in (INDEX_FILE, DRAFTS_FILE, MEMO_FILE, SERVED_FILE, FAILURE_FILE):
            discard(folder / name)
        with suppress(OSError):  # The folder may still hold state.db.
            folder.rmdir()
    shutil.rmtree(notes_in(workspace.repo.git_dir).folder, ignore_errors=True)
    if purge:
        return "Deleted the index, decisions, checkpoints, outputs and usage." + copy_note
    state = locations.shared / STATE_FILE
    kept = f" Decisions and checkpoints stay in {state}; `cf uninstall --purge` deletes them."
    return "Deleted the index." + (kept if state.exists() else "")


def uninstall(workspace: Workspace, purge: bool) -> Reply:
    outcome = clients.uninstall(workspace.repo)
    lines = _changed_files(outcome)
    with outcome.collecting_problems():
        installed = hooks.status(workspace.repo).installed
        outcome.notes += hooks.uninstall(workspace.repo)
        lines.append("Removed cf's git hooks." if installed else "cf had no git hooks here.")
    with outcome.collecting_problems():
        lines.append(_remove_data(workspace, purge))
    return _reply(workspace, lines, outcome)
