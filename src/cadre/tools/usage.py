"""Recording each call for the usage report. Only sizes, times and hashes are kept, never arguments or replies."""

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
_SERVER_ID = os.urandom(6).hex()


class FinishedCall(NamedTuple):
    tool: str
    seconds: float
    tokens: int
    baseline: int
    failed: bool
    arguments: Mapping[str, Any]
    """The arguments, under the names that the tool's function takes."""


def _command_hashes(call: FinishedCall) -> list[str]:
    """Returns the hash of the shell command that the call ran, in a list that is empty if it ran none."""
    command = call.arguments.get("command")
    return [hashlib.sha256(command.encode()).hexdigest()[:12]] if command else []


def _spool(workspace: Workspace, call: FinishedCall) -> bool:
    baseline = min(call.baseline, CLIENT_TOKEN_LIMIT) if call.tool in BASELINES else 0
    hashes = [] if call.failed else _command_hashes(call)
    branch = current_branch(workspace.repo)
    is_playbook = call.tool == "smart_playbook" and not call.failed
    row = usage.Call(
        at=time.time(),
        tool=call.tool,
        server=_SERVER_ID if workspace.caller.via == "mcp" else "",
        task=adopted(workspace, branch),
        workflow=call.arguments.get("name", "") if is_playbook else "",
        milliseconds=round(call.seconds * 1000, 1),
        tokens=call.tokens,
        baseline=baseline,
        failed=call.failed,
        again=call.tool == "smart_output"
        and call.arguments.get("action") in ("search", "excerpt", "summary"),
        claims=" ".join(hashes) if baseline > call.tokens else "",
    )
    # Running a command again counts as new work, unless `raw` asks for the output that was condensed before.
    fetches = hashes if call.arguments.get("raw") else []
    return usage.spool_call(workspace.locations.shared, row, branch, fetches)


def record(workspace: Workspace, call: FinishedCall) -> None:
    """Records a finished call. This never raises and never waits for a lock."""
    forwarded = call.tool == "cf_call" and call.arguments.get("name") in tool_names()
    if not (workspace.caller.nested or forwarded or call.tool in _UNRECORDED):
        with suppress(Exception):
            if _spool(workspace, call):
                usage.fold(workspace.state, workspace.locations.shared, wait=0)


def record_listing(directory: Path, choice: str | None) -> None:
    """Records that a client asked for the tool list, which costs tokens whether or not it calls a tool."""
    if usage.CHECKING_VARIABLE not in os.environ:
        with suppress(CadreError, OSError), Workspace(Caller(directory)) as workspace:
            usage.spool_server(
                workspace.locations.shared, usage.ServerStart(_SERVER_ID, time.time(), choice or "")
            )
