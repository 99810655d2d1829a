"""Export gives decisions a file. Import brings decisions from outside the checkout into `state.db`."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cadre.base.atomic_write import write_atomically
from cadre.base.errors import CadreError
from cadre.base.model import Definition, Kind, Parsed
from cadre.base.reply import Block, Reply
from cadre.base.text import paths
from cadre.base.text.quoting import counted, one_line
from cadre.decisions import local, markdown, writing
from cadre.decisions.anchoring import anchors_at, named_places
from cadre.decisions.baselines import baseline_of
from cadre.decisions.catalog import Catalog
from cadre.decisions.code import Code
from cadre.decisions.markdown import Record
from cadre.decisions.merging import was_made_elsewhere
from cadre.decisions.model import ACTIVE, Anchor, Decision, Event, timestamp
from cadre.decisions.records import DEFAULT_FOLDER, NOT_A_RECORD, is_record_path, link_successors
from cadre.decisions.states import UNMERGED, check
from cadre.git import lineage
from cadre.store import context_fabric
from cadre.store.decisions import DecisionRows
from cadre.syntax.roles import role_of
from cadre.workspace.workspace import Workspace

_CONTEXT_FABRIC = ".context-fabric/cf.db"


def _read_row(
    title: object, rationale: object, status: object, milliseconds: float, tags: str | None
) -> Record:
    """Convert a row of Context Fabric's table of decisions."""
    try:
        made = timestamp(datetime.fromtimestamp(milliseconds / 1000, UTC))
        listed = tuple(map(str, json.loads(tags or "[]") or ()))
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise CadreError("its date or its tags cannot be read") from error
    uid, heading = markdown.stable_uid(title, rationale, milliseconds), re.sub("[\r\n]+", " ", str(title))
    history = (Event(made, "recorded", note="From Context Fabric."),)
    state = markdown.status_from(str(status))
    return Record(Decision(0, uid, heading, str(rationale or ""), listed, state, history=history))


def _read_database(workspace: Workspace, file: Path, shown: str, skipped: dict[str, str]) -> Iterator[Record]:
    for row in context_fabric.read_decisions(file):
        try:
            yield markdown.masked(_read_row(*row), workspace.mask)
        except CadreError as error:
            skipped[f"{one_line(str(row[0]), 60)!r} in {shown}"] = str(error)


def _records_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*.md") if file.is_file() and not file.is_symlink())
    return sorted(file for file in files if not NOT_A_RECORD.match(file.name))


def _path_of(workspace: Workspace, file: Path) -> str:
    """The repository path of a file inside the work tree, or else its full path."""
    root = workspace.repo.root
    return paths.from_os((file.relative_to(root) if file.is_relative_to(root) else file).as_posix())


def _read_file(workspace: Workspace, file: Path) -> Record:
    is_in_repo = file.is_relative_to(workspace.repo.root)
    if is_in_repo and (why := workspace.why_withheld(_path_of(workspace, file))):
        raise CadreError(f"it {why}")
    with file.open("rb") as stream:
        data = stream.read(markdown.LARGEST_RECORD + 1)
    record = markdown.read(paths.from_os(file.name), data, workspace.settings.encodings)
    return markdown.masked(record, workspace.mask)


def _sources(workspace: Workspace, catalog: Catalog, given: Sequence[Path]) -> list[Path]:
    places = [(workspace.caller.directory / source).resolve() for source in given]
    if missing := next((place for place in places if not place.exists()), None):
        raise CadreError(
            f"{missing} does not exist. Name an ADR, a folder of them, or Context Fabric's cf.db."
        )
    if not given:
        known = sorted(decision.file for decision in catalog.records.decisions)
        places = [writing.file_on_disk(workspace, path) for path in (*known, DEFAULT_FOLDER, _CONTEXT_FABRIC)]
    groups = (_records_in(place) if place.is_dir() else [place] for place in places)
    return list(dict.fromkeys(file for files in groups for file in files if file.is_file()))


def _reply(lines: Sequence[str], counts: Mapping[str, object], skipped: Mapping[str, str]) -> Reply:
    lines = [*lines, *(f"Skipped {paths.shown(path)}: {why}." for path, why in skipped.items())]
    data = {**counts, "skipped": [{"path": path, "reason": why} for path, why in skipped.items()]}
    return Reply([Block((line,)) for line in lines], data, more="use --json", exit_code=1 if skipped else 0)


def _wording(decision: Decision) -> str:
    return f"Was: {decision.title}\n\n{decision.rationale}"


def _last_confirmed(decision: Decision) -> str:
    return max((event.at for event in decision.history if event.what == "confirmed"), default="")


