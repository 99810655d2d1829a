"""Regular expressions that are compiled at their first use.

A query uses few of the patterns in the modules that it imports. Compiling them all would take a seventh of its time.
"""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = attribute = getattr(re.compile(self.pattern, self._flags), name)
        return attribute


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`. Call the result's methods, because functions such as `re.search` do not accept it."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
