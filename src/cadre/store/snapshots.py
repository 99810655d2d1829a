"""What a running server has worked out from an index, kept for as long as that index stays the same."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

Value = TypeVar("Value")
_MOST_SNAPSHOTS = 8
_MOST_VALUES = 20_000


@lru_cache(maxsize=_MOST_SNAPSHOTS)
def _values_of(snapshot: Hashable) -> dict[Hashable, Any]:
    return {}


def remembered(snapshot: Hashable, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Calls that run side by side share the value, so nobody may change it."""
    values = _values_of(snapshot)
    value: Value | None = values.get(key)
    if value is None:
        if len(values) >= _MOST_VALUES:
            values.clear()
        value = values[key] = compute()
    return value
