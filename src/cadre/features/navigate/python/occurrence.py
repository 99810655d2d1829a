"""What the jedi process reports of one name in one file."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

UNKNOWN = "?"
"""The key of what could not be inferred."""
OUTSIDE = "!"
"""Starts the key of what is defined outside the repository."""


class Form(StrEnum):
    PLAIN = "plain"
    """A bare name or an import, which scope rules decide."""
    ATTRIBUTE = "attribute"
    """After a dot, or a keyword argument, which the type of something else decides."""


class Occurrence(NamedTuple):
    line: int
    column: int
    form: str
    keys: Sequence[str]
    """What it can mean, each as `module:scope.name`. All bindings of a name in one scope share a key."""
    overrides: Sequence[str] = ()
    """For the definition of a member: the keys of that name in the classes above."""
    alias: str = ""
    """The `b` of `import a as b`."""
    function: str = ""
    """For a parameter or a keyword argument: the name of the function."""
