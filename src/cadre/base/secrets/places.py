"""Credentials that their place gives away: in a URL, a header, a command, a statement or a call."""

import re
from collections.abc import Iterator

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

_URL_SECRET = re.compile(
    rb"""(?P<user>[^\s/:@"'<>]{0,128}):(?P<password>[^\s/"'<>]{3,256})@[\w\[$-]
    | (?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)
      /(?P<hook>[\w/-]{24,})
    | (?P<token>[0-9a-f]{32,64})@
    | [^\s?:]{0,300}+\?(?:[^\s&:]{0,300}+&){0,16}?(?:sig|x-amz-signature)=(?P<signature>[\w%+/=-]{24,})""",
    re.VERBOSE,
)
_BEARER = re.compile(rb" ([\w.~+/-]{11,}=*)")
_HEADER = re.compile(
    rb"""["'\]]{0,2} ?[:=,] {0,3}[bf]?["'`]?(?:basic|token|bot|api-?key) ([\w.~+/-]{8,}=*)"""
)
_QUOTED = rb"""(?:"(?P<double>[^"\n]{5,256})"|'(?P<single>[^'\n]{5,256})')"""
_WORD = rb"(?:" + _QUOTED + rb"""|(?P<bare>[^\s"'`<>;|$-][^\s"'`<>;|]{4,255}))"""
_IN_COMMAND = rb"(?:[^\n|;]|\\\n){0,300}?"
_ARGUMENT = rb"""\s{0,40}(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60})\s{0,40},"""
_USER_THEN_PASSWORD = rb"""\w{0,20}["']?\s?[=:]?\s?[(\[{](?:%s){1,3}?\s{0,40}%s(?=\s{0,40}[)\]},])""" % (
    _ARGUMENT,
    _QUOTED,
)
# What follows each of these words. The value is the last group that matched.
_RULES = {
    (b"bearer",): _BEARER.pattern,
    (b"authorization",): _HEADER.pattern,
    (b"curl ",): _IN_COMMAND + rb"""(?<!\S)(?:-u|--user)[ =]?["']?[\w.@-]{1,64}:([^\s"'<>]{6,256})""",
    (b"mysql", b"mariadb"): _IN_COMMAND + rb"\s-p" + _WORD,
    (b"sshpass", b" login ", b"mongo", b"sqlcmd"): _IN_COMMAND + rb"(?<!\S)-p ?" + _WORD,
    (b"redis-cli",): _IN_COMMAND + rb"\s-a " + _WORD,
    (b"identified ",): rb"(?:with \w{1,40} )?by\s{1,40}" + _WORD,
    (
        b"echo ",
    ): rb"""["']?(?:[\w-]{1,32}:)?([^\s"'|]{6,256})["']? ?\| ?(?:chpasswd|sudo -s|[^\n]{0,200}-stdin)""",
    (b"auth", b"credential", b"login", b"connect"): _USER_THEN_PASSWORD,
}
_COMPILED = [(word, re.compile(pattern)) for words, pattern in _RULES.items() for word in words]
_DSN = re.compile(rb"""[\w.-]:([^\s"'`]{5,128})@(?:tcp|unix)\(\Z""")
_LOGON = re.compile(rb"""\w{0,12}[: ](?:-\w )?\w{1,32}/([^\s"'@]{6,128})@""")
_KUBERNETES_SECRET = re.compile(r"^kind: *[\"']?Secret\b", re.MULTILINE)
_SECRET_DATA = re.compile(r"^(?:data|stringData): *\n((?:[ \t#].*\n?|\n)+)", re.MULTILINE)
_ENTRY = re.compile(r"""^ +[\w.-]+: +["']?([^\s"'#|>][^\n"'#]{3,}?)["']? *(?:#.*)?$""", re.MULTILINE)


def placed(text: str, lower: bytes) -> Iterator[Extent]:
    for url in after(b"://", _URL_SECRET, lower):
        start, end = url.span(url.lastgroup or 0)
        if url["user"] != lower[start:end] and not is_stand_in(text[start:end]):
            yield start, end
    for found in _matches(lower):
        start, end = found.span(found.lastindex or 0)
        if _could_be_chosen(text[start:end]):
            yield start, end
    if "Secret" in text:
        yield from _kubernetes_data(text)


def _matches(lower: bytes) -> Iterator[re.Match[bytes]]:
    for word, pattern in _COMPILED:
        yield from after(word, pattern, lower)
    for word in (b"sqlplus", b"oracle:thin"):
        yield from after(word, _LOGON, lower)
    for word in (b"@tcp(", b"@unix("):
        for host in after(word, re.compile(b""), lower):
            if found := _DSN.search(lower, max(host.start() - 140, 0), host.start()):
                yield found


def _could_be_chosen(value: str) -> bool:
    if is_stand_in(value) or re.search(
        r"@[\w.-]+\.[a-z]{2,}$|^(?i:invalid)|^[A-Z]{2}\d{3}$|@\d+\.|^[\d.:]+$|^\w+\.\w+:\d+$", value
    ):
        return False
    if is_random(value) or is_passphrase(value):
        return True
    is_plain = (
        WORDS.fullmatch(value)
        or " " in value
        or re.search(
            r"=.*[^=]|/.*[./]|^[A-Z]+ ?\d$|^[a-z]+[-/][a-z]*\d{1,3}$|^[a-z]+[/_.-][a-z/_.-]+\d$", value
        )
    )
    return (
        not is_plain
        and not (SECRET_WORD.match(value) and value.islower())
        and (is_mixed(value) or value.endswith("="))
    )


def _kubernetes_data(text: str) -> Iterator[Extent]:
    """Every value of a Secret, whatever its key."""
    start = 0
    for document in text.split("\n---"):
        if _KUBERNETES_SECRET.search(document):
            for data in _SECRET_DATA.finditer(document):
                for entry in _ENTRY.finditer(document, *data.span(1)):
                    if not is_stand_in(entry[1]):
                        yield start + entry.start(1), start + entry.end(1)
        start += len(document) + len("\n---")
