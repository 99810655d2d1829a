"""What a tool is: a typed function in `tools/catalog/`, in a module of its own name."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum

from cadre.base.errors import UsageError
from cadre.base.reply import Reply
from cadre.base.text.quoting import one_line
from cadre.tools import catalog


class Effect(Enum):
    READS = "reads"
    """Changes nothing but caches."""
    STORES = "stores"
    """Writes to our own databases."""
    EDITS = "edits"
    RUNS = "runs"
    """Runs the project's code."""


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Reply]
    effect: Effect
    listed: bool
    structured: bool
    advanced: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())


def tool(
    effect: Effect = Effect.READS,
    listed: bool = False,
    structured: bool = False,
    advanced: tuple[str, ...] = (),
) -> Callable[[Callable[..., Reply]], Tool]:
    """`listed`: in the default tool list. `advanced`: parameters which that list leaves out, to stay small."""
    return lambda function: Tool(function, effect, listed, structured, advanced)


def tool_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(catalog.__path__))


def find_tool(name: str) -> Tool:
    if name not in tool_names():
        near = get_close_matches(name[:100], tool_names(), n=3, cutoff=0.5) or tool_names()
        raise UsageError(f"There is no tool {one_line(name, 60)!r}. Try {', '.join(near)}.")
    found: Tool = getattr(importlib.import_module(f"{catalog.__name__}.{name}"), name)
    return found
