"""Checks of the index and of `state.db`. They look and change nothing; only their mends do."""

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
from cadre.store.database import Database, discard
from cadre.store.index import Index
from cadre.store.locations import FAILURE_FILE, INDEX_FILE, STATE_FILE, can_write, locate
from cadre.store.spare import rows_lacking
from cadre.store.state import format_version, migrations, open_state, require_not_lost
from cadre.workspace.workspace import Workspace

_REPAIR = "Run `cf doctor --repair`."


def _require_sound(db: Database, path: Path, scripts: list[Path], verify: bool) -> str:
    problems = db.integrity_problems() if verify else []
    problems = problems or [f"no table {name}" for name in health.missing_tables(db, scripts)]
    if problems:
        raise DamagedError(path, one_line(problems[0], 80))
    return "ok" if verify else "not checked"


def _failure_notes(workspace: Workspace) -> list[Path]:
    """A hook that met broken settings did not know of `state_dir`, and wrote to the default folder."""
    default = locate(workspace.repo.git_dir, workspace.repo.common_dir, "").worktree
    return [
        note
        for folder in {default, workspace.locations.worktree}
        if (note := folder / FAILURE_FILE).is_file()
    ]


def _capture(workspace: Workspace, rebuild: bool = False) -> str:
    if rebuild:
        discard(workspace.cache_folder / INDEX_FILE)
    workspace.catch_up.open(patient=True).close()
    for note in _failure_notes(workspace):
        note.unlink()
    return "rebuilt the index" if rebuild else "brought the index to HEAD"


def check_index(workspace: Workspace, verify: bool) -> Iterator[Finding]:
    path, mend = workspace.cache_folder / INDEX_FILE, partial(_capture, workspace)
    if path.parent != workspace.locations.worktree:
        text = f"{workspace.locations.worktree} is read-only: the index is in a temporary folder. Set CF_STATE_DIR."
        yield Finding("degraded", Level.WARNING, text, facts={"degraded": True})
    for note in _failure_notes(workspace):
        cause = one_line(note.read_text(encoding="utf-8", errors="replace"), 300)
        text = f"a hook's capture failed: {cause} {_REPAIR}"
        yield Finding("capture", Level.FAULT, text, mend, {"failed_capture": cause})
    if not path.exists():
        text = "nothing is captured yet. The first query or `cf capture` does it."
        yield Finding("index", Level.HINT, text, mend, {"pending_capture": True})
        return
    try:
        with closing(Index(path)) as index:
            yield from _inspect_index(workspace, index, path, verify)
    except DamagedError as error:
        yield Finding(
            "index", Level.FAULT, str(error), partial(mend, True), {"index": {"integrity": "corrupt"}}
        )


def _inspect_index(workspace: Workspace, index: Index, path: Path, verify: bool) -> Iterator[Finding]:
    wanted = wanted_marker(workspace.repo, workspace.settings, workspace.repo.head())
    running = health.is_being_written(index.db)
    index.pin()
    marker = index.marker()
    if not is_current(index, wanted):
        if marker.format != wanted.format:
            why = f"the index has format {marker.format or 'none'}, not {wanted.format}"
        elif marker.pending:
            why = f"{int(marker.pending):,} files of tests and translations are not indexed yet"
        else:
            why = f"the index is at {marker.commit[:8] or 'no commit'} and HEAD at {wanted.commit[:8] or 'no commit'}"
        then = (
            "Another process is capturing now." if running else "The next query or `cf capture` catches up."
        )
        mend = None if running else partial(_capture, workspace)
        yield Finding("capture", Level.WARNING, f"pending: {why}. {then}", mend, {"pending_capture": True})
    if marker.format != wanted.format:
        return
    integrity = _require_sound(index.db, path, [health.INDEX_SCHEMA], verify)
    if verify:
        health.verify_full_text(path)
    skipped = Counter(str(info.skip) for info in index.files.values() if info.skip)
    files = len(index.files) - skipped.total()
    facts: dict[str, Any] = {"format": marker.format, "integrity": integrity, "commit": marker.commit or None}
    facts |= {"files": files, "skipped": dict(skipped)}
    text = f"{counted(files, 'file')} at {marker.commit[:8] or 'no commit'}, {skipped.total():,} skipped"
    yield Finding(
        "index", Level.OK, f"{text}, format {marker.format}, integrity {integrity}", facts={"index": facts}
    )
    if skipped[Skip.EXCLUDED] and not files:
        hidden = next(path for path, info in index.files.items() if info.skip == Skip.EXCLUDED)
        source = hidden_by(workspace.settings.hiding, hidden)
        yield Finding(
            "index", Level.FAULT, f"every file is hidden, so nothing can be answered. Check {source}."
        )
    rebuild = partial(_capture, workspace, True)
    if lacking := skipped[Skip.MISSING_BLOB]:
        text = f"git could not supply {counted(lacking, 'file')}, as in a partial clone. Fetch them, then repair."
        yield Finding("degraded", Level.WARNING, text, rebuild, {"degraded": True})
    if failed := [info for info in index.files.values() if info.skip == Skip.UNREADABLE]:
        text = (
            f"{counted(len(failed), 'file')} could not be indexed ({one_line(failed[0].problem)}). {_REPAIR}"
        )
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
    try:
        require_not_lost(path)
        if not path.exists():
            yield Finding("state", Level.OK, "nothing is stored yet")
            return
        writable = can_write(path.parent)
        with closing(Database(path, wait=2.0, read_only=not writable)) as db:
            version = format_version(db)
            applied = [script for target, script in scripts.items() if target <= version]
            integrity = _require_sound(db, path, applied if version <= max(scripts) else [], verify)
            if version == max(scripts) and writable and (lacking := rows_lacking(db)):
                raise DamagedError(
                    path, f"it lacks {lacking:,} of the decisions and checkpoints that were stored"
                )
            locked = writable and health.is_being_written(db)
    except DamagedError as error:
        yield Finding(
            "state", Level.FAULT, str(error), partial(_salvage, path), {"state": {"integrity": "corrupt"}}
        )
        return
    facts = {"state": {"format": version, "integrity": integrity}}
    if version > max(scripts):
        text = f"{path} has format {version}, newer than this cf's {max(scripts)}. Upgrade cadre-fabric."
        yield Finding("state", Level.FAULT, text, facts=facts)
    elif version < max(scripts):
        text = f"format {version}; the next use upgrades it to {max(scripts)}, after a backup."
        yield Finding("state", Level.HINT, text, partial(_upgrade, path), facts)
    else:
        yield Finding("state", Level.OK, f"format {version}, integrity {integrity}", facts=facts)
    if locked:
        yield Finding(
            "state", Level.WARNING, f"another process holds the write lock on {path}; writes wait for it."
        )
