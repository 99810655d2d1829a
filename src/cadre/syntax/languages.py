"""Which language a file is written in."""


def language_of(path: str, text: str = "") -> str:
    """The language's name, or an empty string for plain text."""
    return "python" if path.endswith(".py") else ""
