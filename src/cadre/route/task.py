"""Parses a task into its title, prose and code, and finds the paths, names and stack frames in it."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from cadre.base.model import Role
from cadre.base.text.decoding import unix_newlines
from cadre.base.text.patterns import lazy_pattern
from cadre.syntax.blocks import fenced_lines, is_fence

_MOST_GUESSES = 40
_LONGEST_TITLE = 300
_WORDS_IN_A_SENTENCE = 14
# Very long lines are read in parts, which bounds the work of every pattern in this module.
_LINE = lazy_pattern(".{1,2000}")

_HIDDEN_COMMENT = lazy_pattern(r"<!--.{0,3000}?-->", re.DOTALL)
_BOILERPLATE = lazy_pattern(
    r"""^\W{0,8}(?:
        (?:bug\ |problem\ |issue\ )?(?:description|summary|report) | describe\ the\ [\w\ ']{1,40}
      | (?:expected|actual|current|observed)(?:\ \w+){0,2}
      | (?:steps|code|how)?[\w\ /]{0,12}\ ?(?:to|for)\ reproduc[\w\ ]{1,20}
      | additional\ \w+ | environment(?:\ \w+)? | (?:\w+\ )?versions? | operating\ system | screenshots? | no\ response
      | what\ (?:happened|did\ you\ expect[\w\ ]{0,20}) | is\ your\ feature\ request.{0,60} | last\ modified\ by.{0,60}
    )\W{0,8}$
    | ^\s{0,8}[-*]\ \[[\ xX]\]                                          # a checklist
    | ^\W{0,8}[\w.-]{1,40}(?:\ version)?[\s:=|]{1,40}(?:v?\d+\.\d+\S{0,30}|None)\W{0,8}$ # a version listing
    """,
    re.VERBOSE | re.IGNORECASE,
)
_URL = lazy_pattern(r"https?://[^\s)>\]]+")
_FILE_IN_URL = lazy_pattern(r"/(?:blob|tree)/[^/]+/(\S+)|#([A-Za-z_][\w.]+)$")
_CODE_LINE = lazy_pattern(
    r"^(?:\s{2,}|\t|>>>|\.\.\.|\$ |In \[|from \S+ import|import |def |class |@)|\S ?= ?\S|[;{}]\s*$"
)
_PATH = lazy_pattern(
    r"(?<![\w./\\-])([\w./\\$@-]{1,300}\.[A-Za-z]\w{0,9})(?:(?::|#L|\", line |, line |\()(\d{1,7}))?"
)
_FUNCTION_AFTER = lazy_pattern(r"[,:]?(?:\d+)? in (?:[\w.<>]+\.)?([\w<>]+)")
_FUNCTION_BEFORE = lazy_pattern(r"\bat (?:async |new )?(?:[\w$.<>/]*\.)?([\w$<>]+) ?\($")
_NAME = lazy_pattern(r"(?<![\w$])[^\W\d][\w$]{0,80}(?:(?:\.|::|#|->)[^\W\d][\w$]{0,80}){0,10}")
_SEPARATOR = lazy_pattern(r"\.|::|#|->")
_COMPOUND = lazy_pattern(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]")
_CITED = lazy_pattern(
    r"(?:#|/(?:pull|issues|ticket)/)(\d{2,7})\b|\b((?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40})\b"
)
_MOST_CITED = 12
_BACKTICKED = lazy_pattern(r"`([^`\n]{1,200})`")


class Form(StrEnum):
    """What kind of answer a task wants."""

    CHANGE = "change"
    FLOW = "flow"
    WHERE = "where"
    HOW_TO = "how-to"
    WHY = "why"


_CLAUSE = r"(?:^\W*|[.,:;] )"
_FORMS = {
    Form.WHY: rf"""{_CLAUSE}(?:why|how\ come)\b | \b(?:the|any|a)\ (?:reason|rationale|motivation)\b
        | ^what\ (?:made|led|prompted)\b | 为什么 | なぜ""",
    Form.HOW_TO: r"""\bhow\ (?:do|can|should|would)\ (?:i|we|you|one)\b | ^\W*how\ to\b
        | \b(?:what|which)(?:'s|\ is)?(?:\ the)?(?:\ \w+)?\ (?:command|script|target)\b
        | \bwhat\ (?:do|should)\ i\ (?:run|type)\b | ^\W*(?:the\ )?command\ (?:to|for|that)\b
        | ^(?:run|regenerate|rebuild)\ (?:only|just|all|the)\b""",
    Form.WHERE: rf"""{_CLAUSE}(?:where|which|who|locate|point\ me|(?:show|find|list)\ (?:me|the|all|where)
            |how\ (?:often|many|much|long))\b
        | ^\W*what(?:'s|\ is|\ are)?\ (?:the\ )?(?:default|max|limit|time-?out|threshold|file|function|class)
        | ^\W*(?:i'?m\ )?looking\ for | \bwhere\ (?:is|are|do|does)\b | どこ | 哪""",
}
_SURELY_A_FLOW = lazy_pattern(
    r"\bwhat happens\b|\b(?:walk|take|talk) me\b|^\W*trace\b|^\W*(?:after|when|once)\b.*\bhow\b"
)
_FLOW = lazy_pattern(
    rf"""{_CLAUSE}(?:how|what|explain|trace|follow(?![-\ ]up)|describe)\b | [?？]\s*$
    | \ball\ the\ way\b | \bend.to.end\W*$ | \bstep\ by\ step\b | [,:]\ from\ .+\ (?:to|until)\b
    | ^\W*(?:the\ )?(?:path|journey|life\ ?cycle)\ of\b""",
    re.VERBOSE,
)
_FAULT_OR_CHANGE = lazy_pattern(
    r"\b(?:bug|broken|crash(?:es|ing)?|not work\w*|(?:is|are) failing|fails?(?=\W*$))\b"
    r"|^(?:[\w ]{1,30}: )?\W*(?:fix(?:e[ds])?|add(?:ed)?|write|updated?|removed?|document)\b"
)
_ASK = r"(?:^\W*(?:(?:where|which|what|show|find|list|add|write|update|fix|is|are|me|the|an?|unit|more|there)\s+)*)"
_ROLE_CUES = {
    Role.TEST: rf"{_ASK}(?:tests?|specs?|test (?:cases?|files?)) "
    r"(?:for|of|that|on|about|cover\w*|check\w*|verif\w+|exercis\w+)\b"
    r"|^\W*(?:which|what) tests\b|^\W*(?:where|how|is|are)\b.*\btested\b|^\W*(?:add|write) (?:\w+ ){0,2}tests?\b"
    r"|^(?!.* (?:and|with|for|in) )[\w .]{1,40} tests$",
    Role.CHANGELOG: rf"{_ASK}(?:change ?log|release notes?)\b|^\W*(?:which|what) (?:release|version) (?:added|removed)",
    Role.ADR: rf"{_ASK}(?:adrs?|decision records?)\b",
    Role.DOC: rf"{_ASK}(?:docs?|documentation|document|readme|guide|tutorial|manual)\b(?![:(])"
    r"|^\W*(?:where|how|is|are)\b.*\b(?:documented|explained|described)\b|\bin the (?:docs|documentation|readme)\W*$"
    r"|^[\w .]{1,40} (?:docs|documentation)$|^\w+ (?:guide|tutorial|docs) (?:for|on|about|from|to)\b",
    Role.CONFIG: rf"{_ASK}(?:config(?:uration)?|settings|ci|workflow|dependenc(?:y|ies))\b(?![:(.])"
    r"|^\W*(?:where|how|which|what)\b.*\b(?:configured|config file|pinned|ci)\b|^[\w .]{1,40} config(?:uration)?$",
}


class Place(NamedTuple):
    """A file that the task names, perhaps in a stack frame."""

    path: str
    line: int
    function: str
    in_title: bool


class Task(NamedTuple):
    title: str
    prose: str
    code: str
    places: tuple[Place, ...]
    """The innermost stack frame comes last."""
    title_names: frozenset[str]
    """Words of the title that look like code."""
    names: Counter[str]
    """Words that look like code, with how often each stands in the task."""
    title_words: frozenset[str]
    """The title's other words, as they are written and in lower case."""
    dotted: tuple[tuple[str, ...], ...]
    """Names such as `package.module` or `Class.method`, each split into its parts."""
    wanted: Role
    form: Form
    symbol: tuple[str, ...]
    """If the task is nothing but a name, the parts of that name."""
    cited: tuple[str, ...]
    """Commit hashes, and the numbers of pull requests or issues as `#123`."""
    guesses: tuple[str, ...] = ()
    """Names and synonyms that the caller expects in the code."""

    @property
    def guessed_names(self) -> list[str]:
        return [part for guess in self.guesses for part in _SEPARATOR.split(guess)]

    @property
    def is_question(self) -> bool:
        return self.form is not Form.CHANGE

    @property
    def is_report(self) -> bool:
        return bool(self.prose or self.code)


def _file_or_anchor_of(url: re.Match[str]) -> str:
    match = _FILE_IN_URL.search(url[0])
    return f" {match[1] or match[2]} " if match else " "


def _split_body(body: str) -> tuple[list[str], list[str], list[str]]:
    """Return the lines that are not boilerplate, and then those lines divided into prose and code."""
    kept: list[str] = []
    prose: list[str] = []
    code: list[str] = []
    lines = _LINE.findall(_HIDDEN_COMMENT.sub(" ", body))
    fenced = fenced_lines(lines)
    for number, text in enumerate(lines, 1):
        if text.strip() and not is_fence(text) and not _BOILERPLATE.match(text.strip()):
            kept.append(text)
            if number in fenced or (_CODE_LINE.search(text) and len(text.split()) < _WORDS_IN_A_SENTENCE):
                code.append(text)
            else:
                prose.append(text)
    return kept, prose, code


def _places(lines: list[str]) -> tuple[Place, ...]:
    places = []
    innermost_first = False
    for number, line in enumerate(lines):
        for match in _PATH.finditer(line):
            after = _FUNCTION_AFTER.match(line, match.end() + line.startswith('"', match.end()))
            before = _FUNCTION_BEFORE.search(line[max(match.start() - 200, 0) : match.start()])
            innermost_first = innermost_first or bool(before)
            function = (after or before or ["", ""])[1]
            places.append(Place(match[1].replace("\\", "/"), int(match[2] or 0), function, number == 0))
    return tuple(reversed(places) if innermost_first else places)


def _code_names(text: str, all_code: bool) -> list[list[str]]:
    """Return each name that is written as code, split into its parts."""
    quoted = {name for span in _BACKTICKED.findall(text) for name in _NAME.findall(span)}
    return [
        _SEPARATOR.split(match[0])
        for match in _NAME.finditer(text)
        if all_code
        or match[0] in quoted
        or text.startswith("(", match.end())
        or _COMPOUND.search(match[0])
        or _SEPARATOR.search(match[0])
        or (match[0][0].isupper() and text[max(match.start() - 2, 0) : match.start() - 1].isalnum())
    ]


def _wanted_role(title: str) -> Role:
    return next((role for role, regex in _ROLE_CUES.items() if re.search(regex, title.lower())), Role.SOURCE)


def _cited(text: str) -> tuple[str, ...]:
    references = dict.fromkeys(digest or f"#{number}" for number, digest in _CITED.findall(text))
    return tuple(references)[:_MOST_CITED]


def _form(title: str, names_a_thing: bool) -> Form:
    if _FAULT_OR_CHANGE.search(title := title.lower()):
        return Form.CHANGE
    if _SURELY_A_FLOW.search(title):
        return Form.FLOW
    for form, pattern in _FORMS.items():
        if re.search(pattern, title, re.VERBOSE):
            return form
    if names_a_thing:
        return Form.WHERE
    return Form.FLOW if _FLOW.search(title) else Form.CHANGE


def read_task(text: str, guesses: Sequence[str] = ()) -> Task:
    first, _, body = _URL.sub(_file_or_anchor_of, unix_newlines(text)).strip().partition("\n")
    title, body = first[:_LONGEST_TITLE], f"{first[_LONGEST_TITLE:]}\n{body}"
    lines, prose_lines, code_lines = _split_body(body)
    prose, code = "\n".join(prose_lines), "\n".join(code_lines)
    bare_name = _NAME.fullmatch(title.strip("`() ")) if not lines else None
    in_title = _code_names(title, all_code=bool(bare_name))
    all_names = in_title + _code_names(prose, all_code=False) + _code_names(code, all_code=True)
    names = Counter(part for parts in all_names for part in parts)
    title_names = frozenset(part for parts in in_title for part in parts)
    wanted = _wanted_role(title) if len(lines) < 3 else Role.SOURCE
    return Task(
        title,
        prose,
        code,
        _places([title, *lines]),
        title_names,
        names,
        frozenset(re.findall(r"\w{3,80}", f"{title} {title.lower()}")) - title_names,
        tuple(dict.fromkeys(tuple(parts) for parts in all_names if len(parts) > 1)),
        wanted,
        Form.CHANGE if lines else _form(title, bool(bare_name) or wanted != Role.SOURCE),
        tuple(_SEPARATOR.split(bare_name[0])) if bare_name else (),
        _cited(text),
        tuple(dict.fromkeys(filter(None, map(str.strip, guesses))))[:_MOST_GUESSES],
    )
