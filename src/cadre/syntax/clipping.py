"""The limits on the texts of a definition. Whatever is cut ends in an ellipsis."""

MAX_NAME = 200
MAX_SIGNATURE = 300
MAX_COMMENT = 600


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(code: str, limit: int) -> str:
    """Code that was wrapped over lines, as it would be written on one."""
    if "\n" not in code:
        return clip(" ".join(code.split()), limit)
    joined = " ".join(code.split())
    for wrapped, plain in (("( ", "("), ("[ ", "["), (", )", ")"), (" )", ")"), (", ]", "]"), (" ]", "]")):
        joined = joined.replace(wrapped, plain)
    return clip(joined, limit)
