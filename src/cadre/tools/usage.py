"""Recording each call, for the report."""

from typing import NamedTuple

from cadre.workspace.workspace import Workspace


class Use(NamedTuple):
    tool: str
    seconds: float
    tokens: int
    baseline: int
    failed: bool


def record(workspace: Workspace, use: Use) -> None:
    """Never fails the call that it records."""
