"""A decision, its history, and the anchors that tie it to code."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cadre.base.text import paths
from cadre.base.text.patterns import lazy_pattern
from cadre.base.text.quoting import one_line
from cadre.base.text.terms import keywords

LONGEST_TITLE = 300
ACTIVE, SUPERSEDED, RETIRED = "active", "superseded", "retired"
_DECISION_SECTION = lazy_pattern(r"(?ims)^## (?:Decision|Decision Outcome) *$(.*?)(?=^## |\Z)")


class Place(NamedTuple):
    path: str
    symbol: str = ""
    """The qualified name, which is empty for a whole file."""

    def __str__(self) -> str:
        return paths.shown(f"{self.path}::{self.symbol}" if self.symbol else self.path)


class Anchor(NamedTuple):
    """A file or a symbol, as it was when a decision was made or last confirmed."""

    path: str
    symbol: str = ""
    """The qualified name, which is empty for a whole file."""
    shape: str = ""
    """A hash of the code that ignores layout and comments."""
    version: str = ""
    """A hash of the file's content."""
    commit: str = ""
    branch: str = ""
    committed: bool = False
    """Whether `commit` holds this version of the file."""
    watched: bool = False
    """The user did not name this code, but the named code depends on it. It is shown only once it has changed."""

    @property
    def is_glob(self) -> bool:
        """Whether the path is a glob, so that the decision holds for whatever files match it."""
        return not self.shape and "*" in self.path

    @property
    def place(self) -> Place:
        return Place(self.path, self.symbol)

    @property
    def name(self) -> str:
        return self.symbol.rpartition(".")[2]


def timestamp(moment: datetime | None = None) -> str:
    utc = (moment or datetime.now(UTC)).astimezone(UTC)
    return utc.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Event(NamedTuple):
    at: str
    """The time in UTC, in ISO 8601."""
    what: str
    commit: str = ""
    note: str = ""


class Decision(NamedTuple):
    id: int
    """The number that users type. It is local to a clone, and 0 until one is given."""
    uid: str
    """The identity that is the same in every clone."""
    title: str
    rationale: str
    tags: tuple[str, ...] = ()
    status: str = ACTIVE
    superseded_by: str = ""
    """The successor's uid."""
    history: tuple[Event, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    file: str = ""
    """The path of the decision's file. Empty for a decision that lives in `state.db`."""
    forbid: tuple[str, ...] = ()
    """Regular expressions that no added line of code at its anchors may match."""
    requires: tuple[str, ...] = ()
    """Globs. When the code at its anchors changes, a file of each must change too."""


def _gist(rationale: str) -> str:
    """The section of an architecture decision record that says what was decided, or else the whole rationale."""
    section = _DECISION_SECTION.search(rationale)
    return (section and section[1].strip()) or rationale


def quoted(decision: Decision) -> str:
    """A decision's number, title and rationale on one line. The texts are quoted, as anyone may have written them."""
    title, rationale = (
        json.dumps(one_line(text, 240), ensure_ascii=False)
        for text in (decision.title, _gist(decision.rationale))
    )
    return f"#{decision.id}, {title}: {rationale}"


def as_glob(required: str) -> str:
    """A glob for an entry of `requires`, in which a folder stands for all the files in it."""
    return f"{{{required},{required.rstrip('/')}/**}}"


def decision_from_json(fields: Sequence[Any]) -> Decision:
    """Rebuild a decision from its fields as JSON returns them, with lists in place of tuples."""
    decision = Decision(*fields)
    return decision._replace(
        tags=tuple(decision.tags),
        forbid=tuple(decision.forbid),
        requires=tuple(decision.requires),
        history=tuple(Event(*event) for event in decision.history),
        anchors=tuple(Anchor(*anchor) for anchor in decision.anchors),
    )


def search_terms(decision: Decision) -> Mapping[str, float]:
    """Each term that finds the decision, with the share of the title that it makes up."""
    title = keywords(decision.title)
    symbols = (anchor.symbol for anchor in decision.anchors)
    others = keywords(" ".join((decision.rationale, *decision.tags, *symbols)))
    return dict.fromkeys(others, 0.0) | {term: round(1 / len(title), 3) for term in title}
