"""Finding the YAML front matter of a Markdown file."""

import re
from typing import NamedTuple

_DELIMITER = re.compile(r"^---[ \t]*\n", re.MULTILINE)
_CADRE_KEY = re.compile(r"^cadre:", re.MULTILINE)
_ONLY_COMMENTS = re.compile(r"(?:\s++|<!--(?s:.*?)-->)*+")
_FENCE = re.compile(r"^\s*(?:```|~~~)", re.MULTILINE)


class FrontMatter(NamedTuple):
    start: int
    end: int
    """The offsets of the YAML, without the lines of dashes around it."""
    body: int
    """The offset of the text after the front matter."""


def has_cadre_key(text: str) -> bool:
    return bool(_CADRE_KEY.search(text))


def front_matter(text: str) -> FrontMatter | None:
    """Finds the front matter. Comments may precede it, and so may prose if it has a decision's `cadre` key."""
    opening = _DELIMITER.search(text)
    closing = opening and _DELIMITER.search(text, opening.end())
    if not opening or not closing:
        return None
    above, is_decision = text[: opening.start()], has_cadre_key(text[opening.end() : closing.start()])
    if _ONLY_COMMENTS.fullmatch(above) or (is_decision and not _FENCE.search(above)):
        return FrontMatter(opening.end(), closing.start(), closing.end())
    return None


def is_decision_file(text: str) -> bool:
    """Whether cf has written a decision's fields into the front matter."""
    span = front_matter(text) if "\ncadre:" in text else None
    return bool(span and has_cadre_key(text[span.start : span.end]))
