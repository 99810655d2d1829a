"""Sharing decisions through files. Neither direction loses what the other side knows."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.files import write_atomically
from cadre.base.model import Role
from cadre.base.reply import Block, Reply
from cadre.base.text.quoting import counted, one_line
from cadre.store import context_fabric
from cadre.store.decisions import Decision, Decisions, Event, timestamp
from cadre.workspace.records import adr
from cadre.workspace.records.adr import Record
from cadre.workspace.records.files import DEFAULT_FOLDER, NOT_A_RECORD
from cadre.workspace.records.sharing import (
    cleaned,
    inside,
    linked,
    merged,
    new_file,
    read_record,
    recognised,
    shown_file,
    store_records,
)
from cadre.workspace.workspace import Workspace

_CONTEXT_FABRIC = ".context-fabric/cf.db"


def _read_row(
    title: object, rationale: object, status: object, milliseconds: float, tags: str | None
) -> Record:
    """One of Context Fabric's decisions."""
    try:
        made = timestamp(datetime.fromtimestamp(milliseconds / 1000, UTC))
        listed = tuple(map(str, json.loads(tags or "[]") or ()))
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise CadreError("its date or its tags cannot be read") from error
    uid, heading = adr.stable_uid(title, rationale, milliseconds), re.sub("[\r\n]+", " ", str(title))
    history = (Event(made, "recorded", note="From Context Fabric."),)
    state = adr.status_from(str(status))
    return cleaned(Record(Decision(0, uid, heading, str(rationale or ""), listed, state, history=history)))


def _read_database(file: Path, shown: str, skipped: dict[str, str]) -> Iterator[Record]:
    for row in context_fabric.read_decisions(file):
        try:
            yield _read_row(*row)
        except CadreError as error:
            skipped[f"{one_line(str(row[0]), 60)!r} in {shown}"] = str(error)


def _records_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*.md") if file.is_file() and not file.is_symlink())
    return sorted(file for file in files if not NOT_A_RECORD.match(file.name))


def _files(workspace: Workspace, sources: Sequence[Path]) -> list[Path]:
    places = [(workspace.caller.directory / source).resolve() for source in sources]
    if missing := next((place for place in places if not place.exists()), None):
        raise CadreError(
            f"{missing} does not exist. Name an ADR, a folder of them, or Context Fabric's cf.db."
        )
    if not sources:
        known = [
            path
            for path, info in workspace.view.files.items()
            if info.role == Role.ADR and path.endswith(".md")
        ]
        places = [inside(workspace, path) for path in (*sorted(known), DEFAULT_FOLDER, _CONTEXT_FABRIC)]
    found = (_records_in(place) if place.is_dir() else [place] for place in places)
    return list(dict.fromkeys(file for files in found for file in files if file.is_file()))


def _reply(summary: str, counts: dict[str, object], skipped: dict[str, str]) -> Reply:
    blocks = [Block((summary,)), *(Block((f"Skipped {path}: {why}.",)) for path, why in skipped.items())]
    data = counts | {"skipped": [{"path": path, "reason": why} for path, why in skipped.items()]}
    return Reply(blocks, data, more="use --json", exit_code=1 if skipped else 0)


def import_decisions(workspace: Workspace, sources: Sequence[Path]) -> Reply:
    files = _files(workspace, sources)
    if not files:
        raise CadreError(
            "No decision records were found. Name an ADR, a folder of them, or Context Fabric's cf.db."
        )
    found: list[tuple[Path, Record]] = []
    skipped: dict[str, str] = {}
    for file in files:
        shown = shown_file(workspace, file)
        try:
            records = (
                _read_database(file, shown, skipped)
                if file.suffix == ".db"
                else [read_record(workspace, file)]
            )
            found += [(file, record) for record in records]
        except (CadreError, OSError) as error:
            skipped[shown] = str(getattr(error, "strerror", error))
    found = recognised(found, Decisions(workspace.state).all())
    uids = {file: record.decision.uid for file, record in found}
    tally = store_records(workspace, [linked(file, record, uids) for file, record in found])
    others = f"{tally['updated']:,} updated, {tally['unchanged']:,} already known"
    return _reply(f"Imported {counted(tally['imported'], 'decision')}; {others}.", dict(tally), skipped)


def export_decisions(workspace: Workspace, given: Path | None) -> Reply:
    folder = (workspace.caller.directory / given).resolve() if given else inside(workspace, DEFAULT_FOLDER)
    if folder.exists() and not folder.is_dir():
        raise CadreError(f"{shown_file(workspace, folder)} is a file. Name a folder.")
    present: dict[str, tuple[Path, Record]] = {}
    for file in _records_in(folder):
        with suppress(CadreError):
            record = read_record(workspace, file)
            if record.ours or record.decision.uid not in present:
                present[record.decision.uid] = file, record
    written, skipped = [], {}
    decisions = Decisions(workspace.state).all()
    for decision in decisions:
        file, theirs = present.get(decision.uid, (new_file(folder, decision), None))
        if theirs and merged(decision, theirs) != decision:
            skipped[shown_file(workspace, file)] = (
                "it has changes that are not stored here. Run `cf decision import` first"
            )
        elif theirs and (
            theirs.decision == decision._replace(id=0) if theirs.ours else len(decision.history) == 1
        ):
            continue
        elif not (theirs and theirs.ours) and os.path.lexists(file := new_file(folder, decision)):
            skipped[shown_file(workspace, file)] = "a file of that name is in the way. Repair or remove it"
        else:
            write_atomically(file, adr.render(decision).encode())
            written.append(shown_file(workspace, file))
    unchanged = len(decisions) - len(written) - len(skipped)
    where = shown_file(workspace, folder)
    summary = f"Wrote {counted(len(written), 'decision')} to {where}; {unchanged:,} already there."
    return _reply(summary, {"written": written, "unchanged": unchanged}, skipped)
