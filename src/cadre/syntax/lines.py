"""What one line tells without a grammar."""

import re

_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")
_COMMENT = re.compile(r"(?:^|\s)(?:# |//|/\*)|^\s*\* ")
_LONGEST_LINE = 1_000


def bare_code(line: str) -> str:
    """A line without its strings and comments, as far as the line alone tells."""
    return _COMMENT.split(_STRING.sub('""', line[:_LONGEST_LINE]))[0]