def _merged(known: Decision, imported: Decision) -> Decision:
    """Merge an import into a known decision: both histories, the later anchors, a closed status and a new wording."""
    history = sorted({*known.history[1:], *imported.history[1:]})
    result = known._replace(
        tags=tuple(dict.fromkeys(known.tags + imported.tags)),
        forbid=imported.forbid or known.forbid,
        requires=imported.requires or known.requires,
    )
    if _last_confirmed(imported) > _last_confirmed(known):
        result = result._replace(anchors=imported.anchors)
    if known.status == ACTIVE:
        result = result._replace(status=imported.status, superseded_by=imported.superseded_by)
    earlier = {event.note for event in history if event.what == "edited"}
    if _wording(imported) not in {_wording(known), *earlier}:
        result = result._replace(title=imported.title, rationale=imported.rationale)
        if _wording(known) not in earlier:
            history.append(Event(timestamp(), "edited", note=_wording(known)))
    return result._replace(history=(known.history[0], *history))


def _with_known_uids(records: Mapping[str, Record], catalog: Catalog) -> dict[str, Record]:
    """Give each ordinary record that was imported before its known uid. A retitled one is recognised by its text."""
    claimed = {record.decision.uid for record in records.values()}
    by_text = {
        decision.rationale: decision.uid
        for decision in catalog.all
        if decision.uid not in claimed and decision.rationale and decision.history[0].note.startswith("From ")
    }

    def with_known_uid(record: Record) -> Record:
        is_known = record.has_id or record.decision.uid in catalog.by_uid
        uid = "" if is_known else by_text.pop(record.decision.rationale, "")
        return record._replace(decision=record.decision._replace(uid=uid)) if uid else record

    return {path: with_known_uid(record) for path, record in records.items()}


def _anchored(code: Code, decision: Decision, has_id: bool) -> tuple[Decision, dict[Anchor, str]]:
    """Give a newly imported decision a date and anchors. Also returns the anchored text that this clone has."""
    first = decision.history[0]
    decision = decision._replace(history=(first._replace(at=first.at or timestamp()), *decision.history[1:]))
    if not has_id and decision.status == ACTIVE:
        wording = f"{decision.title}\n\n{decision.rationale}"
        texts = anchors_at(code, named_places(code.workspace, wording).places, wording)
        return decision._replace(anchors=tuple(texts)), texts
    earlier = {anchor: baseline_of(code, anchor, is_in_file=True).text for anchor in decision.anchors}
    return decision, {anchor: text for anchor, text in earlier.items() if text is not None}


def _store(workspace: Workspace, records: Mapping[str, Record], skipped: dict[str, str]) -> Counter[str]:
    code, tally = Code(workspace), Counter[str]()
    with workspace.state.writing():
        catalog = Catalog(workspace)
        records, known = _with_known_uids(records, catalog), dict(catalog.by_uid)
        imports = zip(records, link_successors(records), strict=True)
        for source, imported in sorted(imports, key=lambda pair: pair[1].history[0].at):
            if before := known.get(imported.uid):
                after, texts = _merged(before, imported), dict[Anchor, str]()
            else:
                after, texts = _anchored(code, imported, records[source].has_id)
                after = after._replace(id=catalog.numbers([after.uid], are_files=False)[after.uid])
            if after == before:
                tally["unchanged"] += 1
            elif after.file:
                skipped[source] = (
                    f"it differs from {paths.shown(after.file)}, which counts. Edit that file instead"
                )
            else:
                tally["updated" if before else "imported"] += 1
                known[after.uid] = after
                local.save(workspace.state, after)
                local.keep_code(workspace.state, texts)
    return tally


def import_decisions(workspace: Workspace, sources: Sequence[Path]) -> Reply:
    """Import decisions into `state.db`. The checkout's own records need no import, and count as already known."""
    catalog = Catalog(workspace)
    if not (files := _sources(workspace, catalog, sources)):
        raise CadreError(
            "No decision records were found. Name an ADR, a folder of them, or Context Fabric's cf.db."
        )
    in_checkout = {decision.file for decision in catalog.records.decisions}
    records, skipped, known = dict[str, Record](), dict[str, str](), 0
    for file in files:
        path = _path_of(workspace, file)
        try:
            if path in in_checkout:
                known += 1
            elif path in catalog.records.problems:
                skipped[path] = catalog.records.problems[path]
            elif file.suffix == ".db":
                rows = enumerate(_read_database(workspace, file, path, skipped), 1)
                records |= {f"{path}, row {number}": record for number, record in rows}
            else:
                records[path] = _read_file(workspace, file)
        except (CadreError, OSError) as error:
            skipped[path] = str(getattr(error, "strerror", error))
    tally = _store(workspace, records, skipped) if records else Counter[str]()
    tally["unchanged"] += known
    counts = {outcome: tally[outcome] for outcome in ("imported", "updated", "unchanged")}
    others = f"{counts['updated']:,} updated, {counts['unchanged']:,} already known"
    return _reply([f"Imported {counted(counts['imported'], 'decision')}; {others}."], counts, skipped)


