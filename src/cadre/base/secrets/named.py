"""Secrets that are recognised by their name, such as `password = "..."`, in any syntax that pairs a name and a
value.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.values import (
    SECRET_WORD,
    WORDS,
    Extent,
    has_open_quote,
    is_mixed,
    is_passphrase,
    is_placeholder,
    is_random,
    line_before,
    matches_after,
)
from cadre.base.text.patterns import lazy_pattern

_NAME_WORDS = (
    b"pass",
    b"pw",
    b"secret",
    b"token",
    b"key",
    b"credential",
    b"auth",
    b"salt",
    b"pepper",
    b"psk",
)
# Matches after one of `_NAME_WORDS`: the rest of the name, what links the name to its value, and the value.
_NAME_AND_VALUE = lazy_pattern(
    rb"""(?:word|wd|d|phrase|code|orization|(?<=credential)s|(?<=key)s|(?<=token)s|(?<=secret)s)?
    (?:_?(?:base|prod|production|live|dev|value|string|hex|b64|base64|\d{1,2}))?
    (?:
      # The name is itself a value, and the secret stands in a neighbouring field.
      (?P<field>
          ["']?[,:]?\s{1,60}+(?:(?:type|description|noecho)\b[^\n]{0,120}\n\s{0,60}+){0,3}
          ["']?(?:parameter)?(?:value|default)["']?[ ]{0,20}[:=][ ]{0,4}
        | "[ ]\{[^{}]{0,400}?\bdefault[ ]{0,20}=[ ]
        | </\w{1,20}(?:-name)?>\s{0,60}+<(?:string|(?:param-)?value)>
        | "(?:[ ]\w{1,20}="[^"\n]{0,60}"){0,3}> )
      # The secret is what the code falls back on.
    | (?P<fallback> ["']?[\])]?\s{1,40}(?:\|\||\?\?|\?:|or)\s{1,40}(?=["'`]) | ["']\)[ ]\{[ ](?=["'])
        | ["'],\s{0,40}(?:default(?:value)?[ ]?[=:][ ]?)(?=["'])
        | ["']\)\.\w{1,24}\((?:\|_\|[ ])?(?=["']) | :[-=](?=[^\s}]{6,256}\}) )
    | (?P<link>
        \\?["'`]?\]?[ \t]{0,40}+
        (?: :[ ]?&?(?:'static[ ])?[\w.\[\]?]{1,24}[ ]= | (?:\[\]|string)[ ]= | \?= | := | => | <- | ={1,3} | :(?!:) )
        [ \t]{0,40}+ (?P<below> (?:[>|][-+]?|[(\[\\])? [ \t\r]{0,4}\n[ \t]{1,60}+(?:-[ ])? )?
      | ["'],\s{0,40}(?=["']) | \((?=["']) | > | [ ](?:is|was):?[ ] | [ \t]{1,20}+(?=["']|[^\s]{0,24}[\d-]|[a-z]{16}) )
    )
    (?: (?:[(\[]|\[\]byte\(|[\w.]{1,24}\((?=["'][^\s"']{0,40}\d))?[brun@]?\\?(?P<quote>["'`])(?:(?P=quote){2})?
        (?P<quoted>(?:(?!(?P=quote))[^\n\\]){6,4096}+) \\?(?P=quote)
      | (?P<bare>(?:[a-z]{2,5}[ ](?=[a-z]+[ ][a-z]+[ ][a-z]))?(?:[^\s"'`,;&<>(){}\[\]\\]|&(?!&|\w+=)){6,4096}
        (?<![.:?])) )""",
    re.VERBOSE,
)
_NAME_BACKWARDS = lazy_pattern(r"[\w.-]*(?: (?:IPA|ipa)\b)?")  # "API key" is one name
_REST_OF_LINE = lazy_pattern(r"""(?:[^\s"'`\\]| (?![ #])){6,256}(?<![,;])(?="?\r?$| +#)""", re.MULTILINE)
_WHOLE_WORD = lazy_pattern(r"""[^\s"'`,\\]{6,256}(?![^\s"'`])""")
_PASSWORD_NAME = lazy_pattern(
    r"pass(?:word|wd|phrase|code)|(?:[_.-]|db|sql|redis|ftp|smtp|mail|user|admin|root|require|store|key|ssh)pass$"
    r"|(?<!old)(?<!^)pwd|(?:[_.-]|root|bind|db)pw$|secret|psk$|masterauth"
)
_KEY_NAME = lazy_pattern(
    r"token|credential|pepper|(?:api|access|account|app|auth|client|crypt|encryption|hmac|jwt|licen[cs]e|master"
    r"|private|service|shared|sign|signing|subscription|session|cookie|admin|aes|cipher|deploy|write)[_. -]?key"
)
_PUBLIC_NAME = lazy_pattern(
    r"(?:pub|public|publishable|site|cache|page|next|continuation|primary|foreign|sort|idempotency)[_.-]?(?:key|token)$"
    r"|(?:by|com|tres)pass$"
)
_SECURITY_SECTION = lazy_pattern(r"(?i)(?:jwt|auth|crypt|sign|secur|api|token|secret)\w*[\"'\]]?\s?[:={\n]")
_VARIABLE = lazy_pattern(
    r"""(?:!!|[*!@$]|&(?=[A-Za-z][a-z]{2}))?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*"""
)
_WORD_DIFF = lazy_pattern(r"(?:\[-(\S{6,256}?)-\])?(?:\{\+(\S{6,256}?)\+\})?")


class _NameKind(Enum):
    """What a name says about its value."""

    ORDINARY = auto()
    HINT = auto()
    """The value is a secret only if it looks random."""
    KEY = auto()
    PASSWORD = auto()


def secrets_by_name(text: str, lower: bytes, context: TextKind) -> Iterator[Extent]:
    for word in _NAME_WORDS:
        for match in matches_after(word, _NAME_AND_VALUE, lower):
            if extent := _secret_in(text, match, context):
                yield extent
    if context is TextKind.MIXED and ("-]" in text or "+}" in text):
        yield from _secrets_in_word_diff(text)


def _name_kind(text: str, name: str, name_end: int) -> _NameKind:
    lowered = name.lower()
    if _PUBLIC_NAME.search(lowered):
        return _NameKind.ORDINARY
    is_abbreviation = lowered in ("pwd", "pw", "pass") and not text.startswith(' "', name_end)
    if is_abbreviation or _PASSWORD_NAME.search(lowered):
        return _NameKind.PASSWORD
    if _KEY_NAME.search(lowered):
        return _NameKind.KEY
    if lowered in ("key", "keys"):
        if not _SECURITY_SECTION.search(text, max(name_end - 200, 0), name_end - len(name)):
            return _NameKind.ORDINARY
        return _NameKind.HINT if name.islower() else _NameKind.KEY
    is_hint = re.search(r"auth|salt|[_.-]keys?$", lowered) or re.search(r"[a-z]Key$", name)
    return _NameKind.HINT if is_hint else _NameKind.ORDINARY


def _secret_in(text: str, match: re.Match[bytes], context: TextKind) -> Extent | None:
    """The extent of the value in a match of `_NAME_AND_VALUE`, if that value is a secret."""
    form = "field" if match["field"] else "fallback" if match["fallback"] else "link"
    link, name_end = match[form].decode(), match.start(form)
    is_bare = not match["quoted"]
    start, end = match.span("bare" if is_bare else "quoted")
    is_words = WORDS.fullmatch(text, start, end) and "-" not in text[start:end]
    if is_bare and is_words and text[name_end - 1].islower() and context is not TextKind.SETTINGS:
        return None  # Plain code or prose, by far the commonest case.
    backwards = _NAME_BACKWARDS.match(text[max(0, name_end - 48) : name_end][::-1])
    name = backwards[0][::-1] if backwards else ""
    if (kind := _name_kind(text, name, name_end)) is _NameKind.ORDINARY:
        return None
    line = line_before(text, name_end)
    is_setting = is_bare and _is_setting(line, name, link, context)
    if is_setting and context is TextKind.MIXED and link == ": " and _ends_in_code(text, start, end):
        return None
    is_xml_text = link.endswith(">") and text.startswith("</", end)
    if is_setting and form != "fallback" and link != ">":
        end = _end_of_setting(text, start, end, shares_line=";" in line or "?" in line)
    elif is_bare and not is_xml_text and _is_code(text, line, link, start, end):
        return None
    value = text[start:end]
    is_package_or_path = re.search(r"@\d+\.\d|^[a-z]+/[a-z]+\d{0,3}$", value)
    is_nested_key = match["below"] and is_bare and text.startswith(":", end)
    if is_placeholder(value) or is_package_or_path or is_nested_key:
        return None
    if is_random(value) and " " not in value:
        return start, end
    is_assigned = form != "link" or re.search(r"[=:]|<-", link) or name.startswith("-") or is_setting
    is_next_word = is_bare and link == " "
    if kind is _NameKind.HINT or (not is_assigned and (is_next_word or kind is _NameKind.KEY)):
        return None
    return (start, end) if _looks_chosen(value, kind, is_setting and name.isupper(), context) else None


def _is_setting(line: str, name: str, link: str, context: TextKind) -> bool:
    """Whether a bare value after this name is a literal, going by the kind of text and the line's form."""
    starts_line = line.strip(" \t-#+").removeprefix("export ").removeprefix("ENV ") == name
    if context is TextKind.SETTINGS:
        return starts_line or bool(link.strip())
    return context is TextKind.MIXED and link in ("=", ": ") and (name.isupper() or starts_line)


def _ends_in_code(text: str, start: int, end: int) -> bool:
    """Whether the value is a variable before punctuation. `password: hashed2,` would be YAML without its comma."""
    return text.startswith((",", ";", "(", "[", ")"), end) and bool(_VARIABLE.fullmatch(text, start, end))


def _end_of_setting(text: str, start: int, end: int, shares_line: bool) -> int:
    """Where a bare value ends in a settings file, in which brackets, ampersands and even spaces can be part of it."""
    if (rest := _REST_OF_LINE.match(text, start)) and is_passphrase(rest[0]):
        return rest.end()
    whole = None if shares_line else _WHOLE_WORD.match(text, start)
    return whole.end() if whole and is_mixed(whole[0]) and not re.search(r";\w+=|[;)}]$", whole[0]) else end


def _is_code(text: str, line: str, link: str, start: int, end: int) -> bool:
    """Whether a bare value is an expression. Inside a string, a comment or a sentence it cannot be one."""
    value = text[start:end]
    if text[end : end + 1] in ("(", "[", "{") or re.fullmatch(r"(?:\w+\.)+env\.\w+!", value):
        return True
    if link.strip(" :").isalpha():
        return bool(re.search(r"-[a-z]+$", value))
    in_string = link == "=" and (has_open_quote(line) or re.search(r"\w=[^ ]*[;&]", line))
    if in_string or line.rpartition(" ")[2].startswith("-"):
        return False
    if _VARIABLE.fullmatch(value):
        return not is_random(value) or bool(re.search(r"\.|^\W", value))
    return bool(re.fullmatch(r"[\w$.]+(?:[-+*/%|?=!]{1,2}[\w$.]+)+", value) and SECRET_WORD.search(value))


def _looks_chosen(value: str, kind: _NameKind, is_env_variable: bool, context: TextKind) -> bool:
    """Whether a value that is not random looks like one that a person chose as a secret."""
    is_attribute = value.count(".") == 1 and value[0].islower()
    names_a_secret = re.search(r"_(?:pass|secret|token|key)|(?:Key|Token)$", value)
    if _VARIABLE.fullmatch(value) and (is_attribute or names_a_secret):
        return False
    if is_mixed(value) and not re.search(r"[\s,]", value):
        return len(value) >= (7 if kind is _NameKind.PASSWORD else 12)
    if context is TextKind.TRANSLATIONS:
        return False
    if is_env_variable and value.isalpha() and value.islower():
        return kind is _NameKind.PASSWORD or len(value) >= 12
    is_long = len(re.findall("[ -]", value)) >= 3 or len(value) >= 28
    return is_passphrase(value) and (kind is _NameKind.PASSWORD or is_long)


def _secrets_in_word_diff(text: str) -> Iterator[Extent]:
    """Secrets in the output of `git diff --word-diff`, whose marks stand between a name and its old and new values."""
    for mark in re.finditer(r"\[-|(?<!-\])\{\+", text):
        before = line_before(text, mark.start(), 80)
        change = _WORD_DIFF.match(text, mark.start())
        for side in (1, 2):
            if change and change[side]:
                line = before + change[side]
                shift = change.start(side) - len(before)
                lower = line.encode("ascii", "replace").lower()
                for start, end in secrets_by_name(line, lower, TextKind.SETTINGS):
                    if start >= len(before):
                        yield start + shift, end + shift
