"""What a tool is: a typed function, whose docstring is its description and whose parameters are its arguments."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from cadre.base.reply import Reply


class Effect(Enum):
    READS = "reads"
    """Changes nothing but caches."""
    STORES = "stores"
    """Writes to our own databases."""
    EDITS = "edits"
    RUNS = "runs"
    """Runs the project's code."""


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    function: Callable[..., Reply]
    description: str
    effect: Effect = Effect.READS
    listed: bool = False
    """It is in the default tool list."""
    advanced: tuple[str, ...] = ()
    """The parameters which that list leaves out, to stay small."""
    structured: bool = False


def tool(effect: Effect = Effect.READS, **options: Any) -> Callable[[Callable[..., Reply]], Tool]:
    """For a function in `tools/catalog/`, which gives the tool its name and its description."""
    return lambda function: Tool(
        function.__name__, function, " ".join((inspect.getdoc(function) or "").split()), effect, **options
    )
