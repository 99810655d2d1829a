"""Adding up the usage records."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from cadre.base.errors import BusyError, ReadOnlyError
from cadre.store import tasks, usage
from cadre.store.usage import Call
from cadre.tools.report.baselines import ANSWERING, BASELINES
from cadre.workspace.workspace import Workspace

Window = Literal["24h", "7d", "30d", "all"]
_DAYS = {"24h": 1, "7d": 7, "30d": 30}


class Totals(NamedTuple):
    """Each token returned is in exactly one of `compared`, `again`, `overhead` and `uncompared`."""

    calls: int
    failed: int
    median_ms: float
    p95_ms: float
    tokens: int
    baseline: int
    compared: int
    again: int
    overhead: int
    uncompared: int

    @property
    def net(self) -> int:
        return self.baseline - self.compared - self.again - self.overhead

    def data(self) -> dict[str, Any]:
        return self._asdict() | {"net": self.net}


def _token_category(call: Call) -> str:
    if call.again:
        return "again"
    if call.failed or call.tool not in ANSWERING:
        return "overhead"
    return "compared" if call.baseline else "uncompared"


def total(calls: list[Call]) -> Totals:
    spent = dict.fromkeys(("compared", "again", "overhead", "uncompared"), 0)
    for call in calls:
        spent[_token_category(call)] += call.tokens
    times = sorted(call.milliseconds for call in calls) or [0.0]
    return Totals(
        calls=len(calls),
        failed=sum(call.failed for call in calls),
        median_ms=times[len(times) // 2],
        p95_ms=times[len(times) * 95 // 100],
        tokens=sum(spent.values()),
        baseline=sum(call.baseline for call in calls),
        **spent,
    )


class Session(NamedTuple):
    """One run of the MCP server. `fixed` is the tokens of its tool list and rules, paid even if it is not `used`."""

    at: float
    fixed: int
    used: bool


@dataclass(frozen=True)
class Ledger:
    window: Window
    since: float
    calls: list[Call]
    totals: Totals
    sessions: list[Session]
    goals: dict[str, str]

    @property
    def fixed(self) -> int:
        return sum(session.fixed for session in self.sessions)

    @property
    def net(self) -> int:
        return self.totals.net - self.fixed

    def by(self, field: str) -> dict[str, Totals]:
        """Total the calls by a field of Call, most tokens first. Calls in which the field is empty are left out."""
        groups: dict[str, list[Call]] = {}
        for call in self.calls:
            if name := getattr(call, field):
                groups.setdefault(name, []).append(call)
        totals = {name: total(calls) for name, calls in groups.items()}
        return dict(sorted(totals.items(), key=lambda row: -row[1].tokens))


def read_ledger(
    workspace: Workspace, window: Window, tool: str, task: str, fixed_cost: Callable[[str], int]
) -> Ledger:
    """Load the usage of a time window. `fixed_cost` counts the tokens of a tool list, instructions and rules."""
    state = workspace.state
    try:
        usage.fold(state, workspace.locations.shared, wait=2)
    except (BusyError, ReadOnlyError) as error:
        workspace.warn(f"The latest calls are not counted yet. {error}")
    since = time.time() - _DAYS[window] * 86_400 if window in _DAYS else 0
    if (oldest := usage.kept_since(state)) > since:
        since = oldest
        workspace.warn(f"Only the last {usage.MOST_CALLS:,} calls are kept, since {time.ctime(oldest)}.")
    calls = [
        call for call in usage.calls(state, since) if tool in ("", call.tool) and task in ("", call.task)
    ]
    # Stored records can hold a baseline for a tool that is not in BASELINES. Such a call claims no saving.
    calls = [call if call.tool in BASELINES else call._replace(baseline=0, again=False) for call in calls]
    servers = {server.id: server for server in usage.servers(state)}
    first_calls = {call.server: call.at for call in reversed(calls) if call.server}
    # A session with no call belongs to no tool and no task, so it counts only in an unfiltered report.
    started = {server.id: server.at for server in servers.values() if server.at >= since}
    session_times = first_calls if tool or task else first_calls | started
    cost = cache(fixed_cost)
    sessions = [
        Session(at, cost(servers[server_id].tools if server_id in servers else ""), server_id in first_calls)
        for server_id, at in session_times.items()
    ]
    goals = {stored.id: stored.goal for stored in tasks.latest(state)}
    return Ledger(window, since, calls, total(calls), sessions, goals)
