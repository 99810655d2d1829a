"""What a check reports."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Level(StrEnum):
    FAULT = "fault"
    """Only this makes `cf doctor` exit 1."""
    WARNING = "warning"
    HINT = "hint"
    OK = "ok"


class Finding(NamedTuple):
    check: str
    level: Level
    text: str
    mend: Callable[[], str] | None = None
    """For `--repair`. Returns what it did, and raises `CadreError` if it cannot."""
    facts: Mapping[str, Any] = {}
    """Fields for `--json` and `structuredContent`."""

    def line(self) -> str:
        return f"{self.level}: {self.check}: {self.text}"
