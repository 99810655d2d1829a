"""A running server's cache of values derived from an index, kept for as long as that index is unchanged."""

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
    """Returns the cached value for a key, or computes it. Concurrent calls share the value, so never mutate it."""
    values = _values_of(snapshot)
    value: Value | None = values.get(key)
    if value is None:
        if len(values) >= _MOST_VALUES:
            values.clear()
        value = values[key] = compute()
    return value
