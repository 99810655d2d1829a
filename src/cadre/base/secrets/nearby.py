"""Values that look like a password or a key, and come shortly after a keyword such as "login" or "token".

This covers layouts that have no rule of their own: positional arguments, tables, device settings and notes.
"""

from collections.abc import Iterator

from cadre.base.secrets.file_kinds import TextKind
from cadre.base.secrets.values import Extent, is_password_like, is_placeholder, is_random
from cadre.base.text.patterns import lazy_pattern

_KEYWORDS = (
    b"pass",
    b"pwd",
    b"secret",
    b"credential",
    b"login",
    b"connect",
    b"auth",
    b"token",
    b"key",
    b"crypt",
    b"user",
    b"admin",
    b"sql",
    b"api_",
    b"api-",
    b"/api",
    b"sign",
    b"hook",
    b"communit",
    b"smtp",
    b"ftp",
    b"ldap",
    b"ssh",
    b"push",
    b"hmac",
    b"appid",
    b"secure",
    b"log in",
    b"://",
    b"fernet",
    b"provider",
    b"net use",
    b"dialect",
    b"sequelize",
    b"pat:",
    b"pat =",
    b"pat=",
    b"dsn",
    b"kennwort",
    b"contrase",
    b"senha",
)
_REACH = 160  # how many characters after a keyword a secret may start
_QUOTED_OR_IN_COMMENT = lazy_pattern(
    r"""["'`](?=[^\s"'`]{0,200}?[\d^%])(?:\w{1,32}:)?([^\s"'`\\]{8,256}+)(?:\\[rn]?)?["'`]"""
    r"""|(?://|\#) [^\n]{0,160} / ([^\s"'`]{8,40}+)"""
)
_BARE = lazy_pattern(
    r"""(?:[\s"'`>|=*](?:[a-z]{2,32}:)?|(?<=\s)-[pP])(?=[^\s"'`=]{0,200}?\d)([^\s"'`\\<>|=*-](?:[^\s"'`\\<>|=*]|\*(?=\w)){7,256}+={0,2})(?<![.,:;)])(?=[\s"'`<|*\\]|\Z)"""
)
_WEBHOOK_TOKEN = lazy_pattern(r"(?://[^\s\"']*(?:hook|services|bot)[^\s\"']*/)([\w-]{20,})\Z")
_HARMLESS_LABEL = lazy_pattern(
    r"(?i)(?:sha|hash|digest|checksum|md5|etag|integrity|commit|revision|version|nonce|fingerprint|public|uuid|guid"
    r"""|cache.?key|expect|assert|(?<![a-z])id|(?-i:Id)|name|site.?key|\bkid|\b[nxy]\b|\bpk)"""
    r"""\w{0,12}["']?[ \t]{0,4}[^\s\w,"'][^\w,]{0,5}\Z"""
)
_KEY = lazy_pattern(r"[\w+/=-]{16,}|[\w.-]{50,}")
_UUID_OR_NAME = lazy_pattern(r"(?i)[\da-f]{8}-[\da-f-]{27}|.*[/_.-].*(?-i:[a-z]{7}).*")


def _ranges_after_keywords(lower: bytes) -> Iterator[Extent]:
    starts = []
    for keyword in _KEYWORDS:
        at = lower.find(keyword)
        while at >= 0:
            starts.append(at)
            at = lower.find(keyword, at + _REACH // 4)
    first = last = 0
    for start in sorted(starts):
        if start > last:
            yield first, last
            first = start
        last = start + _REACH
    yield first, last


def _is_key(value: str) -> bool:
    if not (_KEY.fullmatch(value) and is_random(value)):
        return False
    return not is_placeholder(value) and not _UUID_OR_NAME.fullmatch(value)


def _has_keyword_on_line(lower: bytes, offset: int) -> bool:
    line = lower[max(offset - _REACH, 0) : offset].rpartition(b"\n")[2]
    return any(keyword in line for keyword in _KEYWORDS if keyword != b"://")


def secrets_near_keywords(text: str, lower: bytes, context: TextKind) -> Iterator[Extent]:
    if context is TextKind.TRANSLATIONS:
        return
    pattern = _QUOTED_OR_IN_COMMENT if context is TextKind.CODE else _BARE
    for first, last in _ranges_after_keywords(lower):
        for match in pattern.finditer(text, first, last + 260):
            start, end = match.span(match.lastindex or 0)
            if start > last:
                break
            if token := _WEBHOOK_TOKEN.search(text[start:end]):
                start += token.start(1)
            value = text[start:end]
            # Checksums look like keys too, so a key needs its keyword on the same line.
            is_key = _is_key(value) and _has_keyword_on_line(lower, start)
            is_suspect = is_key or is_password_like(value)
            if not is_suspect or _HARMLESS_LABEL.search(text, max(start - 30, 0), start):
                continue
            # Output and notes may quote code, where a bare word is an identifier.
            is_identifier = value.isidentifier() and value[0].islower() and text[start - 1] not in "\"'"
            if is_key or not (context is TextKind.MIXED and is_identifier):
                yield start, end
