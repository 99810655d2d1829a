"""Definitions, imports and comments of one file."""

from cadre.model import Parsed
from cadre.syntax.languages import language_of


def parse(path: str, text: str) -> Parsed:
    """A grammar can kill the process, so call this in a worker."""
    return Parsed(language_of(path, text))
