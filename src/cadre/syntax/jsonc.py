"""Reading JSON that has comments and trailing commas. These are blanked, so every offset stays true."""

import re

from cadre.base.text.patterns import lazy_pattern

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = lazy_pattern(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|(?P<open>\Z))")
_TRAILING_COMMA = lazy_pattern(rf"({_STRING})|,(?=\s*[}}\]])")


def _blanked(match: re.Match[str]) -> str:
    """Strings are kept, and so is an unclosed comment, which must still fail to parse."""
    return match[0] if match[1] or match.lastgroup == "open" else re.sub(r"[^\n]", " ", match[0])


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blanked, text)


def plain_json(text: str) -> str:
    return _TRAILING_COMMA.sub(_blanked, without_comments(text))
