"""The limits on the texts of a definition. Whatever is cut ends in an ellipsis."""

MAX_NAME = 200
MAX_SIGNATURE = 300
MAX_COMMENT = 600
_WRAPPED_BRACKETS = (("( ", "("), ("[ ", "["), (", )", ")"), (" )", ")"), (", ]", "]"), (" ]", "]"))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(code: str, limit: int) -> str:
    """Code that was wrapped over lines, as it would be written on one."""
    joined = " ".join(code.split())
    for wrapped, plain in _WRAPPED_BRACKETS if "\n" in code else ():
        joined = joined.replace(wrapped, plain)
    return clip(joined, limit)
