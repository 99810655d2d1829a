"""The paths, symbols, make targets and package scripts that a text seems to name."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.blocks import block_lines
from cadre.syntax.manifests import SCRIPT, TARGET

PATH, SYMBOL = "path", "symbol"
PROSE, SPAN, BLOCK, LINK = "prose", "span", "block", "link"

_LONGEST_LINE = 5_000
_SPAN = lazy_pattern(r"(?<!`)(`{1,2})(?!`)(.{1,300}?)(?<!`)\1(?![`_])|<code>([^<]{1,300})</code>")
_LINK = lazy_pattern(
    r"\]\(<?([^\s()<>]{1,300})>?(?: \"[^\"]*\")?\)|^\s*\[[^\]^]{1,200}\]:\s+(\S+)\s*$|\b(?:href|src)=\"([^\"]{1,300})\""
    r"|^\s*\.\. (?:literalinclude|include|image|figure):: +(\S+)"
)
_PERMALINK = lazy_pattern(r"\[[^\[\]]{1,300}\]\(\S*/(?:blob|tree)/(?:[0-9a-f]{7,}|v?\d[\d.]+)/[^)]*\)")
_URL = lazy_pattern(r"\b[a-z]{2,10}://\S+")
_LABEL = lazy_pattern(
    r":(?:std:)?(?:ref|doc|term|pep|rfc|pypi|issue|pr|user|option|envvar|command|program|guilabel|kbd):`[^`]*`"
    r"|:file:`\w+`|^\s*\.\. _[^:]+:"
)
_AUTODOC = lazy_pattern(r"\s*\.\. auto(?:class|function|method|data|exception|attribute|module):: +(\S+)")
_ROLE_TARGET = lazy_pattern(r"[^<>]* <([^<>]+)>$")
_WORD = lazy_pattern(r"[\w./\\-]+(?:(?:::|#|->)[\w.]+)*\(?")
_FILE_NAME = lazy_pattern(r"[\w.-]*\.[A-Za-z]\w{0,9}|[A-Z][a-z]+file")
_IDENTIFIER = lazy_pattern(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_SEPARATOR = lazy_pattern(r"::|#|->")
_COMPOUND = lazy_pattern(r"[^\W_]_+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^_+[^\W_]")
_LONE_NAME = lazy_pattern(r"[~@.!&*]*(?:new |await )?[\w./\\:#>-]+(?:\(.*\))?[!;]?")
_MAKE = lazy_pattern(
    r"(?<![\w./-])g?make((?: +(?:-C +\S+|-\S+|\w+=\S*))*)((?: +[A-Za-z][\w./-]*(?![\w=./-]))+)"
)
_RUN = lazy_pattern(
    r"\b(?:(?:npm|pnpm|yarn|bun) +run(?:-script)?(?: +-\S+)*|yarn|pnpm|npm(?= +(?:test|start)\b)) +([A-Za-z][\w:.-]*)"
)
_COMMAND_START = lazy_pattern(r"(?:^|[$>;&|(]|\bsudo|\w=\S+)\s*$")


class Mention(NamedTuple):
    kind: str
    name: str
    """The name as written, except that a symbol's parts are joined by dots."""
    line: int
    setting: str
    """Where the name stands: in prose, a code span, a code block, or as the target of a link."""


def is_compound(name: str) -> bool:
    """Whether a name's spelling, such as `snake_case` or `camelCase`, sets it apart from an ordinary word."""
    return bool(_COMPOUND.search(name))


def _commands(code: str) -> Iterator[tuple[str, str]]:
    """(kind, name) for each make target and package script that a command line runs."""
    for match in _MAKE.finditer(code):
        if _COMMAND_START.search(code[max(match.start() - 100, 0) : match.start()]):
            yield from ((TARGET, target) for target in match[2].split())
    yield from ((SCRIPT, match[1].rstrip(".:")) for match in _RUN.finditer(code))


def _names(text: str, is_lone_name: bool) -> Iterator[tuple[str, str]]:
    """(kind, name) for each path and symbol. If the text is a lone name in a code span, an ordinary word counts too."""
    for position, token in enumerate(_WORD.findall(text)):
        word, is_call = token.rstrip("(.-").replace("\\", "/"), token.endswith("(")
        is_ordinary_word = word.isalpha() and word[1:].islower() and not word.endswith("file")
        if is_ordinary_word and not is_lone_name and not is_call:
            continue
        path, _, rest = _SEPARATOR.sub("#", word).partition("#")
        if "/" in path or _FILE_NAME.fullmatch(path):
            yield PATH, path
        dotted = (rest if "/" in path else f"{path}.{rest}").replace("#", ".").strip(".")
        looks_like_code = is_call or ("." in dotted and dotted[0].isupper()) or is_compound(dotted)
        if _IDENTIFIER.fullmatch(dotted) and (looks_like_code or (is_lone_name and position == 0)):
            yield SYMBOL, dotted


def _in_prose(line: str) -> Iterator[tuple[str, str, str]]:
    line = _PERMALINK.sub(" ", line)
    for link in _LINK.finditer(line):
        target = unquote(re.split("[#?]", link[link.lastindex or 0])[0])
        if target and ":" not in target:
            yield PATH, target, LINK
    line = _LABEL.sub(" ", _URL.sub(" ", _LINK.sub("] ", line)))
    spans = [match[2] or match[3] for match in _SPAN.finditer(line)] + _AUTODOC.findall(line)
    for span in spans:
        code = _ROLE_TARGET.sub(r"\1", span.strip())
        names = (*_commands(code), *_names(code, bool(_LONE_NAME.fullmatch(code))))
        yield from ((kind, name, SPAN) for kind, name in names)
    rest = _SPAN.sub(" ", line)
    # "make" is an ordinary word, so in a sentence only a target with `-` or `_` in its name counts.
    commands = [*_commands(rest.strip() if line.startswith(("    ", "\t")) else rest.replace("make ", ""))]
    commands += [(TARGET, name) for name in re.findall(r"\bmake ([a-z]+[-_][\w-]+)", rest)]
    yield from ((kind, name, PROSE) for kind, name in (*commands, *_names(rest, is_lone_name=False)))


def mentions(text: str) -> Iterator[Mention]:
    """Every name in a text. A word that may be a path or a symbol, such as `app.run`, is given as both."""
    lines = [line[:_LONGEST_LINE] for line in text.split("\n")]
    in_block = block_lines(lines)
    for number, line in enumerate(lines, 1):
        if number in in_block:
            code = _URL.sub(" ", line)
            names = [
                (kind, name, BLOCK) for kind, name in (*_commands(code), *_names(code, is_lone_name=False))
            ]
        else:
            names = list(_in_prose(line))
        yield from (Mention(kind, name, number, setting) for kind, name, setting in dict.fromkeys(names))
