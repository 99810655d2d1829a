"""Which lines of Markdown or reStructuredText are code."""

from collections.abc import Sequence

from cadre.base.text.patterns import lazy_pattern

_FENCE = lazy_pattern(r"\s*(?:(?:[-*+>]|\d+[.)])\s+)*(`{3,}+(?!.*`)|~{3,}+)(.*)")
_LITERAL_START = lazy_pattern(
    r"\s*\.\. (?:code|code-block|sourcecode|testcode|doctest|console)::|(?!\s*\.\. ).*::$"
)


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line))


def fenced_lines(lines: Sequence[str], may_underline: bool = False) -> set[int]:
    """The line numbers of fenced blocks, fences included. With `may_underline`, tildes below text mark a heading."""
    inside, fence = set(), ""
    for number, line in enumerate(lines, 1):
        match = _FENCE.match(line)
        if fence:
            inside.add(number)
            if match and match[1].startswith(fence) and not match[2].strip():
                fence = ""
        elif match:
            underlines = match[1][0] == "~" and not match[2] and number > 1 and lines[number - 2].strip()
            if not (may_underline and underlines):
                inside.add(number)
                fence = match[1]
    return inside


def block_lines(lines: Sequence[str]) -> set[int]:
    """The line numbers of fenced blocks and of reStructuredText's literal blocks, for a text in either format."""
    inside, indent = fenced_lines(lines, may_underline=True), -1
    for number, line in enumerate(lines, 1):
        depth = len(line) - len(line.lstrip())
        if indent >= 0 and (depth > indent or not line.strip()):
            inside.add(number)
        elif number not in inside:
            indent = depth if "::" in line and _LITERAL_START.match(line) else -1
    return inside
