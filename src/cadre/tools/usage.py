"""Recording each call, for the report. No argument and no reply is kept, only sizes, times and hashes."""

import hashlib
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cadre.base.errors import CadreError
from cadre.features.memory.checkpoints.matching import adopted
from cadre.git.branch import current_branch
from cadre.store import usage
from cadre.tools.registry import tool_names
from cadre.tools.report.baselines import BASELINES, CLIENT_TOKEN_LIMIT
from cadre.workspace.caller import Caller
from cadre.workspace.workspace import Workspace

# No agent reads these replies, and some of these commands promise to leave no file behind.
_UNRECORDED = frozenset(("init", "uninstall", "doctor", "diag", "stats", "replay", "approval", "task end"))
_SERVER = os.urandom(6).hex()


class FinishedCall(NamedTuple):
    tool: str
    seconds: float
    tokens: int
    baseline: int
    failed: bool
    arguments: Mapping[str, Any]
    """As the tool's function took them."""


def _subjects(use: FinishedCall) -> list[str]:
    """A hash of the command that the call's baseline stands for."""
    command = use.arguments.get("command")
    return [hashlib.sha256(command.encode()).hexdigest()[:12]] if command else []


def _spool(workspace: Workspace, use: FinishedCall) -> bool:
    baseline = min(use.baseline, CLIENT_TOKEN_LIMIT) if use.tool in BASELINES else 0
    subjects = [] if use.failed else _subjects(use)
    branch = current_branch(workspace.repo)
    call = usage.Call(
        at=time.time(),
        tool=use.tool,
        server=_SERVER if workspace.caller.via == "mcp" else "",
        task=adopted(workspace, branch),
        workflow=use.arguments.get("name", "") if use.tool == "smart_playbook" and not use.failed else "",
        milliseconds=round(use.seconds * 1000, 1),
        tokens=use.tokens,
        baseline=baseline,
        failed=use.failed,
        again=use.tool == "smart_output" and use.arguments.get("action") in ("search", "excerpt", "summary"),
        claims=" ".join(subjects) if baseline > use.tokens else "",
    )
    # Running a command again is new work, unless it is for the text that was condensed.
    fetches = subjects if use.arguments.get("raw") else []
    return usage.spool_call(workspace.locations.shared, call, branch, fetches)


def record(workspace: Workspace, use: FinishedCall) -> None:
    """Never fails the call that it records, and never waits for a lock."""
    forwarded = use.tool == "cf_call" and use.arguments.get("name") in tool_names()
    if not (workspace.caller.nested or forwarded or use.tool in _UNRECORDED):
        with suppress(Exception):
            if _spool(workspace, use):
                usage.fold(workspace.state, workspace.locations.shared, wait=0)


def record_listing(directory: Path, choice: str | None) -> None:
    """A client has asked for the tool list, and pays for it whether or not it calls a tool."""
    if usage.CHECKING_VARIABLE not in os.environ:
        with suppress(CadreError, OSError), Workspace(Caller(directory)) as workspace:
            usage.spool_server(
                workspace.locations.shared, usage.ServerStart(_SERVER, time.time(), choice or "")
            )
