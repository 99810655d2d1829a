"""Limits a briefing to a share of the model's context window."""

from collections.abc import Mapping

from cadre.base.reply import LEAST_BUDGET

DEFAULT_SHARE = 0.08
_DEFAULT_WINDOW = 200_000
_WINDOWS = {"claude": 200_000, "gpt-4o": 128_000, "gpt-5.4": 1_050_000, "gemini": 1_000_000}


def ceiling(share: float, model: str, more_windows: Mapping[str, int]) -> int:
    """Return `share` of the model's window in tokens. The longest known name inside `model` decides the window."""
    windows = {**_WINDOWS, **more_windows}
    known = max((name for name in windows if name in model.lower()), key=len, default="")
    return max(round(share * windows.get(known, _DEFAULT_WINDOW)), LEAST_BUDGET)