def _is_carried_by_git(workspace: Workspace, folder: Path) -> bool:
    """Whether a file in this folder would count as a decision of the checkout. Anywhere else it is only a copy."""
    root = workspace.repo.root
    if not folder.is_relative_to(root) or ".git" in folder.relative_to(root).parts:
        return False
    path = _path_of(workspace, folder / "0.md")
    role = role_of(path, Parsed("markdown", (Definition("", Kind.ADR, "", "", 1, 1, 1, True),)))
    is_visible = not workspace.why_withheld(path) and not lineage.ignored(workspace.repo, [path])
    return is_visible and is_record_path(path, role)


def _left_out(workspace: Workspace, catalog: Catalog) -> dict[int, str]:
    """By number, the decisions that do not belong on this branch, each with the reason."""
    code = Code(workspace)
    reasons = {}
    for checked in check(code, [decision for decision in catalog.all if not decision.file]):
        # Only the state of an open decision about particular code tells which branch it is from.
        decision = checked.decision
        has_code = decision.status == ACTIVE and not all(result.anchor.is_glob for result in checked.anchors)
        is_from_elsewhere = checked.state == UNMERGED if has_code else was_made_elsewhere(code, decision)
        if is_from_elsewhere:
            reasons[decision.id] = "it was made on a branch whose work is not here"
    reason = "its file is on another branch, was removed or cannot be read"
    return reasons | {decision.id: reason for decision in catalog.elsewhere.values()}


def _export_one(
    workspace: Workspace, decision: Decision, folder: Path, copies: Mapping[str, Path]
) -> Path | None:
    """Write a decision into the folder, and return its file. Returns None if the copy there is up to date."""
    if file := copies.get(decision.uid):
        copy = _read_file(workspace, file).decision
        if copy == decision._replace(id=0, file=""):
            return None
        if _merged(decision, copy) != decision or _wording(copy) != _wording(decision):
            raise CadreError("its copy there has been edited. Import that file, or remove it")
        history = (*copy.history, *(event for event in decision.history if event not in copy.history))
        writing.update_file(workspace, file, copy, decision._replace(history=history))
    elif os.path.lexists(file := folder / paths.to_os(markdown.file_name(decision))):
        raise CadreError("a file of that name is in the way. Repair or remove it")
    else:
        write_atomically(file, markdown.render(decision).encode())
    return file


def export_decisions(workspace: Workspace, given: Path | None) -> Reply:
    with workspace.state.writing():
        catalog = Catalog(workspace)
        usual = DEFAULT_FOLDER if catalog.records.folder is None else catalog.records.folder
        directory = workspace.caller.directory
        folder = (directory / given).resolve() if given else writing.file_on_disk(workspace, usual)
        where = paths.shown(_path_of(workspace, folder))
        if folder.exists() and not folder.is_dir():
            raise CadreError(f"{where} is a file. Name a folder.")
        is_carried, copies = _is_carried_by_git(workspace, folder), {}
        for file in () if is_carried else _records_in(folder):
            with suppress(CadreError):
                if (record := _read_file(workspace, file)).has_id:
                    copies[record.decision.uid] = file
        left_out = _left_out(workspace, catalog)
        wanted = [decision for decision in catalog.all if decision.id not in left_out]
        written, skipped = [], {}
        for decision in (decision for decision in wanted if not (is_carried and decision.file)):
            # A value may have become known as a secret since the decision was stored.
            decision = markdown.masked(Record(decision), workspace.mask).decision
            try:
                if new := _export_one(workspace, decision, folder, copies):
                    written.append(_path_of(workspace, new))
                    if is_carried:
                        DecisionRows(workspace.state).set_homes({decision.uid: local.IN_FILE})
            except (CadreError, OSError) as error:
                file = copies.get(decision.uid, folder / paths.to_os(markdown.file_name(decision)))
                skipped[_path_of(workspace, file)] = str(getattr(error, "strerror", error))
    unchanged = len(wanted) - len(written) - len(skipped)
    lines = [f"Wrote {counted(len(written), 'decision')} to {where}; {unchanged:,} already there."]
    if written and not is_carried:
        lines.append("These are copies: a file there is not read as a decision of this checkout.")
    lines += [f"Left out #{number}: {why}." for number, why in sorted(left_out.items())]
    omitted = [{"id": number, "reason": why} for number, why in sorted(left_out.items())]
    return _reply(lines, {"written": written, "unchanged": unchanged, "left_out": omitted}, skipped)
