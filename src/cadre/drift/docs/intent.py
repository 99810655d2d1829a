"""Finding the parts of a doc that name something removed on purpose, and so are not stale."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.blocks import block_lines

MARK = "cf:ignore"

_ABOUT_THE_PAST = lazy_pattern(
    r"(^|[/_.-])(migrati(ng|on)([_-]?guides?)?|upgrad(e|ing)([_-]?guides?)?|deprecat(ions?|ed)|breaking[_-]?changes"
    r"|porting|announce(ments?)?|blog|dev[_-]?log|_posts|changelogs?|changes|release[_-]?notes|changeset"
    r"|rfcs?|proposals?|[a-z]{1,2}ep-?\d+)([_-][^/]*)?(\.\w+$|/)"
    # The manual of an earlier release is frozen.
    r"|(^|/)(versioned[_-]docs|archived?|version-\d[\w.-]*|v?\d+\.(\d+|x)(\.[\dx]+)?)/",
    re.IGNORECASE,
)
_PAST_HEADING = lazy_pattern(
    r"(change ?log|release (notes|history)|version history|what.s new|breaking changes)\b"
    r"|(migrating|upgrading) (from|to)\b|(changes|history|releases)$",
    re.IGNORECASE,
)
_PAST_WORDS = lazy_pattern(
    r"\b(?:(?:was|were|been|now|got|we)\s+(?:\w+\s+)?(?:removed|renamed|replaced|dropped|deleted|moved|superseded)"
    r"|(?:removed|renamed|dropped)\s+(?:in\s+\S*\s*v?\d|from\s+`|to\s+`)"
    r"|no\s+longer|formerly|previously|used\s+to\s+(?:be|live|have)|(?:older|earlier|previous)\s+versions?)\b"
    r"|\b(?:replaces:|(?:ported|migrated|consolidated)\s+from\b)"
    r"|^\W*before\W*$",  # The label of an example that shows old code.
    re.IGNORECASE,
)
_FORBIDS = lazy_pattern(
    r"\b(?:(?:never|do\s+not|don.t|must\s+not|should\s+not)\s+(?:ever\s+)?"
    r"(?:use|call|import|add|create|re-?(?:add|introduce|create)|bring\s+back|restore|reference)"
    r"|avoid(?:\s+(?:using|calling))?|instead\s+of|rather\s+than)\s+(?:the\s+)?(?:old\s+|legacy\s+)?"
    r"((?:(?:`[^`\n]{1,200}`|[\w./]+(?:\(\))?)(?:,\s+|,?\s+n?or\s+)?){1,8})"
    r"|, n(?:ot|ever) (?:[\w'’]+ ){0,3}(`[^`\n]{1,200}`)"
    r"|(`[^`\n]{1,200}`)\s+(?:is|are)\s+(?:banned|forbidden|gone|not\s+allowed|obsolete)",
    re.IGNORECASE,
)
_PAST_DIRECTIVE = lazy_pattern(r"\s*\.\. (?:version(?:changed|removed|added)|deprecated)::")
_COMMENTED_OUT = lazy_pattern(r"\s*\.\.(?:\s*$| +(?![_\[|\s])(?![\w:+.-]+ ?::))")
_CLOSED_RECORD = lazy_pattern(
    r"^(?:[*-] +)?[#* ]*status\b[*:\s-]*[\"']?(?:superseded|deprecated|rejected|obsolete)",
    re.IGNORECASE | re.MULTILINE,
)
_MARK_ALONE = lazy_pattern(rf"\W*{MARK}\b")
_PROMPT = lazy_pattern(r"\s*(\$|>>>) ")
_HEADING = lazy_pattern(r"(#{1,6}) +(.*)")
_NEW_ITEM = lazy_pattern(r"\s*(?:[-*+|]|(?:\d+|#)[.)]|#+) ")


def is_about_the_past(path: str, text: str) -> bool:
    """Whether a doc is a migration guide, an announcement, a proposal or a closed decision, or is marked as exempt."""
    is_marked = f"{MARK}-file" in text
    return is_marked or bool(_ABOUT_THE_PAST.search(path) or _CLOSED_RECORD.search(text, 0, 2_000))


def tells_of_the_past(text: str) -> bool:
    return bool(_PAST_WORDS.search(text))


def _paragraphs(lines: list[str], in_block: set[int]) -> Iterator[range]:
    """The line numbers of each paragraph. A code block, a list item and a table row are each one paragraph."""
    start = 0
    for number, line in enumerate([*lines, ""], 1):
        if number in in_block:
            start = start or number
        elif not line.strip() or _NEW_ITEM.match(line) or not start:
            if start:
                yield range(start, number)
            start = number if line.strip() else 0


def _indented_parts(lines: list[str]) -> Iterator[int]:
    """The lines of Sphinx's comments and notes on versions, and of the anchors in an exported decision."""
    indent = -1
    for number, line in enumerate(lines, 1):
        depth = len(line) - len(line.lstrip())
        if indent < 0 or (line.strip() and depth <= indent):
            opens = _PAST_DIRECTIVE.match(line) or _COMMENTED_OUT.match(line) or line == "cadre:"
            indent = depth if opens else -1
        if indent >= 0:
            yield number


def _past_sections(lines: list[str], in_block: set[int]) -> Iterator[int]:
    level = 0
    for number, line in enumerate(lines, 1):
        heading = None if number in in_block else _HEADING.match(line)
        if heading and (not level or len(heading[1]) <= level):
            level = len(heading[1]) if _PAST_HEADING.match(heading[2].strip()) else 0
        if level:
            yield number


def _transcripts(lines: list[str], in_block: set[int]) -> Iterator[int]:
    """The lines of a command's output in code blocks. They are a sample, and make no claim about the code."""
    prompted = False
    for number, line in enumerate(lines, 1):
        typed = _PROMPT.match(line) or line.lstrip().startswith("... ") or lines[number - 2].endswith("\\")
        prompted = number in in_block and (prompted or bool(_PROMPT.match(line)))
        if prompted and not typed:
            yield number


def forbidden_names(text: str) -> dict[int, str]:
    """By line number, the text that names what a rule says not to use. Such a rule may well name something removed."""
    forbidden: dict[int, str] = defaultdict(str)
    line, position = 1, 0
    for rule in _FORBIDS.finditer(text):
        start = rule.start(rule.lastindex or 0)
        line, position = line + text.count("\n", position, start), start
        for below, names in enumerate(rule[rule.lastindex or 0].split("\n")):
            forbidden[line + below] += f" {names}"
    return forbidden


def exempt_lines(text: str) -> set[int]:
    """The lines that are marked or speak of the past. A mark on a line of its own covers the next paragraph."""
    lines = text.split("\n")
    in_block = block_lines(lines)
    exempt = {number for number, line in enumerate(lines, 1) if MARK in line}
    exempt.update(_indented_parts(lines), _past_sections(lines, in_block), _transcripts(lines, in_block))
    follows_mark = False
    for paragraph in _paragraphs(lines, in_block):
        paragraph_lines = [lines[number - 1] for number in paragraph]
        prose = " ".join(lines[number - 1] for number in paragraph if number not in in_block)
        marks = [at for at, line in enumerate(paragraph_lines) if _MARK_ALONE.match(line)]
        if follows_mark or _PAST_WORDS.search(prose):
            exempt.update(paragraph)
        elif marks:
            exempt.update(paragraph[marks[0] :])
        follows_mark = len(paragraph_lines) - 1 in marks
    return exempt
