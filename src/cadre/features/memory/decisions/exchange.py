"""Sharing decisions through files. Neither direction loses what the other side knows."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cadre.base.errors import CadreError
from cadre.base.files import write_atomically
from cadre.base.model import Role
from cadre.base.reply import Block, Reply
from cadre.base.secrets.masking import mask
from cadre.base.text import paths
from cadre.base.text.quoting import counted, one_line
from cadre.drift.decisions.code import Code, Place
from cadre.features.memory.decisions import adr
from cadre.features.memory.decisions.adr import Record
from cadre.features.memory.decisions.anchoring import anchors_at, named_places
from cadre.features.memory.decisions.changing import LONGEST_TITLE, timestamp
from cadre.store import context_fabric
from cadre.store.decisions import ACTIVE, Anchor, Decision, Decisions, Event
from cadre.workspace.workspace import Workspace

DEFAULT_FOLDER = "docs/decisions"
_CONTEXT_FABRIC = ".context-fabric/cf.db"
_LARGEST_RECORD = 1 << 20
_NOT_A_RECORD = re.compile(r"(readme|_?index|toc)\.md$|(adr[-_])?template|[\d-]*template\.md$", re.IGNORECASE)
_EDITED = "edited"


def _wording(decision: Decision) -> str:
    return f"Was: {decision.title}\n\n{decision.rationale}"


def _last_confirmed(decision: Decision) -> str:
    return max((event.at for event in decision.history if event.what == "confirmed"), default="")


def merged(ours: Decision, record: Record) -> Decision:
    """All that both know: the later anchors, a closed status, and a wording that is new to us."""
    theirs = record.decision
    history = sorted({*ours.history[1:], *theirs.history[1:]})
    result = ours._replace(tags=tuple(dict.fromkeys(ours.tags + theirs.tags)))
    if _last_confirmed(theirs) > _last_confirmed(ours):
        result = result._replace(anchors=theirs.anchors)
    if ours.status == ACTIVE:
        result = result._replace(status=theirs.status, superseded_by=theirs.superseded_by)
    earlier = {event.note for event in history if event.what == _EDITED}
    if _wording(theirs) not in {_wording(ours), *earlier}:
        result = result._replace(title=theirs.title, rationale=theirs.rationale)
        if _wording(ours) not in earlier:
            history.append(Event(timestamp(), _EDITED, note=_wording(ours)))
    return result._replace(history=(ours.history[0], *history))


def _cleaned(record: Record) -> Record:
    decision = record.decision
    if not decision.title.strip() or len(decision.title) > LONGEST_TITLE:
        raise CadreError(f"its title is empty, or longer than {LONGEST_TITLE} characters")
    decision = decision._replace(
        title=mask(decision.title),
        rationale=mask(decision.rationale),
        tags=tuple(map(mask, decision.tags)),
        history=tuple(event._replace(note=mask(event.note)) for event in decision.history),
    )
    return record._replace(decision=decision)


def _read_record(workspace: Workspace, file: Path) -> Record:
    if file.stat().st_size > _LARGEST_RECORD:
        raise CadreError(f"it is over the limit of {_LARGEST_RECORD >> 20} MiB")
    return _cleaned(adr.read(paths.from_os(file.name), file.read_bytes(), workspace.settings.encodings))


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
    return _cleaned(Record(Decision(0, uid, heading, str(rationale or ""), listed, state, history=history)))


def _read_database(file: Path, shown: str, skipped: dict[str, str]) -> Iterator[Record]:
    for row in context_fabric.read_decisions(file):
        try:
            yield _read_row(*row)
        except CadreError as error:
            skipped[f"{one_line(str(row[0]), 60)!r} in {shown}"] = str(error)


def _recognised(found: list[tuple[Path, Record]], stored: list[Decision]) -> list[tuple[Path, Record]]:
    """An ordinary record has no id. Once retitled or renamed, it is known again by its text."""
    uids = {each.uid for each in stored}
    unclaimed = uids - {record.decision.uid for _, record in found}
    by_text = {
        each.rationale: each.uid
        for each in stored
        if each.uid in unclaimed and each.rationale and each.history[0].note.startswith("From ")
    }
    return [
        (file, record)
        if record.ours
        or record.decision.uid in uids
        or not (uid := by_text.pop(record.decision.rationale, ""))
        else (file, record._replace(decision=record.decision._replace(uid=uid)))
        for file, record in found
    ]


def _records_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*.md") if file.is_file() and not file.is_symlink())
    return sorted(file for file in files if not _NOT_A_RECORD.match(file.name))


def _inside(workspace: Workspace, path: str) -> Path:
    """A place that the user did not name must not lead out of the repository."""
    root = workspace.repo.root
    return root / paths.to_os(workspace.resolve(str(root / paths.to_os(path))))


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
        places = [_inside(workspace, path) for path in (*sorted(known), DEFAULT_FOLDER, _CONTEXT_FABRIC)]
    found = (_records_in(place) if place.is_dir() else [place] for place in places)
    return list(dict.fromkeys(file for files in found for file in files if file.is_file()))


def _shown(workspace: Workspace, file: Path) -> str:
    root = workspace.repo.root
    return paths.shown(
        paths.from_os((file.relative_to(root) if file.is_relative_to(root) else file).as_posix())
    )


def _linked(file: Path, record: Record, uids: dict[Path, str]) -> Record:
    """An ordinary record names its successor by file name or by number."""
    if not record.successor:
        return record
    pattern = (
        rf"(adr-?)?0*{record.successor.lstrip('0')}\D"
        if record.successor.isdigit()
        else re.escape(record.successor)
    )
    siblings = (
        uid
        for other, uid in uids.items()
        if other.parent == file.parent and re.match(pattern, other.name, re.I)
    )
    return record._replace(decision=record.decision._replace(superseded_by=next(siblings, "")))


def _earlier_code(code: Code, anchors: set[Anchor]) -> dict[Anchor, str]:
    """Exported files hold no code. It is found on disk or in git, where it still is."""
    code.load({anchor.path for anchor in anchors})
    places = {anchor: Place(anchor.path, anchor.symbol) for anchor in anchors}
    texts = {
        anchor: code.text(place) for anchor, place in places.items() if code.shape(place) == anchor.shape
    }
    older = [anchor for anchor in anchors - texts.keys() if anchor.committed and anchor.commit]
    past = code.past.code({(anchor.commit, anchor.path) for anchor in older})
    return texts | {each: text for each in older if (text := past[each.commit, each.path].get(each.symbol))}


def _store(workspace: Workspace, records: list[Record]) -> Counter[str]:
    store, code = Decisions(workspace.state), Code(workspace)
    texts = _earlier_code(
        code, {each for record in records for each in record.decision.anchors if not store.code(each)}
    )
    named = {
        decision.uid: named_places(workspace, f"{decision.title}\n\n{decision.rationale}").places
        for decision in (record.decision for record in records if not record.ours)
        if decision.status == ACTIVE and not store.with_uid(decision.uid)
    }
    code.load({place.path for places in named.values() for place in places})
    anchors = {uid: anchors_at(code, places) for uid, places in named.items()}
    tally = Counter(imported=0, updated=0, unchanged=0)
    with workspace.state.writing():
        for record in sorted(records, key=lambda record: record.decision.history[0].at):
            found = anchors.get(record.decision.uid, {})
            ours = store.with_uid(record.decision.uid)
            result = (
                merged(ours, record)
                if ours
                else record.decision._replace(anchors=record.decision.anchors or tuple(found))
            )
            tally["unchanged" if result == ours else "updated" if ours else "imported"] += 1
            if result != ours:
                store.save(result, found | {each: texts[each] for each in result.anchors if each in texts})
    return tally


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
        shown = _shown(workspace, file)
        try:
            records = (
                _read_database(file, shown, skipped)
                if file.suffix == ".db"
                else [_read_record(workspace, file)]
            )
            found += [(file, record) for record in records]
        except (CadreError, OSError) as error:
            skipped[shown] = str(getattr(error, "strerror", error))
    found = _recognised(found, Decisions(workspace.state).all())
    uids = {file: record.decision.uid for file, record in found}
    tally = _store(workspace, [_linked(file, record, uids) for file, record in found])
    others = f"{tally['updated']:,} updated, {tally['unchanged']:,} already known"
    return _reply(f"Imported {counted(tally['imported'], 'decision')}; {others}.", dict(tally), skipped)


def _new_file(folder: Path, decision: Decision) -> Path:
    """Named by date, as running numbers would collide between branches."""
    slug = "-".join(re.findall(r"[^\W_]+", decision.title.lower()))[:50].strip("-")
    return folder / paths.to_os(
        "-".join(filter(None, (decision.history[0].at[:10], slug, decision.uid[:6]))) + ".md"
    )


def _write(file: Path, text: str) -> None:
    write_atomically(file, text.encode())


def export_decisions(workspace: Workspace, given: Path | None) -> Reply:
    folder = (workspace.caller.directory / given).resolve() if given else _inside(workspace, DEFAULT_FOLDER)
    if folder.exists() and not folder.is_dir():
        raise CadreError(f"{_shown(workspace, folder)} is a file. Name a folder.")
    present: dict[str, tuple[Path, Record]] = {}
    for file in _records_in(folder):
        with suppress(CadreError):
            record = _read_record(workspace, file)
            if record.ours or record.decision.uid not in present:
                present[record.decision.uid] = file, record
    written, skipped = [], {}
    decisions = Decisions(workspace.state).all()
    for decision in decisions:
        file, theirs = present.get(decision.uid, (_new_file(folder, decision), None))
        if theirs and merged(decision, theirs) != decision:
            skipped[_shown(workspace, file)] = (
                "it has changes that are not stored here. Run `cf decision import` first"
            )
        elif theirs and (
            theirs.decision == decision._replace(id=0) if theirs.ours else len(decision.history) == 1
        ):
            continue
        elif not (theirs and theirs.ours) and os.path.lexists(file := _new_file(folder, decision)):
            skipped[_shown(workspace, file)] = "a file of that name is in the way. Repair or remove it"
        else:
            _write(file, adr.render(decision))
            written.append(_shown(workspace, file))
    unchanged = len(decisions) - len(written) - len(skipped)
    summary = f"Wrote {counted(len(written), 'decision')} to {_shown(workspace, folder)}; {unchanged:,} already there."
    return _reply(summary, {"written": written, "unchanged": unchanged}, skipped)
