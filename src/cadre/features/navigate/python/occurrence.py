"""What the jedi process reports of one name in one file."""

from collections.abc import Sequence
from typing import NamedTuple

UNKNOWN = "?"
"""The key of what could not be inferred."""
OUTSIDE = "!"
"""The prefix of the key of a definition outside the repository."""


class Occurrence(NamedTuple):
    line: int
    column: int
    depends_on_type: bool
    """True after a dot and for a keyword argument. A bare name or an import is decided by scope rules alone."""
    keys: Sequence[str]
    """What the name can mean, each as `module:scope.name`. All bindings of a name in one scope share a key."""
    overrides: Sequence[str] = ()
    """For the definition of a member: the keys of that name in its class and the base classes."""
    alias: str = ""
    """The `b` of `import a as b`."""
    function: str = ""
    """For a parameter or a keyword argument: the name of the function."""
