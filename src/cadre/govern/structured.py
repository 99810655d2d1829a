"""Keeps the `structuredContent` of an MCP reply within a token budget."""

import json
from collections.abc import Mapping
from typing import Any

from cadre.base.text import tokens

_SHORT_TEXT = 40


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def fit_data(data: Mapping[str, Any], budget: int) -> dict[str, Any]:
    """Shorten the longest field until all fits. `left_out` counts the items or characters that each one lost."""
    fitted = dict(data)
    left_out: dict[str, int] = {}
    while (used := tokens.count(_dumps(fitted))) > budget:
        sizes = {
            name: len(_dumps(value))
            for name, value in fitted.items()
            if name != "left_out"
            and isinstance(value, list | dict | str)
            and len(value) > (_SHORT_TEXT if isinstance(value, str) else 0)
        }
        if not sizes:
            return {"left_out": {"fields": len(data)}}
        name = max(sizes, key=sizes.__getitem__)
        value = fitted[name]
        excess = len(_dumps(fitted)) * (1 - budget / used)
        keep = min(len(value) - 1, max(int(len(value) * (1 - excess / sizes[name])), len(value) // 2))
        fitted[name] = dict(list(value.items())[:keep]) if isinstance(value, dict) else value[:keep]
        left_out[name] = len(data[name]) - keep
        fitted["left_out"] = left_out
    return fitted
