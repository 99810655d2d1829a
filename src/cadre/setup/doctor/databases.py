"""Checks of the index and of `state.db`. The checks change nothing. Only the repairs that they offer do."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from cadre.base.errors import CadreError, DamagedError
from cadre.base.hidden import hidden_by
from cadre.base.model import Skip
from cadre.base.text.quoting import counted, one_line
from cadre.capture.version import is_current, wanted_marker
from cadre.setup.doctor.finding import Finding, Level
from cadre.store import health
from cadre.store.backup import rows_lacking
from cadre.store.database import Database, discard
from cadre.store.index import Index
from cadre.store.locations import FAILURE_FILE, INDEX_FILE, STATE_FILE, can_write, locate
from cadre.store.state import format_version, migrations, open_state, require_not_lost
from cadre.workspace.workspace import Workspace

_REPAIR_ADVICE = "Run `cf doctor --repair`."


def _check_integrity(db: Database, path: Path, scripts: list[Path], verify: bool) -> str:
    """Raise `DamagedError` if the database is corrupt or lacks a table. Otherwise return a word for the report."""
    problems = db.integrity_problems() if verify else []
    problems = problems or [f"no table {name}" for name in health.missing_tables(db, scripts)]
    if problems:
        raise DamagedError(path, one_line(problems[0], 80))
    return "ok" if verify else "not checked"


def _failure_files(workspace: Workspace) -> list[Path]:
    """The files in which git hooks have recorded a failed capture."""
    # A hook that met broken settings did not know of `state_dir`, and wrote to the default folder.
    default = locate(workspace.repo.git_dir, workspace.repo.common_dir, "").worktree
    candidates = {default / FAILURE_FILE, workspace.locations.worktree / FAILURE_FILE}
    return [path for path in candidates if path.is_file()]


def _capture(workspace: Workspace, rebuild: bool = False) -> str:
    if rebuild:
        discard(workspace.cache_folder / INDEX_FILE)
    workspace.catch_up.open(patient=True).close()
    for failure_file in _failure_files(workspace):
        failure_file.unlink()
    return "rebuilt the index" if rebuild else "brought the index to HEAD"


def check_index(workspace: Workspace, verify: bool) -> Iterator[Finding]:
    path, repair = workspace.cache_folder / INDEX_FILE, partial(_capture, workspace)
    if path.parent != workspace.locations.worktree:
        text = f"{workspace.locations.worktree} is read-only: the index is in a temporary folder. Set CF_STATE_DIR."
        yield Finding("degraded", Level.WARNING, text, facts={"degraded": True})
    for failure_file in _failure_files(workspace):
        cause = one_line(failure_file.read_text(encoding="utf-8", errors="replace"), 300)
        text = f"a hook's capture failed: {cause} {_REPAIR_ADVICE}"
        yield Finding("capture", Level.FAULT, text, repair, {"failed_capture": cause})
    if not path.exists():
        text = "nothing is captured yet. The first query or `cf capture` does it."
        yield Finding("index", Level.HINT, text, repair, {"pending_capture": True})
        return
    try:
        with closing(Index(path)) as index:
            yield from _inspect_index(workspace, index, path, verify)
    except DamagedError as error:
        rebuild = partial(_capture, workspace, rebuild=True)
        yield Finding("index", Level.FAULT, str(error), rebuild, {"index": {"integrity": "corrupt"}})


def _inspect_index(workspace: Workspace, index: Index, path: Path, verify: bool) -> Iterator[Finding]:
    wanted = wanted_marker(workspace.repo, workspace.settings, workspace.repo.head())
    is_capturing = health.is_being_written(index.db)
    index.pin()
    marker = index.marker()
    if not is_current(index, wanted):
        if marker.format != wanted.format:
            why = f"the index has format {marker.format or 'none'}, not {wanted.format}"
        elif marker.pending:
            why = f"{int(marker.pending):,} files of tests and translations are not indexed yet"
        else:
            why = f"the index is at {marker.commit[:8] or 'no commit'} and HEAD at {wanted.commit[:8] or 'no commit'}"
        if is_capturing:
            advice, repair = "Another process is capturing now.", None
        else:
            advice, repair = "The next query or `cf capture` catches up.", partial(_capture, workspace)
        text = f"pending: {why}. {advice}"
        yield Finding("capture", Level.WARNING, text, repair, {"pending_capture": True})
    if marker.format != wanted.format:
        return
    integrity = _check_integrity(index.db, path, [health.INDEX_SCHEMA], verify)
    if verify:
        health.verify_full_text(path)
    skipped = Counter(str(info.skip) for info in index.files.values() if info.skip)
    files = len(index.files) - skipped.total()
    facts: dict[str, Any] = {"format": marker.format, "integrity": integrity, "commit": marker.commit or None}
    facts |= {"files": files, "skipped": dict(skipped)}
    text = f"{counted(files, 'file')} at {marker.commit[:8] or 'no commit'}, {skipped.total():,} skipped"
    text += f", format {marker.format}, integrity {integrity}"
    yield Finding("index", Level.OK, text, facts={"index": facts})
    if skipped[Skip.EXCLUDED] and not files:
        hidden = next(path for path, info in index.files.items() if info.skip == Skip.EXCLUDED)
        source = hidden_by(workspace.settings.hiding, hidden)
        text = f"every file is hidden, so nothing can be answered. Check {source}."
        yield Finding("index", Level.FAULT, text)
    rebuild = partial(_capture, workspace, rebuild=True)
    if lacking := skipped[Skip.MISSING_BLOB]:
        text = f"git could not supply {counted(lacking, 'file')}, as in a partial clone. Fetch them, then repair."
        yield Finding("degraded", Level.WARNING, text, rebuild, {"degraded": True})
    if failed := [info for info in index.files.values() if info.skip == Skip.UNREADABLE]:
        cause = one_line(failed[0].problem)
        text = f"{counted(len(failed), 'file')} could not be indexed ({cause}). {_REPAIR_ADVICE}"
        yield Finding("degraded", Level.WARNING, text, rebuild, {"degraded": True})


def incomplete_files(workspace: Workspace) -> tuple[dict[str, str], dict[str, str]]:
    """The skipped files and those with no definitions, each with its reason. Call it only for a sound index."""
    with closing(Index(workspace.cache_folder / INDEX_FILE)) as index:
        files = sorted(index.files.items())
    skipped = {path: str(info.skip) for path, info in files if info.skip}
    return skipped, {path: info.problem for path, info in files if info.problem}


def _upgrade(path: Path) -> str:
    open_state(path).close()
    return f"upgraded {STATE_FILE}"


def _salvage(path: Path) -> str:
    from cadre.store.salvage import salvage

    result = salvage(path)
    if result.lost or ("decisions" in result.incomplete and not result.decisions):
        raise CadreError(f"{STATE_FILE} works again, but not all of it could be read: {result}")
    return f"rebuilt {STATE_FILE}: {result}"


def check_state(workspace: Workspace, verify: bool) -> Iterator[Finding]:
    path, scripts = workspace.locations.shared / STATE_FILE, migrations()
    latest = max(scripts)
    try:
        require_not_lost(path)
        if not path.exists():
            yield Finding("state", Level.OK, "nothing is stored yet")
            return
        writable = can_write(path.parent)
        with closing(Database(path, wait=2.0, read_only=not writable)) as db:
            version = format_version(db)
            applied = [script for target, script in scripts.items() if target <= version]
            integrity = _check_integrity(db, path, applied if version <= latest else [], verify)
            if version == latest and writable and (lacking := rows_lacking(db)):
                raise DamagedError(
                    path, f"it lacks {lacking:,} of the decisions and checkpoints that were stored"
                )
            locked = writable and health.is_being_written(db)
    except DamagedError as error:
        repair = partial(_salvage, path)
        yield Finding("state", Level.FAULT, str(error), repair, {"state": {"integrity": "corrupt"}})
        return
    facts = {"state": {"format": version, "integrity": integrity}}
    if version > latest:
        text = f"{path} has format {version}, newer than this cf's {latest}. Upgrade cadre-fabric."
        yield Finding("state", Level.FAULT, text, facts=facts)
    elif version < latest:
        text = f"format {version}; the next use upgrades it to {latest}, after a backup."
        yield Finding("state", Level.HINT, text, partial(_upgrade, path), facts)
    else:
        yield Finding("state", Level.OK, f"format {version}, integrity {integrity}", facts=facts)
    if locked:
        text = f"another process holds the write lock on {path}; writes wait for it."
        yield Finding("state", Level.WARNING, text)
