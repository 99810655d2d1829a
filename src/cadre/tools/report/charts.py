"""The geometry of the page's charts, in percent of each chart's area."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from cadre.store.usage import Call
from cadre.tools.report.ledger import Ledger, total

_MOST_COLUMNS = 31
_MOST_LABELS = 8


class Column(NamedTuple):
    label: str
    labelled: bool
    returned: int
    net: int


class Timeline(NamedTuple):
    columns: list[Column]
    top: int
    bottom: int
    """Zero or less."""

    def height(self, value: int) -> float:
        return round(100 * abs(value) / (self.top - self.bottom), 2)

    def y(self, value: int) -> float:
        return self.height(self.top - value)


class Bar(NamedTuple):
    x: float
    width: float


def timeline(ledger: Ledger) -> Timeline:
    """By hour for one day, else by day or by a few days. Each column's net is less its sessions' fixed cost."""
    hourly = ledger.window == "24h"
    moments = [each.at for each in ledger.calls] + [each.at for each in ledger.sessions]
    start = datetime.fromtimestamp(ledger.since or min(moments, default=time.time()))
    start = start.replace(hour=start.hour * hourly, minute=0, second=0, microsecond=0)
    span = datetime.now() - start
    step = timedelta(hours=1) if hourly else timedelta(days=ceil((span.days + 1) / _MOST_COLUMNS) or 1)
    count = max(span // step, 0) + 1

    def position(at: float) -> int:
        return min(max((datetime.fromtimestamp(at) - start) // step, 0), count - 1)

    calls: list[list[Call]] = [[] for _ in range(count)]
    fixed = [0] * count
    for call in ledger.calls:
        calls[position(call.at)].append(call)
    for session in ledger.sessions:
        fixed[position(session.at)] += session.fixed
    columns = [
        Column(
            f"{start + index * step:{'%H:%M' if hourly else '%b %d'}}",
            index % ceil(count / _MOST_LABELS) == 0,
            totals.tokens,
            totals.net - fixed[index],
        )
        for index, totals in enumerate(map(total, calls))
    ]
    values = [value for column in columns for value in (column.returned, column.net)]
    return Timeline(columns, max(1, *values), min(0, *values))


def bars(values: Sequence[int]) -> list[Bar]:
    """Bars from a common zero; negative ones point left."""
    least = min(0, *values)
    scale = 100 / ((max(0, *values) - least) or 1)
    return [Bar(round((min(value, 0) - least) * scale, 2), round(abs(value) * scale, 2)) for value in values]
