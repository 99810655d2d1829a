"""A value that looks like a password or a key, close after a word about access.

This covers what no rule for one layout does: positional arguments, tables, device settings and notes.
"""

import re
from collections.abc import Iterator

from cadre.base.secrets.files import Context
from cadre.base.secrets.values import Extent, is_password_like, is_random, is_stand_in

_CUES = (
    *(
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
    ),
    *(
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
    ),
    *(b"kennwort", b"contrase", b"senha"),
)
_REACH = 160
_QUOTED_OR_REMARK = re.compile(
    r"""["'`](?=[^\s"'`]{0,200}?[\d^%])(?:\w{1,32}:)?([^\s"'`\\]{8,256}+)(?:\\[rn]?)?["'`]"""
    r"""|(?://|\#) [^\n]{0,160} / ([^\s"'`]{8,40}+)"""
)
_BARE = re.compile(
    r"""(?:[\s"'`>|=*](?:[a-z]{2,32}:)?|(?<=\s)-[pP])(?=[^\s"'`=]{0,200}?\d)([^\s"'`\\<>|=*-](?:[^\s"'`\\<>|=*]|\*(?=\w)){7,256}+={0,2})(?<![.,:;)])(?=[\s"'`<|*\\]|\Z)"""
)
_ENDS_ADDRESS = re.compile(r"(?://[^\s\"']*(?:hook|services|bot)[^\s\"']*/)([\w-]{20,})\Z")
_NOT_SECRET = re.compile(
    r"(?i)(?:sha|hash|digest|checksum|md5|etag|integrity|commit|revision|version|nonce|fingerprint|public|uuid|guid"
    r"""|cache.?key|expect|assert|(?<![a-z])id|(?-i:Id)|name|site.?key|\bkid|\b[nxy]\b|\bpk)"""
    r"""\w{0,12}["']?[ \t]{0,4}[^\s\w,"'][^\w,]{0,5}\Z"""
)
_KEY = re.compile(r"[\w+/=-]{16,}|[\w.-]{50,}")
_UUID_OR_NAME = re.compile(r"(?i)[\da-f]{8}-[\da-f-]{27}|.*[/_.-].*(?-i:[a-z]{7}).*")


def _stretches(lower: bytes) -> Iterator[Extent]:
    starts = []
    for cue in _CUES:
        at = lower.find(cue)
        while at >= 0:
            starts.append(at)
            at = lower.find(cue, at + _REACH // 4)
    first = last = 0
    for start in sorted(starts):
        if start > last:
            yield first, last
            first = start
        last = start + _REACH
    yield first, last


def nearby(text: str, lower: bytes, context: Context) -> Iterator[Extent]:
    if context is Context.WORDING:
        return
    pattern = _QUOTED_OR_REMARK if context is Context.CODE else _BARE
    for first, last in _stretches(lower):
        for found in pattern.finditer(text, first, last + 260):
            start, end = found.span(found.lastindex or 0)
            if start > last:
                break
            if hook := _ENDS_ADDRESS.search(text[start:end]):
                start += hook.start(1)
            value = text[start:end]
            is_key = (
                _KEY.fullmatch(value)
                and is_random(value)
                and not is_stand_in(value)
                and not _UUID_OR_NAME.fullmatch(value)
            )
            # Checksums look like keys too, so for a key the cue has to be on its own line.
            line = lower[max(start - _REACH, 0) : start].rpartition(b"\n")[2]
            is_key = is_key and any(cue in line for cue in _CUES if cue != b"://")
            if not (is_key or is_password_like(value)) or _NOT_SECRET.search(text, max(start - 30, 0), start):
                continue
            # Output and notes may quote code, where a bare word is an identifier.
            if context is not Context.MIXED or is_key or not _is_in_code(text, start, end):
                yield start, end


def _is_in_code(text: str, start: int, end: int) -> bool:
    return text[start:end].isidentifier() and text[start - 1] not in "\"'" and text[start].islower()
