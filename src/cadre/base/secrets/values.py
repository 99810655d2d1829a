"""Tests of whether a value looks like a secret, and helpers that the detectors share."""

import re
from collections.abc import Iterator

from cadre.base.text.patterns import lazy_pattern

MASK = "[REDACTED]"
Extent = tuple[int, int]
"""The start and end offsets of a secret in a text."""

SECRET_WORD = lazy_pattern(r"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
WORDS = lazy_pattern(r"(?>[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[_./:-]){1,32}")
_PLACEHOLDER = lazy_pattern(
    r"""^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)$ | ^[$%][({]?[A-Za-z_-]+[)}%$]?$ | ^<.*>$
    | \$\{ | \{\{ | \{[\w.]*\} | %\(\w+\) | ^[\^~>=v]*\d+\.\d+\. | ^0x[0-9a-fA-F]{1,16}$ | ^sha\d+- | ^%env\(
    | ^(?:String|Boolean|Float)!$                              # a type in GraphQL or Swift
    | ^[a-z_]+_(?:password|secret|token|key)\d?$               # a field's name
    | ^(?:[A-Z][A-Z\d]{0,15}_){1,6}(?:ID|URL|PASSWORD|SECRET|TOKEN|KEY)$  # a variable's name
    | \.\.\. | \*\*\* | \[REDACTED\] | :// | ^%s$ | ^[~.]{0,2}/[a-z.][a-z0-9._-]+/
    | ^(?:(?:bcrypt|pbkdf2|argon2|scrypt|sha|md5)\w*|\$\w{1,8})\$[\w=,./]*\$  # a password's hash
    | (?i: ^your | [_-]here$ | x{6} | placeholder | change[_-]?(?:me|this)
         | ^(?:[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|api|key|test|user|example|dummy|foo|bar|my)){1,4}
           [_-]?(?:\d|123)?$ )""",
    re.VERBOSE,
)
_NOTATION = lazy_pattern(
    r"[/:(){}\[\]<>,;|]|@[\w-]+\.[a-z]{2}|@[v^~]?\d(?:\.|$)|\d\.\d|\.[a-z]{2,4}$|%[\dA-F]{2}|^[#.@&-]|^0x|=.|(?i:test|example)"
)
_TECHNICAL = lazy_pattern(
    r"(?i)(?:base|sha|md|utf|u?int|float|aes|[hrep]s|ed|x|win|iso|rfc|cp|pkcs|pbkdf|argon|oauth|auth|http|ipv|tls|ssl|ec"
    r"|sqlite|python|latin|mb|secp|rsa|crc|amd|arm|route|psycopg|boto|jinja|urllib|html|es)[_-]?\d+(?![a-z]{2}(?-i:(?<=[a-z]{2})))"
    r"|[mo]2[mo]|int[48]|[il]1[08]n|k8s|a11y|e2e|2fa|(?-i:[a-z]2(?=[A-Z])|(?<![A-Za-z])[sSvVhH]\d|[SV]\d(?![a-z]))"
)
_WORDS_THEN_NUMBER = lazy_pattern(
    r"(?:[a-z]{3,})?(?:[A-Z][a-z]{2,}[._-]?){1,3}\d{2,4}|[a-z]{3,}(?:[A-Z][a-z]+){3,}\d|[a-z]{6,}\d{2,4}"
)
_SYLLABLES = lazy_pattern(r"[A-Z_](?=[a-z]{0,2}[aeiou])[a-z]{3,}")
_PIECE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_JOINED = lazy_pattern(r"[a-z]{16,}|[A-Z]{24,}|(?:[A-Z][a-z]{2,}){4,}")
_PHRASE = lazy_pattern(r"[A-Z]?[a-z]{2,}([ .-])[A-Z]?[a-z]{2,}(?:\1[A-Z]?[a-z]{2,}|[ .-]\d+){1,10}[!?]?")
_SMALL_WORD = lazy_pattern(r"(?i)\b(?:the|to|of|for|and|or|with|in|my|some|very)\b")
_MESSAGE_WORD = lazy_pattern(
    r"(?i)\b(?:is|are|be|not|must|your?|enter|this|that|too|has|have|was|new|invalid"
    r"|required|wrong|missing|please|test|dev|local|user|data)\b"
)


def matches_after(word: bytes, pattern: re.Pattern[bytes], haystack: bytes) -> Iterator[re.Match[bytes]]:
    """The matches of `pattern` that begin directly after an occurrence of `word`."""
    at = haystack.find(word)
    while at >= 0:
        at += len(word)
        if match := pattern.match(haystack, at):
            yield match
            at = match.end()
        at = haystack.find(word, at)


def line_before(text: str, offset: int, limit: int = 400) -> str:
    """The part of a line that comes before `offset`, cut to its last `limit` characters."""
    return text[max(offset - limit, 0) : offset].rpartition("\n")[2]


def has_open_quote(line: str) -> bool:
    return any(line.count(quote) % 2 for quote in "\"'`")


def is_placeholder(value: str) -> bool:
    """Whether a value only stands where a secret would, as a variable, a template field, a path or a dummy does."""
    return bool(_PLACEHOLDER.search(value))


def is_mixed(value: str) -> bool:
    """Whether a value has letters together with digits or symbols."""
    return bool(re.search(r"[0-9!@#$%^&*]", value) and re.search(r"[A-Za-z]", value))


def is_random(value: str) -> bool:
    """Whether a value looks generated: it switches between cases and digits every few characters, unlike a name."""
    pieces = _PIECE.findall(value)
    in_words = sum(map(len, _SYLLABLES.findall(value)))
    return (
        len(value) >= 16
        and len(pieces) >= 6
        and sum(map(len, pieces)) < 3 * len(pieces)
        and 2 * in_words < len(value)
    )


def is_password_like(value: str) -> bool:
    """Whether a value mixes letters, digits and symbols as passwords do, unlike names, versions and formats."""
    if len(value) > 40 or not value.isascii() or is_placeholder(value) or _NOTATION.search(value):
        return False
    rest = _TECHNICAL.sub("_", value)
    has_digit_or_symbols = re.search(r"\d|\^.*[@$^%]|[@$].*[\^%]|%.*[@$^]", rest)
    if not has_digit_or_symbols or len(re.findall("[A-Za-z]", rest)) < 4:
        return False
    has_digits_for_letters = re.search(r"[A-Za-z][013457]{1,2}[a-z]", rest)
    if has_digits_for_letters and not re.search(r"[\da-f]{8}|_.*_", rest):
        return bool(re.search(r"[A-Z!#$%&*@^]", rest)) or rest.isalnum()
    if re.search(r"[!#$%&*@^?]", rest):
        return bool(re.search("[A-Z]|^[a-z]{5,}\\d{2,4}[!#$*]$", rest))
    return bool(_WORDS_THEN_NUMBER.fullmatch(rest))


def is_passphrase(value: str) -> bool:
    """Whether a value is a run of words that were picked to be remembered, unlike those of a label or a message."""
    if not 16 <= len(value) <= 100 or SECRET_WORD.search(value) or _MESSAGE_WORD.search(value):
        return False
    if _SMALL_WORD.search(value) and not (value.islower() and len(re.findall("[a-z]+", value)) >= 5):
        return False
    return bool(_PHRASE.fullmatch(value) or _JOINED.fullmatch(value))
