"""The decisions and docs that a change leaves behind."""

from typing import NamedTuple

from cadre.memory.decisions.relevant import decisions_on
from cadre.review.change import Change
from cadre.text.quoting import one_line
from cadre.workspace.workspace import Workspace


class Stale(NamedTuple):
    what: str
    why: str


def stale(workspace: Workspace, change: Change) -> list[Stale]:
    return [
        Stale(f"Decision {note.id}, {one_line(note.title, 100)}", f"{', '.join(note.anchors)} {note.state}")
        for note in decisions_on(workspace, sorted(change.paths))
        if note.state in ("changed", "gone")
    ]
