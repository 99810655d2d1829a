"""The decisions in `state.db`: those that have no file, and the copy that is kept of one that was given a file."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cadre.base.errors import CadreError, ReadOnlyError
from cadre.decisions.model import Anchor, Decision, decision_from_json, search_terms
from cadre.git import lineage
from cadre.store.database import Database
from cadre.store.decisions import DecisionRows
from cadre.store.locations import STATE_FILE
from cadre.store.snapshots import remembered
from cadre.store.state import require_not_lost
from cadre.workspace.workspace import Workspace

IN_STATE, IN_FILE, _UNKNOWN = "state", "file", "unknown"
_IMPORTED_FROM = re.compile(r"From (.+?\.md)\.")


class Stored(NamedTuple):
    decision: Decision
    terms: Mapping[str, float]
    home: str
    """`IN_STATE` if the row is the decision, or `IN_FILE` if it is only the copy."""


def _stored(row: Mapping[str, Any]) -> Stored:
    fields = ["" if name == "file" else row[name] for name in Decision._fields]
    return Stored(decision_from_json(fields), row["terms"], row["home"])


def read_stored(state: Database) -> list[Stored]:
    rows = DecisionRows(state)
    return remembered(("decisions", state.path), rows.revision(), lambda: list(map(_stored, rows.all())))


def has_state(workspace: Workspace) -> bool:
    """Whether there is a `state.db`. Reading decisions never makes one."""
    path = workspace.locations.shared / STATE_FILE
    require_not_lost(path)
    return path.exists()


def may_have_stored_decisions(workspace: Workspace) -> bool:
    """Whether `state.db` holds any decision, or cannot be read. This does not open the index."""
    try:
        return has_state(workspace) and bool(DecisionRows(workspace.state).last_id())
    except CadreError:
        return True


def stored_decisions(workspace: Workspace, uids_in_checkout: Collection[str]) -> list[Stored]:
    if not has_state(workspace):
        return []
    stored = read_stored(workspace.state)
    if undecided := [entry.decision for entry in stored if entry.home == _UNKNOWN]:
        homes = _homes_of_earlier_releases(workspace, undecided, uids_in_checkout)
        with suppress(ReadOnlyError):
            DecisionRows(workspace.state).set_homes(homes)
        stored = [entry._replace(home=homes.get(entry.decision.uid, entry.home)) for entry in stored]
    return stored


def _homes_of_earlier_releases(
    workspace: Workspace, decisions: list[Decision], uids_in_checkout: Collection[str]
) -> dict[str, str]:
    """Work out which decisions have a file. Formats before 7 did not record that, so this completes their upgrade.

    An exported file's name ends in the start of its uid, and an imported record's history names its file.
    """
    names = {path.rpartition("/")[2] for path in lineage.ever_added(workspace.repo, "*.md")}
    endings = {name.rpartition("-")[2] for name in names}

    def has_file(decision: Decision) -> bool:
        source = _IMPORTED_FROM.match(decision.history[0].note)
        was_committed = f"{decision.uid[:6]}.md" in endings or bool(source and source[1] in names)
        return was_committed or decision.uid in uids_in_checkout

    return {decision.uid: IN_FILE if has_file(decision) else IN_STATE for decision in decisions}


def save(state: Database, decision: Decision, home: str = IN_STATE) -> None:
    DecisionRows(state).save(decision._asdict() | {"terms": search_terms(decision), "home": home})


def keep_code(state: Database, code: Mapping[Anchor, str]) -> None:
    """Store the anchored text, so that a diff can be shown later even if that version was never committed."""
    texts = {(anchor.version, anchor.symbol): text for anchor, text in code.items() if not anchor.is_glob}
    DecisionRows(state).keep_code(texts)
