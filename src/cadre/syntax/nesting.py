"""Which definition a line belongs to. Cheap: no grammar is loaded here."""

from collections.abc import Collection, Iterable

from cadre.base.model import Definition


def owners(definitions: Iterable[Definition], lines: Collection[int]) -> dict[int, Definition]:
    """The innermost definition around each of the lines, in one pass over both."""
    found = {}
    waiting = sorted(definitions, key=lambda each: (each.start, -each.end))[::-1]
    around: list[Definition] = []
    for line in sorted(lines):
        while waiting and waiting[-1].start <= line:
            around.append(waiting.pop())
        while around and around[-1].end < line:
            around.pop()
        if around:
            found[line] = around[-1]
    return found
