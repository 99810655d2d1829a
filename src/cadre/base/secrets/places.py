"""Credentials that are recognised by their position in a URL, a header, a command, a statement or a call."""

import re
from collections.abc import Iterator

from cadre.base.secrets.values import (
    SECRET_WORD,
    WORDS,
    Extent,
    is_mixed,
    is_passphrase,
    is_placeholder,
    is_random,
    matches_after,
)
from cadre.base.text.patterns import lazy_pattern

_URL_SECRET = lazy_pattern(
    rb"""(?P<user>[^\s/:@"'<>]{0,128}):(?P<password>[^\s/"'<>]{3,256})@[\w\[$-]
    | (?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)
      /(?P<hook>[\w/-]{24,})
    | (?P<token>[0-9a-f]{32,64})@
    | [^\s?:]{0,300}+\?(?:[^\s&:]{0,300}+&){0,16}?(?:sig|x-amz-signature)=(?P<signature>[\w%+/=-]{24,})""",
    re.VERBOSE,
)
_HEADER = rb"""["'\]]{0,2} ?[:=,] {0,3}[bf]?["'`]?(?:basic|token|bot|api-?key) ([\w.~+/-]{8,}=*)"""
_PIPED = rb"""["']?(?:[\w-]{1,32}:)?([^\s"'|]{6,256})["']? ?\| ?(?:chpasswd|sudo -s|[^\n]{0,200}-stdin)"""
_QUOTED = rb"""(?:"(?P<double>[^"\n]{5,256})"|'(?P<single>[^'\n]{5,256})')"""
_WORD = rb"(?:" + _QUOTED + rb"""|(?P<bare>[^\s"'`<>;|$-][^\s"'`<>;|]{4,255}))"""
_IN_COMMAND = rb"(?:[^\n|;]|\\\n){0,300}?"
_ARGUMENT = rb"""\s{0,40}(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60})\s{0,40},"""
_USER_THEN_PASSWORD = rb"""\w{0,20}["']?\s?[=:]?\s?[(\[{](?:%s){1,3}?\s{0,40}%s(?=\s{0,40}[)\]},])""" % (
    _ARGUMENT,
    _QUOTED,
)
# Keywords, and the pattern that must follow one of them. The secret is the last group that matched.
_RULES = {
    (b"bearer",): rb" ([\w.~+/-]{11,}=*)",
    (b"authorization",): _HEADER,
    (b"curl ",): _IN_COMMAND + rb"""(?<!\S)(?:-u|--user)[ =]?["']?[\w.@-]{1,64}:([^\s"'<>]{6,256})""",
    (b"mysql", b"mariadb"): _IN_COMMAND + rb"\s-p" + _WORD,
    (b"sshpass", b" login ", b"mongo", b"sqlcmd"): _IN_COMMAND + rb"(?<!\S)-p ?" + _WORD,
    (b"redis-cli",): _IN_COMMAND + rb"\s-a " + _WORD,
    (b"identified ",): rb"(?:with \w{1,40} )?by\s{1,40}" + _WORD,
    (b"echo ",): _PIPED,
    (b"auth", b"credential", b"login", b"connect"): _USER_THEN_PASSWORD,
    (b"sqlplus", b"oracle:thin"): rb"""\w{0,12}[: ](?:-\w )?\w{1,32}/([^\s"'@]{6,128})@""",
}
_COMPILED = [(word, lazy_pattern(pattern)) for words, pattern in _RULES.items() for word in words]
_DSN = re.compile(rb"""[\w.-]:([^\s"'`]{5,128})@(?:tcp|unix)\(\Z""")
_ADDRESS_OR_ERROR = lazy_pattern(
    r"@[\w.-]+\.[a-z]{2,}$|^(?i:invalid)|^[A-Z]{2}\d{3}$|@\d+\.|^[\d.:]+$|^\w+\.\w+:\d+$"
)
_OPTION_OR_PATH = lazy_pattern(
    r"=.*[^=]|/.*[./]|^[A-Z]+ ?\d$|^[a-z]+[-/][a-z]*\d{1,3}$|^[a-z]+[/_.-][a-z/_.-]+\d$"
)
_KUBERNETES_SECRET = lazy_pattern(r"^kind: *[\"']?Secret\b", re.MULTILINE)
_SECRET_DATA = lazy_pattern(r"^(?:data|stringData): *\n((?:[ \t#].*\n?|\n)+)", re.MULTILINE)
_ENTRY = lazy_pattern(r"""^ +[\w.-]+: +["']?([^\s"'#|>][^\n"'#]{3,}?)["']? *(?:#.*)?$""", re.MULTILINE)


def secrets_by_position(text: str, lower: bytes) -> Iterator[Extent]:
    for url in matches_after(b"://", _URL_SECRET, lower):
        start, end = url.span(url.lastgroup or 0)
        if url["user"] != lower[start:end] and not is_placeholder(text[start:end]):
            yield start, end
    for match in _rule_matches(lower):
        start, end = match.span(match.lastindex or 0)
        if _could_be_secret(text[start:end]):
            yield start, end
    if "Secret" in text:
        yield from _kubernetes_data(text)


def _rule_matches(lower: bytes) -> Iterator[re.Match[bytes]]:
    for word, pattern in _COMPILED:
        yield from matches_after(word, pattern, lower)
    for host in re.finditer(rb"@(?:tcp|unix)\(", lower):
        if match := _DSN.search(lower, max(host.end() - 140, 0), host.end()):
            yield match


def _could_be_secret(value: str) -> bool:
    if is_placeholder(value) or _ADDRESS_OR_ERROR.search(value):
        return False
    if is_random(value) or is_passphrase(value):
        return True
    is_ordinary = WORDS.fullmatch(value) or " " in value or _OPTION_OR_PATH.search(value)
    names_a_secret = SECRET_WORD.match(value) and value.islower()
    return not is_ordinary and not names_a_secret and (is_mixed(value) or value.endswith("="))


def _kubernetes_data(text: str) -> Iterator[Extent]:
    """Every value in the data of a Kubernetes Secret, whatever its key."""
    start = 0
    for document in text.split("\n---"):
        if _KUBERNETES_SECRET.search(document):
            for data in _SECRET_DATA.finditer(document):
                for entry in _ENTRY.finditer(document, *data.span(1)):
                    if not is_placeholder(entry[1]):
                        yield start + entry.start(1), start + entry.end(1)
        start += len(document) + len("\n---")
