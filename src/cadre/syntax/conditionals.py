"""Mending `#if` groups that cut through a statement. A grammar reads all branches in a row, and loses what follows."""

import re
from itertools import pairwise

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*", re.MULTILINE)
_NOT_CODE = re.compile(
    rb"""^[ \t]*#(?:.*\\\n)*.*|//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,8}'""",
    re.MULTILINE,
)
_CONTINUES = re.compile(rb"\s*else\b")
# Each level reads the text inside it again.
_DEEPEST = 8


def _is_whole(branch: bytes) -> bool:
    """Whether a branch holds only whole statements."""
    code = _NOT_CODE.sub(b"", branch).rstrip()
    balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return balanced and code[-1:] in b";}" and not _CONTINUES.match(code)


def first_branches(source: bytes) -> bytes:
    """Blanks all of each such group but its first branch, or its second after `#if 0`. Offsets stay true."""
    mended = bytearray(source)
    open_groups: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(source):
        if directive[1] == b"if":
            open_groups.append([])
        if not open_groups:
            continue
        open_groups[-1].append(directive)
        if directive[1] != b"endif":
            continue
        group = open_groups.pop()
        branches = [(before.end(), after.start()) for before, after in pairwise(group)]
        texts = (bytes(mended[start:end]) for start, end in branches)
        if len(open_groups) >= _DEEPEST or all(map(_is_whole, texts)):
            continue
        is_off = group[0][0].split()[-2:] in ([b"#if", b"0"], [b"if", b"0"]) and len(branches) > 1
        kept = branches[is_off]
        for start, end in ((group[0].start(), kept[0]), (kept[1], directive.end())):
            mended[start:end] = re.sub(rb".", b" ", mended[start:end])
    return bytes(mended)
