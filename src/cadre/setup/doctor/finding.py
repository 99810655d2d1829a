"""What a check reports."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Level(StrEnum):
    FAULT = "fault"
    """Only a fault makes `cf doctor` exit 1."""
    WARNING = "warning"
    HINT = "hint"
    OK = "ok"


class Finding(NamedTuple):
    check: str
    level: Level
    text: str
    repair: Callable[[], str] | None = None
    """The action that `--repair` runs. It returns what it did, or raises `CadreError`."""
    facts: Mapping[str, Any] = {}
    """Fields for `--json` and `structuredContent`."""

    def line(self) -> str:
        return f"{self.level}: {self.check}: {self.text}"
