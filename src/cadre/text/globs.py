"""Users' globs: braces, and gitignore patterns."""

import re
from collections.abc import Callable, Sequence

from cadre.errors import UsageError

_MOST_ALTERNATIVES = 64
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def alternatives(pattern: str) -> list[str]:
    """What braces, as in `*.{ts,tsx}`, stand for."""
    found = [pattern]
    while len(found) <= _MOST_ALTERNATIVES and any(map(_BRACES.search, found)):
        found = [
            each[: braces.start()] + choice + each[braces.end() :] if braces else each
            for each, braces in zip(found, map(_BRACES.search, found), strict=True)
            for choice in (braces[1].split(",") if braces else [""])
        ]
    if len(found) > _MOST_ALTERNATIVES:
        raise UsageError(f"The braces of that glob give over {_MOST_ALTERNATIVES} choices. Use fewer.")
    return found


def gitignore_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Raises ValueError for patterns that are invalid, or too many to compile."""
    import re2
    from pathspec import GitIgnoreSpec

    try:
        # RE2 takes linear time. With `re`, a dozen stars in one pattern never finish.
        return GitIgnoreSpec.from_lines(patterns, backend="re2").match_file
    except re.error as error:
        raise ValueError(error.msg) from error
    except re2.error as error:
        raise ValueError("the patterns are too many or too long") from error
