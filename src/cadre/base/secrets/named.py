"""A literal that is given to a name which says it is secret, in any of the ways that files pair the two."""

import re
from collections.abc import Iterator
from enum import IntEnum

from cadre.base.secrets.files import Context
from cadre.base.secrets.values import (
    SECRET_WORD,
    WORDS,
    Extent,
    after,
    is_mixed,
    is_passphrase,
    is_random,
    is_stand_in,
)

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
_PAIRED = re.compile(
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
_NAME_BACKWARDS = re.compile(r"[\w.-]*(?: (?:IPA|ipa)\b)?")  # "API key" is one name
_REST_OF_LINE = re.compile(r"""(?:[^\s"'`\\]| (?![ #])){6,256}(?<![,;])(?="?\r?$| +#)""", re.MULTILINE)
_WHOLE_WORD = re.compile(r"""[^\s"'`,\\]{6,256}(?![^\s"'`])""")
_PASSWORD_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|(?:[_.-]|db|sql|redis|ftp|smtp|mail|user|admin|root|require|store|key|ssh)pass$"
    r"|(?<!old)(?<!^)pwd|(?:[_.-]|root|bind|db)pw$|secret|psk$|masterauth"
)
_KEY_NAME = re.compile(
    r"token|credential|pepper|(?:api|access|account|app|auth|client|crypt|encryption|hmac|jwt|licen[cs]e|master"
    r"|private|service|shared|sign|signing|subscription|session|cookie|admin|aes|cipher|deploy|write)[_. -]?key"
)
_PUBLIC_NAME = re.compile(
    r"(?:pub|public|publishable|site|cache|page|next|continuation|primary|foreign|sort|idempotency)[_.-]?(?:key|token)$"
    r"|(?:by|com|tres)pass$"
)
_SECURITY_SECTION = re.compile(r"(?i)(?:jwt|auth|crypt|sign|secur|api|token|secret)\w*[\"'\]]?\s?[:={\n]")
_NAMES_A_VALUE = re.compile(r"""[*!@$]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_][\w$]*)*""")
_WORD_DIFF = re.compile(r"(?:\[-(\S{6,256}?)-\])?(?:\{\+(\S{6,256}?)\+\})?")


class _Telling(IntEnum):
    """How much a name says about its value."""

    NOTHING = 0
    HINT = 1
    KEY = 2
    PASSWORD = 3


def named(text: str, lower: bytes, context: Context) -> Iterator[Extent]:
    for word in _NAME_WORDS:
        for found in after(word, _PAIRED, lower):
            if extent := _secret_in(text, found, context):
                yield extent
    if context is Context.MIXED and ("-]" in text or "+}" in text):
        yield from _in_word_diff(text)


def _telling(text: str, name: str, name_end: int) -> _Telling:
    lowered = name.lower()
    if _PUBLIC_NAME.search(lowered):
        return _Telling.NOTHING
    if _PASSWORD_NAME.search(lowered) or (
        lowered in ("pwd", "pw", "pass") and text[name_end : name_end + 2] != ' "'
    ):
        return _Telling.PASSWORD
    if _KEY_NAME.search(lowered):
        return _Telling.KEY
    if lowered in ("key", "keys"):
        in_section = _SECURITY_SECTION.search(text, max(name_end - 200, 0), name_end - len(name))
        return _Telling.KEY if in_section and not name.islower() else _Telling(bool(in_section))
    return _Telling(bool(re.search(r"auth|salt|[_.-]keys?$", lowered) or re.search(r"[a-z]Key$", name)))


def _secret_in(text: str, found: re.Match[bytes], context: Context) -> Extent | None:
    how = "field" if found["field"] else "fallback" if found["fallback"] else "link"
    link, name_end = found[how].decode(), found.start(how)
    start, end = found.span("quoted" if found["quoted"] else "bare")
    is_bare = not found["quoted"]
    is_plain = (
        text[name_end - 1].islower() and WORDS.fullmatch(text, start, end) and "-" not in text[start:end]
    )
    if is_bare and is_plain and context is not Context.SETTINGS:
        return None  # Plain code or prose, by far the commonest case.
    backwards = _NAME_BACKWARDS.match(text[max(0, name_end - 48) : name_end][::-1])
    name = backwards[0][::-1] if backwards else ""
    if not (telling := _telling(text, name, name_end)):
        return None
    line = text[max(name_end - 400, 0) : name_end].rpartition("\n")[2]
    is_setting = is_bare and _is_setting(line, name, link, context)
    if is_setting and context is Context.MIXED and link == ": " and _ends_in_code(text, start, end):
        return None
    if is_setting and how != "fallback" and link != ">":
        end = _end_of_setting(text, start, end, ";" in line or "?" in line)
    elif (
        is_bare
        and not (link.endswith(">") and text.startswith("</", end))
        and _is_code(text, line, link, start, end)
    ):
        return None
    value = text[start:end]
    if (
        is_stand_in(value)
        or re.search(r"@\d+\.\d|^[a-z]+/[a-z]+\d{0,3}$", value)
        or (found["below"] and is_bare and text.startswith(":", end))
    ):
        return None
    if is_random(value) and " " not in value:
        return start, end
    is_assigned = how != "link" or bool(re.search(r"[=:]|<-", link)) or name.startswith("-") or is_setting
    is_literal = not is_bare or is_setting or is_assigned or link != " "
    if telling is _Telling.HINT or not is_literal or (not is_assigned and telling is _Telling.KEY):
        return None
    return (start, end) if _is_chosen(value, telling, is_setting and name.isupper(), context) else None


