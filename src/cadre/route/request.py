"""The arguments of a request for a briefing."""

from collections.abc import Sequence
from typing import NamedTuple

from cadre.base.errors import UsageError
from cadre.base.model import Intent

LONGEST_TASK = 100_000


class Pin(NamedTuple):
    """A file, or lines of it, to show whatever the ranking says."""

    path: str
    reason: str
    start: int = 0
    """With a start of 0, the briefing names the file and shows none of its lines."""
    end: int = 0


class BriefingRequest(NamedTuple):
    task: str = ""
    intent: Intent | None = None
    """Without an intent, the task's wording says which kind of file is wanted."""
    detail: str = "balanced"
    """`minimal` shows no code, and `deep` also shows code that is less likely to matter."""
    pins: Sequence[Pin] = ()
    """The pins come before the ranked files, in this order."""
    notes: Sequence[str] = ()
    """Lines for the top of the Architecture section."""
    include_drift: bool = True
    explain: bool = False
    budget_pct: float | None = None
    model: str = ""
    terms: Sequence[str] = ()
    """Names and synonyms that the caller expects in the code."""


def check_task(task: str) -> None:
    if not task.strip():
        raise UsageError("The query is empty. Say what you are looking for.")
    if len(task) > LONGEST_TASK:
        raise UsageError(f"The query has {len(task):,} characters. Shorten it to {LONGEST_TASK:,}.")
