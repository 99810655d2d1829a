"""Braces in a glob, as in `*.{ts,tsx}`."""

import re

from cadre.errors import UsageError

_MOST_ALTERNATIVES = 64
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def alternatives(pattern: str) -> list[str]:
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