def _is_setting(line: str, name: str, link: str, context: Context) -> bool:
    """Whether a bare value after this name is a literal, going by the kind of text and the line's form."""
    is_alone = line.strip(" \t-#+").removeprefix("export ").removeprefix("ENV ") == name
    if context is Context.SETTINGS:
        return is_alone or bool(link.strip())
    return context is Context.MIXED and (
        (name.isupper() and link in ("=", ": ")) or (is_alone and link in ("=", ": "))
    )


def _ends_in_code(text: str, start: int, end: int) -> bool:
    """`password: hashed2,` is a member of an object, though YAML would look the same without the comma."""
    return text[end : end + 1] in (",", ";", "(", "[", ")") and bool(
        _NAMES_A_VALUE.fullmatch(text, start, end)
    )


def _end_of_setting(text: str, start: int, end: int, among_others: bool) -> int:
    """In a settings file, brackets, ampersands and even spaces are part of the value."""
    if (rest := _REST_OF_LINE.match(text, start)) and is_passphrase(rest[0]):
        return rest.end()
    whole = None if among_others else _WHOLE_WORD.match(text, start)
    return whole.end() if whole and is_mixed(whole[0]) and not re.search(r";\w+=|[;)}]$", whole[0]) else end


def _is_code(text: str, line: str, link: str, start: int, end: int) -> bool:
    """Whether a bare value is an expression. Inside a string, a comment or a sentence it cannot be one."""
    value = text[start:end]
    if text[end : end + 1] in ("(", "[", "{"):
        return True
    if link.strip(" :").isalpha():
        return bool(re.search(r"-[a-z]+$", value))
    in_string = link == "=" and (
        any(line.count(quote) % 2 for quote in "\"'`") or re.search(r"\w=[^ ]*[;&]", line)
    )
    if in_string or line.rpartition(" ")[2].startswith("-"):
        return False
    if _NAMES_A_VALUE.fullmatch(value):
        return not is_random(value) or bool(re.search(r"\.|^\W", value))
    return bool(re.fullmatch(r"[\w$.]+(?:[-+*/%|?=!]{1,2}[\w$.]+)+", value) and SECRET_WORD.search(value))


def _is_chosen(value: str, telling: _Telling, is_variable: bool, context: Context) -> bool:
    """Whether a value that is not random looks like one that a person chose as a secret."""
    if _NAMES_A_VALUE.fullmatch(value) and (
        (value.count(".") == 1 and value[0].islower())
        or re.search(r"_(?:pass|secret|token|key)|(?:Key|Token)$", value)
    ):
        return False
    if is_mixed(value) and not re.search(r"[\s,]", value):
        return len(value) >= (7 if telling is _Telling.PASSWORD else 12)
    if context is Context.WORDING:
        return False
    if is_variable and value.isalpha() and value.islower():
        return telling is _Telling.PASSWORD or len(value) >= 12
    return is_passphrase(value) and (
        telling is _Telling.PASSWORD or len(re.findall("[ -]", value)) >= 3 or len(value) >= 28
    )


def _in_word_diff(text: str) -> Iterator[Extent]:
    """`git diff --word-diff` puts its marks between a name and its old and new values."""
    for mark in re.finditer(r"\[-|(?<!-\])\{\+", text):
        before = text[max(mark.start() - 80, 0) : mark.start()].rpartition("\n")[2]
        change = _WORD_DIFF.match(text, mark.start())
        for side in (1, 2):
            if change and change[side]:
                line = before + change[side]
                shift = change.start(side) - len(before)
                for start, end in named(line, line.encode("ascii", "replace").lower(), Context.SETTINGS):
                    if start >= len(before):
                        yield start + shift, end + shift
