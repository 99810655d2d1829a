"""Judging a value by its looks."""

import re
from collections.abc import Iterator

MASK = "[REDACTED]"
Extent = tuple[int, int]

SECRET_WORD = re.compile(r"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
WORDS = re.compile(r"(?>[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[_./:-]){1,32}")
_STAND_IN = re.compile(
    r"""^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)$ | ^[$%][({]?[A-Za-z_-]+[)}%$]?$ | ^<.*>$
    | \$\{ | \{\{ | \{[\w.]*\} | %\(\w+\) | ^[\^~>=v]*\d+\.\d+\. | ^0x[0-9a-fA-F]{1,16}$ | ^sha\d+-
    | ^[a-z_]+_(?:password|secret|token|key)\d?$               # a field's name
    | \.\.\. | \*\*\* | \[REDACTED\] | :// | ^%s$ | ^[~.]{0,2}/[a-z.][a-z0-9._-]+/
    | ^(?:(?:bcrypt|pbkdf2|argon2|scrypt|sha|md5)\w*|\$\w{1,8})\$[\w=,./]*\$  # a password's hash
    | (?i: ^your | [_-]here$ | x{6} | placeholder | change[_-]?(?:me|this)
         | ^(?:[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|api|key|test|user|example|dummy|foo|bar|my)){1,4}
           [_-]?(?:\d|123)?$ )""",
    re.VERBOSE,
)
_NOTATION = re.compile(
    r"[/:(){}\[\]<>,;|]|@[\w-]+\.[a-z]{2}|@[v^~]?\d(?:\.|$)|\d\.\d|\.[a-z]{2,4}$|%[\dA-F]{2}|^[#.@&-]|^0x|=.|(?i:test|example)"
)
_TECHNICAL = re.compile(
    r"(?i)(?:base|sha|md|utf|u?int|float|aes|[hrep]s|ed|x|win|iso|rfc|cp|pkcs|pbkdf|argon|oauth|auth|http|ipv|tls|ssl|ec"
    r"|sqlite|python|latin|mb|secp|rsa|crc|amd|arm|route|psycopg|boto|jinja|urllib|html|es)[_-]?\d+(?![a-z]{2}(?-i:(?<=[a-z]{2})))"
    r"|[mo]2[mo]|int[48]|[il]1[08]n|k8s|a11y|e2e|2fa|(?-i:[a-z]2(?=[A-Z])|(?<![A-Za-z])[sSvVhH]\d|[SV]\d(?![a-z]))"
)
_SYLLABLES = re.compile(r"[A-Z_](?=[a-z]{0,2}[aeiou])[a-z]{3,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_JOINED = re.compile(r"[a-z]{16,}|[A-Z]{24,}|(?:[A-Z][a-z]{2,}){4,}")
_PHRASE = re.compile(r"[A-Z]?[a-z]{2,}([ .-])[A-Z]?[a-z]{2,}(?:\1[A-Z]?[a-z]{2,}|[ .-]\d+){1,10}[!?]?")
_SMALL_WORD = re.compile(r"(?i)\b(?:the|to|of|for|and|or|with|in|my|some|very)\b")
_MESSAGE_WORD = re.compile(
    r"(?i)\b(?:is|are|be|not|must|your?|enter|this|that|too|has|have|was|new|invalid"
    r"|required|wrong|missing|please|test|dev|local|user|data)\b"
)


def after(word: bytes, pattern: re.Pattern[bytes], haystack: bytes) -> Iterator[re.Match[bytes]]:
    """The matches that directly follow `word`."""
    at = haystack.find(word)
    while at >= 0:
        at += len(word)
        if found := pattern.match(haystack, at):
            yield found
            at = found.end()
        at = haystack.find(word, at)


def is_stand_in(value: str) -> bool:
    """A reference, a template field, a path or a word that only stands where a secret would."""
    return bool(_STAND_IN.search(value))


def is_mixed(value: str) -> bool:
    return bool(re.search(r"[0-9!@#$%^&*]", value) and re.search(r"[A-Za-z]", value))


def is_random(value: str) -> bool:
    """Names are made of words. What a machine draws changes between cases and digits every few characters."""
    pieces = _PIECE.findall(value)
    in_words = sum(map(len, _SYLLABLES.findall(value)))
    return (
        len(value) >= 16
        and len(pieces) >= 6
        and sum(map(len, pieces)) < 3 * len(pieces)
        and 2 * in_words < len(value)
    )


def is_password_like(value: str) -> bool:
    """Whether it mixes letters, digits and signs as a password does, and as names, versions and formats do not."""
    if len(value) > 40 or not value.isascii() or is_stand_in(value) or _NOTATION.search(value):
        return False
    rest = _TECHNICAL.sub("_", value)
    if not re.search(r"\d|\^.*[@$^%]|[@$].*[\^%]|%.*[@$^]", rest) or len(re.findall("[A-Za-z]", rest)) < 4:
        return False
    if re.search(r"[a-z][013457]{1,2}[a-z]|[A-Z][013457]{1,2}[a-z]", rest) and not re.search(
        r"[\da-f]{8}|_.*_", rest
    ):
        return bool(re.search(r"[A-Z!#$%&*@^]", rest)) or rest.isalnum()
    if re.search(r"[!#$%&*@^?]", rest):
        return bool(re.search("[A-Z]|^[a-z]{5,}\\d{2,4}[!#$*]$", rest))
    return bool(
        re.fullmatch(
            r"(?:[a-z]{3,})?(?:[A-Z][a-z]{2,}[._-]?){1,3}\d{2,4}|[a-z]{3,}(?:[A-Z][a-z]+){3,}\d|[a-z]{6,}\d{2,4}",
            rest,
        )
    )


def is_passphrase(value: str) -> bool:
    """Words that were picked to be remembered, unlike those of a label or a message."""
    if not 16 <= len(value) <= 100 or SECRET_WORD.search(value) or _MESSAGE_WORD.search(value):
        return False
    if _SMALL_WORD.search(value) and not (value.islower() and len(re.findall("[a-z]+", value)) >= 5):
        return False
    return bool(_PHRASE.fullmatch(value) or _JOINED.fullmatch(value))
