"""What a tool is: a typed function, whose docstring is its description and whose parameters are its arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from cadre.base.reply import Reply


class Effect(Enum):
    READS = "reads"
    """The tool changes nothing but caches."""
    STORES = "stores"
    """The tool writes to cf's own databases."""
    EDITS = "edits"
    RUNS = "runs"
    """The tool runs the project's code."""


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    function: Callable[..., Reply]
    description: str
    effect: Effect = Effect.READS
    listed: bool = False
    """Whether the tool is in the default tool list."""
    advanced: tuple[str, ...] = ()
    """The parameters that the default tool list leaves out, to stay small."""
    structured: bool = False
    """Whether a reply over MCP also carries its data as `structuredContent`."""


def tool(effect: Effect = Effect.READS, **options: Any) -> Callable[[Callable[..., Reply]], Tool]:
    """Turn a function in `tools/catalog/` into a Tool, with the function's name and its docstring as description."""
    return lambda function: Tool(
        function.__name__, function, " ".join((inspect.getdoc(function) or "").split()), effect, **options
    )
