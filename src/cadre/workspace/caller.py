"""Who is calling a tool, and what they may do."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cadre.base.model import Progress

server_stopping = threading.Event()
"""This is set when the MCP client has gone. Work that outlives a call then has a second to end its children."""


def _no_progress(message: str, done: int, total: int) -> None:
    pass


class Limits(NamedTuple):
    """The limits that a client puts on one call."""

    seconds: float | None = None
    """A command that runs longer than this goes on in the background."""
    characters: int | None = None
    """The client cuts or hides a reply that is longer than this."""


@dataclass(frozen=True)
class Caller:
    directory: Path
    via: str = "cli"
    """`cli`, `mcp`, or `hook` for a client's hook, whose text goes to an agent that has cf's MCP tools."""
    progress: Progress = _no_progress
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set when the client cancels the call or goes away."""
    restriction: str = ""
    """If set, the call may neither edit nor run a command, and this says why and what to do instead."""
    nested: bool = False
    """Whether another tool makes this call. The client then pays only for that other tool's reply."""
    limits: Limits = field(default_factory=Limits)
