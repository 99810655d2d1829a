"""The geometry of the HTML report's charts, in percent of each chart's width or height."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from cadre.store.usage import Call
from cadre.tools.report.ledger import Ledger, total

_MAX_COLUMNS = 31
_MAX_LABELS = 8


class Column(NamedTuple):
    label: str
    labelled: bool
    returned: int
    net: int


class Timeline(NamedTuple):
    columns: list[Column]
    top: int
    bottom: int
    """The lowest value on the vertical axis, which is zero or less."""

    def height(self, value: int) -> float:
        return round(100 * abs(value) / (self.top - self.bottom), 2)

    def y(self, value: int) -> float:
        return self.height(self.top - value)


class Bar(NamedTuple):
    x: float
    width: float


def timeline(ledger: Ledger) -> Timeline:
    """Sum the tokens by hour for one day, else by one or more days. A column's net includes sessions' fixed cost."""
    hourly = ledger.window == "24h"
    moments = [call.at for call in ledger.calls] + [session.at for session in ledger.sessions]
    start = datetime.fromtimestamp(ledger.since or min(moments, default=time.time()))
    start = start.replace(hour=start.hour if hourly else 0, minute=0, second=0, microsecond=0)
    span = datetime.now() - start
    step = timedelta(hours=1) if hourly else timedelta(days=ceil((span.days + 1) / _MAX_COLUMNS) or 1)
    count = max(span // step, 0) + 1

    def column_of(at: float) -> int:
        return min(max((datetime.fromtimestamp(at) - start) // step, 0), count - 1)

    calls: list[list[Call]] = [[] for _ in range(count)]
    fixed = [0] * count
    for call in ledger.calls:
        calls[column_of(call.at)].append(call)
    for session in ledger.sessions:
        fixed[column_of(session.at)] += session.fixed
    columns = []
    for index, totals in enumerate(map(total, calls)):
        label = (start + index * step).strftime("%H:%M" if hourly else "%b %d")
        labelled = index % ceil(count / _MAX_LABELS) == 0
        columns.append(Column(label, labelled, totals.tokens, totals.net - fixed[index]))
    values = [value for column in columns for value in (column.returned, column.net)]
    return Timeline(columns, max(1, *values), min(0, *values))


def bars(values: Sequence[int]) -> list[Bar]:
    """Lay out horizontal bars from a common zero. Negative ones point left."""
    least = min(0, *values)
    scale = 100 / ((max(0, *values) - least) or 1)
    return [Bar(round((min(value, 0) - least) * scale, 2), round(abs(value) * scale, 2)) for value in values]
