"""Writing a decision's file. A change touches only its own fields, and keeps the user's keys, comments and wording."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cadre.base.errors import CadreError
from cadre.base.files import write_atomically
from cadre.base.text import paths
from cadre.base.text.decoding import decode, unix_newlines
from cadre.decisions import markdown, yaml_edits
from cadre.decisions.model import Anchor, Decision, Event
from cadre.decisions.yaml_edits import ListChange
from cadre.syntax.front_matter import front_matter
from cadre.workspace.workspace import Workspace


class Change(NamedTuple):
    """One event, and the fields that it sets. A field that is empty stays as it is."""

    event: Event
    status: str = ""
    superseded_by: str = ""
    anchors: tuple[Anchor, ...] = ()

    def applied_to(self, decision: Decision) -> Decision:
        return decision._replace(
            status=self.status or decision.status,
            superseded_by=self.superseded_by or decision.superseded_by,
            anchors=self.anchors or decision.anchors,
            history=(*decision.history, self.event),
        )


def file_on_disk(workspace: Workspace, path: str) -> Path:
    """A place that the user did not name must not lead out of the repository."""
    root = workspace.repo.root
    return root / paths.to_os(workspace.resolve(str(root / paths.to_os(path))))


def create_file(workspace: Workspace, folder: str, decision: Decision) -> Decision:
    path = f"{folder}/{markdown.file_name(decision)}".lstrip("/")
    if os.path.lexists(file := file_on_disk(workspace, path)):
        raise CadreError(f"{paths.shown(path)} is in the way, so nothing was recorded. Try again.")
    write_atomically(file, markdown.render(decision).encode())
    return decision._replace(file=path)


def change_file(workspace: Workspace, decision: Decision, change: Change) -> None:
    _rewrite(workspace, file_on_disk(workspace, decision.file), decision, change.applied_to(decision))


def update_copy(workspace: Workspace, file: Path, copy: Decision, decision: Decision) -> None:
    """Bring an exported copy outside the checkout up to date."""
    events = [event for event in decision.history if event not in copy.history]
    _rewrite(workspace, file, copy, decision._replace(history=(*copy.history, *events)))


def _rewrite(workspace: Workspace, file: Path, before: Decision, after: Decision) -> None:
    """The file is read again here, so that an edit which has just been saved is kept."""
    encodings, name = workspace.settings.encodings, paths.from_os(file.name)
    try:
        data = file.read_bytes()
        markdown.read(name, data, encodings)
        decoded = decode(data, encodings)
        assert decoded
        text = changed_text(
            unix_newlines(decoded.text), before, after, decoded.encoding.lower().startswith("utf")
        )
        data = _with_line_ends_of(decoded.text, text).encode(decoded.encoding)
        written = markdown.read(name, data, encodings).decision
        if (written.uid, written.status) != (after.uid, after.status):
            raise CadreError("the change cannot be made in its front matter as that is written")
    except (CadreError, yaml.YAMLError, UnicodeError) as error:
        raise CadreError(f"{paths.shown(name)} was left as it is: {error}. Edit it by hand.") from error
    write_atomically(file, data)


def _with_line_ends_of(original: str, text: str) -> str:
    lines = original.split("\n")
    usual = "\r" if 2 * sum(line.endswith("\r") for line in lines) >= len(lines) else ""
    as_saved = {line.removesuffix("\r"): line for line in lines[:-1]}
    *whole, last = text.split("\n")
    return "".join(f"{as_saved.get(line, line + usual)}\n" for line in whole) + last


def changed_text(text: str, before: Decision, after: Decision, allow_unicode: bool = True) -> str:
    """An ordinary record gets `cadre` front matter with its first change."""
    front, rest = markdown.split(text)
    own = front.get("cadre", {})
    events = after.history[len(before.history) :] if own else after.history
    fields: dict[str, Any] = {} if own else {"format": markdown.FORMAT, "id": after.uid, "adopted": True}
    if after.superseded_by != before.superseded_by:
        fields["superseded_by"] = after.superseded_by
    if after.anchors != before.anchors or (after.anchors and not own):
        fields["anchors"] = _anchor_changes(own.get("anchors", ()), after.anchors)
    if "title" in own and not markdown.has_current_exact_copy(own, rest):
        fields |= {"title": None, "rationale": None}
    changes: dict[str, Any] = {
        "cadre": fields | {"history": ListChange(list(map(markdown.event_fields, events)))}
    }
    if after.status != before.status:
        word = markdown.STATUS_WORDS[after.status]
        in_body = (
            markdown.status_span(rest) if "status" not in front and not markdown.is_exported(text) else None
        )
        if in_body:
            above = text[: len(text) - len(rest)]
            text = above + rest[: in_body[0]] + word.capitalize() + rest[in_body[1] :]
        else:
            changes = {"status": word} | changes
    if not (found := front_matter(text)):
        return f"---\n{yaml_edits.changed('', changes, allow_unicode)}---\n\n{text}"
    matter = yaml_edits.changed(text[found.start : found.end], changes, allow_unicode)
    return text[: found.start] + matter + text[found.end :]


def _anchor_changes(written: Sequence[Mapping[str, Any] | str], anchors: Sequence[Anchor]) -> ListChange:
    """An anchor that stays keeps its entry, with whatever the user has added to it."""
    wanted = {anchor.place: anchor for anchor in anchors}
    changed: dict[int, Any] = {}
    for position, entry in enumerate(written):
        anchor = wanted.pop(markdown.read_anchor(entry).place, None)
        changed[position] = anchor and {"watched": None} | markdown.anchor_fields(anchor)
    return ListChange(list(map(markdown.anchor_fields, wanted.values())), changed)
