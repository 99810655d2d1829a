"""Reading uses of names without a grammar, so that it is cheap enough to do while a call waits.

`code_of` blanks comments and the text of strings. Everything else here looks at the few characters around a name.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cadre.syntax.embedded import blank, code_in
from cadre.syntax.languages import LANGUAGES, family

_DOUBLE, _SINGLE = r'"(?:[^"\\\n]++|\\.)*+"', r"'(?:[^'\\\n]++|\\.)*+'"
_LONG_DOUBLE, _LONG_SINGLE = r'"(?:[^"\\]++|\\.)*+"', r"'(?:[^'\\]++|\\.)*+'"
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)|' + r"'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)"
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_HASH = r"\#[^\n]*"
_TEMPLATE = r"`(?:[^`\\$]++|\\.|\$\{(?:[^{}`]|`[^`]*`|\{[^{}]*\})*+\}|\$)*+`"
_REGEX = r"/(?:(?<=[(=,:] /)|(?<=\(/))(?![/*> ])(?:[^/\\\n]|\\.)++/"
_RUBY_STRING = r'"(?:[^"\\#]++|\\.|\#\{(?:[^{}]|\{[^{}]*\})*+\}|\#)*+"'
_INSIDE_BRACES = r"\{((?:[^{}]|\{[^{}]*\})*+)\}"
# For each family: what is no code, and what is code again inside its strings.
_LEXICON = {
    "python": (rf"{_HASH}|{_TRIPLE}|{_DOUBLE}|{_SINGLE}", r"(?<!\{)\{([^{}]+)\}"),
    "typescript": (
        rf"(?<!:){_SLASHES}|{_DOUBLE}|(?<!\w){_SINGLE}|{_TEMPLATE}|{_REGEX}",
        rf"\${_INSIDE_BRACES}",
    ),
    "go": (rf"{_SLASHES}|{_DOUBLE}|{_CHARACTER}|`[^`]*`", ""),
    "ruby": (
        rf"{_HASH}|{_RUBY_STRING}|{_SINGLE}|<<[~-]([A-Z]+)\b.*?\n\s*\1\b|{_REGEX}",
        rf"\#{_INSIDE_BRACES}",
    ),
    "php": (
        rf"{_SLASHES}|\#(?!\[)[^\n]*|{_LONG_DOUBLE}|{_LONG_SINGLE}|<<<'?(\w+).*?\n\s*\1\b",
        r"\{(\$[^{}]+)\}",
    ),
    "rust": (rf'{_SLASHES}|r(\#+)".*?"\1|{_LONG_DOUBLE}|{_CHARACTER}', ""),
    "shell": (rf"(?<!\S){_HASH}|{_SINGLE}", ""),
    "elixir": (rf"{_HASH}|{_TRIPLE}|{_RUBY_STRING}", r"\#\{([^{}]+)\}"),
    "lua": (rf"--\[\[.*?\]\]|--[^\n]*|{_DOUBLE}|{_SINGLE}", ""),
    "html": (rf"(?<!:){_SLASHES}|{_DOUBLE}|{_SINGLE}", ""),
}
_OTHERS = (rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|{_SINGLE}", r"(?:\$\{|\\\()([^{}\n]+)[})]")
_NAME = re.compile(r"(?<![\w$])(?:\$|\#(?<=\.\#))?[^\W\d][\w$]*(?:[?!](?![=:]))?")
_LINK = re.compile(r"[@\\]?(?:\w+\\)*([$#]?[^\W\d][\w$]*)[?!]?")
_ACCESS = re.compile(r"(?:[?!&]?\.|\??->|::)\s*\Z")
_LAST_NAME = re.compile(r"(?<![\w$])[$#]?[^\W\d][\w$]*(?=[?!]?\Z)")
_CALL = re.compile(r"[?!]?(?:\?\.|::)?(?:<[^()\n=]{1,200}>|\[[A-Z][\w., \[\]*]{0,80}\])?\(")
_NEXT_NAME = re.compile(r"\s*(?:[?!&]?\.|\??->|::)\s*(?=[^\W\d]|\#)")
_BRACKET = re.compile(r"[][(){}]")
_REACH = 3_000


class Receiver(NamedTuple):
    """The last name of an expression."""

    start: int
    """-1 for an expression that ends in no name."""
    end: int = -1
    indexed: bool = False
    is_literal: bool = False


@lru_cache(maxsize=64)
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str] | None]:
    opaque, inner = _LEXICON.get(language, _OTHERS)
    return re.compile(opaque, re.DOTALL), re.compile(inner) if inner else None


def code_of(language: str, text: str) -> str:
    """The text with the same lines and columns, in which only code is left. Strings keep their outer quotes."""
    if LANGUAGES[language].script:
        text = code_in(LANGUAGES[language], text)
    kind = family(language)
    opaque, inner = _patterns(kind)

    def blanked(found: re.Match[str]) -> str:
        literal, start = found[0], found.start()
        if literal[0] not in "\"'`<":
            return blank(literal)
        body, done, parts = literal[1:-1], 0, ['"']
        if kind == "python":
            interpolates = "f" in text[max(start - 2, 0) : start].lower()
        else:
            interpolates = literal[0] == "`" if kind == "typescript" else literal[0] != "'"
        for code in inner.finditer(body) if inner and interpolates else ():
            parts += blank(body[done : code.start(1)]), opaque.sub(lambda each: blank(each[0]), code[1])
            done = code.end(1)
        return "".join([*parts, blank(body[done:]), '"'])

    return opaque.sub(blanked, text)


def whole_word(name: str) -> re.Pattern[str]:
    # The name comes first, so that the search can skip ahead to it.
    return re.compile(rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])")


def places_of(code: str, name: str, word_marks: str = "") -> Iterator[int]:
    """Where it stands as a whole word. Compiling a pattern for each of thousands of names would cost more."""
    at = code.find(name) if name else -1
    while at >= 0:
        left, right = code[max(at - 1, 0) : at] or " ", code[at + len(name) : at + len(name) + 1] or " "
        if not (left.isalnum() or left in "_$" or right.isalnum() or right in "_$" or right in word_marks):
            yield at
        at = code.find(name, at + len(name))


def bracket_around(code: str, at: int) -> int:
    """Where the innermost bracket around a position opens; -1 if none is within reach."""
    depth = 1
    for before in range(at - 1, max(at - _REACH, 0) - 1, -1):
        if (character := code[before]) in ")]}":
            depth += 1
        elif character in "([{" and not (depth := depth - 1):
            return before
    return -1


def closing(code: str, at: int) -> int:
    """The position after the bracket that closes the one at `at`."""
    depth = 0
    for bracket in _BRACKET.finditer(code, at, at + 8 * _REACH):
        depth += -1 if bracket[0] in ")]}" else 1
        if not depth:
            return bracket.end()
    return at + 1


def before(code: str, at: int) -> str:
    """The code that ends at a position, without trailing white space."""
    return code[max(at - 100, 0) : at].rstrip()


def receiver_of(code: str, start: int, language: str) -> Receiver | None:
    """What stands before the dot; None for a bare name."""
    lead = code[max(start - 60, 0) : start]
    if (
        lead.rstrip()[-1:] not in (".", ">", ":")
        or lead.endswith("..")
        or not (access := _ACCESS.search(lead))
    ):
        return Receiver(-1) if lead.endswith("&:") or (language == "lua" and lead.endswith(":")) else None
    if access[0].startswith("->") and language not in ("php", "c"):
        return None
    end, indexed = start - len(access[0]), False
    if access[0].startswith("::") and not re.match(r"[\w>]", code[end - 1 : end]):
        return None
    while end and code[end - 1] in " \t\n":
        end -= 1
    while end > 0 and code[end - 1] in ")]":
        if (opened := bracket_around(code, end - 1)) < 0:
            return Receiver(-1)
        if not re.match(r"[\w)\]>!?]", code[opened - 1]):
            # `(await load())`, `(new Cart())` or `(x as Cart)`; otherwise a list or a sum.
            inner = re.match(r"\(\s*(?:[\w.]+ as |await |new |[&*])?", code[opened : opened + 80])
            last = last_name(code, opened + inner.end()) if inner else None
            return last or Receiver(-1, is_literal=code[opened] == "[")
        indexed |= code[opened] == "["
        end = code.rfind("<", max(opened - 80, 0), opened) if code[opened - 1] == ">" else opened
    name = _LAST_NAME.search(code, max(end - 120, 0), max(end, 0))
    return Receiver(*name.span(), indexed) if name else Receiver(-1, is_literal=code[end - 1 : end] == '"')


def last_name(code: str, at: int) -> Receiver | None:
    """Of the chain `a.b(…).c[…]` that starts here."""
    found = None
    while name := _LINK.match(code, at):
        at, indexed = name.end(), False
        while (call := _CALL.match(code, at)) or code.startswith("[", at):
            at, indexed = closing(code, call.end() - 1 if call else at), indexed or not call
        found = Receiver(*name.span(1), indexed)
        if not (following := _NEXT_NAME.match(code, at)):
            break
        at = following.end()
    return found


def is_called(code: str, start: int, end: int) -> bool:
    """A call, `new`, a decorator, a child component, or a literal of a type."""
    lead = code[max(start - 4, 0) : start]
    if _CALL.match(code, end) or lead.endswith(("new ", "@")):
        return True
    return code[start].isupper() and (code.startswith("{", end) or bool(re.search(r"(?<![\w.])<\Z", lead)))


def is_label(code: str, start: int, end: int, language: str) -> bool:
    """A keyword argument, a key or an attribute, which names no definition."""
    if language == "python":
        is_assigned = code.startswith("=", end) and not code.startswith("==", end)
        return is_assigned and before(code, start)[-1:] in ("(", ",")
    if code.startswith(('="', "={"), end):
        return True
    if not code.startswith(":", end) or code.startswith(("::", ":="), end):
        return False
    return language == "ruby" or before(code, start)[-1:] in ("{", ",", "(", ";")


def names_between(code: str, start: int, end: int, language: str) -> Iterator[tuple[int, int]]:
    """Only Ruby and Elixir let a name end in `?` or `!`."""
    keeps_mark = language in ("ruby", "elixir")
    for name in _NAME.finditer(code, start, end):
        yield name.start(), name.end() - (name[0][-1] in "?!" and not keeps_mark)
