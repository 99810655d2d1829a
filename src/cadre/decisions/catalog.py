"""The decisions that hold in one checkout: those in its files, and those in `state.db` that have no file."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from cadre.base.errors import CadreError
from cadre.base.text.quoting import one_line
from cadre.decisions import local
from cadre.decisions.model import ACTIVE, Decision
from cadre.decisions.records import read_records
from cadre.store.decisions import DecisionRows, give_numbers
from cadre.store.locations import can_write, fallback_folder
from cadre.workspace.workspace import Workspace

_MOST_DIGITS = 15


def _parse_number(given: int | str) -> int | None:
    digits = str(given).strip().removeprefix("#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= _MOST_DIGITS else None


class Catalog:
    """A snapshot of the decisions. Reading changes none of them; make a new catalog to see later writes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.records = read_records(workspace)
        self._in_files = {decision.uid: decision for decision in self.records.decisions}
        self._stored = {
            entry.decision.uid: entry for entry in local.stored_decisions(workspace, self._in_files)
        }

    def numbers(self, uids: Sequence[str], are_files: bool) -> dict[str, int]:
        """The number of each decision by uid. A decision that has no number yet is given one."""
        workspace, folder = self._workspace, self._workspace.locations.shared
        stored = {uid: entry.decision.id for uid, entry in self._stored.items()}
        if all(uid in stored for uid in uids):
            return stored
        last_id = DecisionRows(workspace.state).last_id() if local.has_state(workspace) else 0
        return give_numbers(
            folder if can_write(folder) else fallback_folder(folder), uids, stored, last_id, are_files
        )

    @cached_property
    def elsewhere(self) -> dict[str, Decision]:
        """By uid, the kept copies of decisions whose file is on another branch or was removed."""
        return {
            uid: entry.decision
            for uid, entry in self._stored.items()
            if entry.home == local.IN_FILE and uid not in self._in_files
        }

    @cached_property
    def all(self) -> list[Decision]:
        """The checkout's decisions, open and closed, in the order of their numbers."""
        numbers = self.numbers(list(self._in_files), are_files=True)
        decisions = [decision._replace(id=numbers[uid]) for uid, decision in self._in_files.items()]
        for uid, (decision, _, home) in self._stored.items():
            if home == local.IN_STATE and uid not in self._in_files:
                # A successor in a file closes a decision only in the checkouts that have that file.
                is_reopened = decision.superseded_by in self.elsewhere
                decisions.append(
                    decision._replace(status=ACTIVE, superseded_by="") if is_reopened else decision
                )
        return sorted(decisions, key=lambda decision: decision.id)

    @cached_property
    def active(self) -> list[Decision]:
        return [decision for decision in self.all if decision.status == ACTIVE]

    @cached_property
    def by_uid(self) -> dict[str, Decision]:
        return {decision.uid: decision for decision in self.all}

    def terms(self, decision: Decision) -> Mapping[str, float]:
        return self.records.terms[decision.uid] if decision.file else self._stored[decision.uid].terms

    def kept_copy(self, given: int | str) -> Decision:
        """The decision that `state.db` holds under a number, whatever the checkout's files say."""
        number = _parse_number(given)
        for entry in self._stored.values():
            if entry.decision.id == number:
                return entry.decision
        raise CadreError(f"state.db holds no copy of decision {one_line(str(given), 40)!r}.")

    def find(self, given: int | str) -> Decision:
        number = _parse_number(given)
        for decision in self.all:
            if decision.id == number:
                return decision
        if any(decision.id == number for decision in self.elsewhere.values()):
            raise CadreError(
                f"Decision #{number} is not in this checkout: its file is on another branch, was removed or "
                f"cannot be read. `cf decision show {number} --stored` prints the copy that this clone kept."
            )
        raise CadreError(
            f"There is no decision {one_line(str(given), 40)!r}. `cf decision list` shows the ids."
        )

    def find_active(self, given: int | str) -> Decision:
        decision = self.find(given)
        if decision.status != ACTIVE:
            successor = self.by_uid.get(decision.superseded_by)
            advice = f" by #{successor.id}. Use that one." if successor else ". Record a new one instead."
            raise CadreError(f"Decision #{decision.id} is already {decision.status}{advice}")
        return decision
