"""Writing a decision's file. A change touches only its own fields, and keeps the user's keys, comments and wording."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cadre.base.atomic_write import write_atomically
from cadre.base.errors import CadreError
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
    """The file for a repository path. Raises if the path leads out of the repository, as a symlink may."""
    root = workspace.repo.root
    return root / paths.to_os(workspace.resolve(str(root / paths.to_os(path))))


def create_file(workspace: Workspace, folder: str, decision: Decision) -> Decision:
    path = f"{folder}/{markdown.file_name(decision)}".lstrip("/")
    if os.path.lexists(file := file_on_disk(workspace, path)):
        raise CadreError(f"{paths.shown(path)} is in the way, so nothing was recorded. Try again.")
    write_atomically(file, markdown.render(decision).encode())
    return decision._replace(file=path)


def update_file(workspace: Workspace, file: Path, before: Decision, after: Decision) -> None:
    """Write the change from `before` to `after` into a file. It is read anew, so that a recent edit is kept."""
    encodings, name = workspace.settings.encodings, paths.from_os(file.name)
    try:
        data = file.read_bytes()
        markdown.read(name, data, encodings)
        decoded = decode(data, encodings)
        assert decoded
        allow_unicode = decoded.encoding.lower().startswith("utf")
        text = _changed_text(unix_newlines(decoded.text), before, after, allow_unicode)
        data = _with_line_ends_of(decoded.text, text).encode(decoded.encoding)
        written = markdown.read(name, data, encodings).decision
        if (written.uid, written.status) != (after.uid, after.status):
            raise CadreError("the change cannot be made in its front matter as that is written")
    except (CadreError, yaml.YAMLError, UnicodeError) as error:
        raise CadreError(f"{paths.shown(name)} was left as it is: {error}. Edit it by hand.") from error
    write_atomically(file, data)


def _with_line_ends_of(original: str, text: str) -> str:
    """`text` with the line ends of `original`. A new line gets the kind of ending that most lines have."""
    lines = original.split("\n")
    usual = "\r" if 2 * sum(line.endswith("\r") for line in lines) >= len(lines) else ""
    as_saved = {line.removesuffix("\r"): line for line in lines[:-1]}
    *whole, last = text.split("\n")
    return "".join(f"{as_saved.get(line, line + usual)}\n" for line in whole) + last


def _changed_text(text: str, before: Decision, after: Decision, allow_unicode: bool) -> str:
    """A file's text with the change applied. An ordinary record gets `cadre` front matter with its first change."""
    front, rest = markdown.split(text)
    cadre = front.get("cadre", {})
    events = after.history[len(before.history) :] if cadre else after.history
    fields: dict[str, Any] = {} if cadre else {"format": markdown.FORMAT, "id": after.uid, "adopted": True}
    if after.superseded_by != before.superseded_by:
        fields["superseded_by"] = after.superseded_by
    if after.anchors != before.anchors or (after.anchors and not cadre):
        fields["anchors"] = _anchor_changes(cadre.get("anchors", ()), after.anchors)
    if "title" in cadre and not markdown.has_current_exact_copy(cadre, rest):
        fields |= {"title": None, "rationale": None}
    changes: dict[str, Any] = {
        "cadre": fields | {"history": ListChange(list(map(markdown.event_fields, events)))}
    }
    if after.status != before.status:
        word = markdown.STATUS_WORDS[after.status]
        status_span = (
            markdown.status_span(rest) if "status" not in front and not markdown.is_exported(text) else None
        )
        if status_span:
            above = text[: len(text) - len(rest)]
            text = above + rest[: status_span[0]] + word.capitalize() + rest[status_span[1] :]
        else:
            changes = {"status": word} | changes
    if not (span := front_matter(text)):
        return f"---\n{yaml_edits.changed('', changes, allow_unicode)}---\n\n{text}"
    matter = yaml_edits.changed(text[span.start : span.end], changes, allow_unicode)
    return text[: span.start] + matter + text[span.end :]


def _anchor_changes(written: Sequence[Mapping[str, Any] | str], anchors: Sequence[Anchor]) -> ListChange:
    """The edits to a file's list of anchors. One that stays keeps its entry, with whatever the user added to it."""
    wanted = {anchor.place: anchor for anchor in anchors}
    changed: dict[int, Any] = {}
    for position, entry in enumerate(written):
        anchor = wanted.pop(markdown.read_anchor(entry).place, None)
        changed[position] = anchor and {"watched": None} | markdown.anchor_fields(anchor)
    return ListChange(list(map(markdown.anchor_fields, wanted.values())), changed)
