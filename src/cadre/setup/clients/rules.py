"""What agents are told: one short rule that is always on, and a profile for each kind of task."""

from pathlib import Path
from typing import NamedTuple

PROFILES = ("debug", "review", "refactor", "test", "architecture")


class Profile(NamedTuple):
    purpose: str
    steps: str


def _read(name: str) -> str:
    return (Path(__file__).parent / "guidance" / f"{name}.md").read_text(encoding="utf-8").strip()


def always_on_rule() -> str:
    return _read("always")


def profile(name: str) -> Profile:
    purpose, _, steps = _read(name).partition("\n\n")
    return Profile(purpose, f"{steps}\n\nCall a tool that is not listed through `cf_call`.")
