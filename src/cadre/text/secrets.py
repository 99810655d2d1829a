"""Finding and masking secrets."""

import re

MASK = "[REDACTED]"
_KEY = re.compile(r"AKIA[0-9A-Z]{16}")


def mask(text: str) -> str:
    """Replace each secret with a visible mask. The number of lines stays the same."""
    return _KEY.sub(MASK, text)


def is_secret_path(path: str) -> bool:
    """Whether a file exists to hold secrets, so that none of it may be stored or shown."""
    return path.rpartition("/")[2] == ".env"
