"""Finding and masking secrets.

Everything stored or shown passes through `mask`. So patterns are tried only where a plain substring search
points, and none reads a character more than a bounded number of times.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

MASK = "[REDACTED]"

_Span = tuple[int, int]


def mask(text: str) -> str:
    """Replace each secret with a visible mask. The number of lines stays the same."""
    # A mask can bring a neighbour within a rule's reach, so go on until a second call would find nothing.
    while (masked := _replace(text, _secrets(text))) != text:
        text = masked
    return text


def _secrets(text: str) -> Iterator[_Span]:
    plain = text.encode("ascii", "replace")  # one byte for each character, so offsets carry over
    lower = plain.lower()
    return chain(
        _vendor_keys(text, plain), _private_keys(text), _credentials(text, lower), _assignments(text, lower)
    )


def _replace(text: str, spans: Iterable[_Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += text[done:start], MASK
        done = max(done, end)
    return "".join(parts) + text[done:]


def _after(word: bytes, pattern: re.Pattern[bytes], haystack: bytes) -> Iterator[re.Match[bytes]]:
    """The matches that directly follow `word`."""
    at = haystack.find(word)
    while at >= 0:
        at += len(word)
        if found := pattern.match(haystack, at):
            yield found
            at = found.end()
        at = haystack.find(word, at)


# Keys that their vendor's prefix gives away.

_VENDOR_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=\dm))(?:  # also after an escape or a colour code
      (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])        # AWS
    | (?: gh[pousr] | npm | hf | gsk | r8 | whsec | [sr]k_(?:live|test) | shp(?:at|ca|pa|ss) | do[opr]_v1
        | lin_api | sbp | ntn | dckr_pat | github_pat | glsa | sntry[su] )_[A-Za-z0-9]{20}
    | (?: gl(?:pat|ptt|rt|dt)- | sq0(?:atp|csp)- | GOCSPX- | pypi-AgE | ya29\.
        | hv[sb]\.(?=\w{0,9}[A-Z]) )[\w-]{20}
    | (?:xox[abeoprs]|xapp)-\d[\w-]{14}                         # Slack
    | sk-(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16}      # Anthropic, OpenAI, OpenRouter
    | (?:sk|xai|pplx)-[A-Za-z0-9]{20}
    | (?:AIza|ATATT3|AGE-SECRET-KEY-1)[\w-]{30}                 # Google, Atlassian, age
    | (?:SK|dapi)[0-9a-f]{32}(?![A-Za-z0-9])                    # Twilio, Databricks
    | SG\.[\w-]{20,32}\.[\w-]{16}                               # SendGrid
    | (?<=\d{8}:)AA[\w-]{32}                                    # Telegram
    | (?<![_-])eyJ[\w-]{8,1000}+\.[\w-]{2,}+\.[\w.-]*(?<!\.)    # JSON web token
    )[\w-]*""",
    re.VERBOSE | re.ASCII,
)
_WORD_SHAPE = bytes(ord("a" if re.match(r"[\w-]", chr(byte), re.ASCII) else " ") for byte in range(256))
_LONG_WORD = b"a" * 20  # every key holds one
_REST_OF_WORD = re.compile(b"a*")
_PLAIN_NAME = re.compile(
    r"(?:[a-z]{0,19}+[_-]){1,20}[a-z]{0,19}+ | [a-z]{0,19}+(?:[A-Z][a-z]{2,19}+){1,20} | [A-Z_]+_[A-Z]{1,12}",
    re.VERBOSE,
)
_DOTTED = re.compile(r"[\w.-]*", re.ASCII)


def _vendor_keys(text: str, plain: bytes) -> Iterator[_Span]:
    shape = plain.translate(_WORD_SHAPE)
    end = 0
    for rest in _after(_LONG_WORD, _REST_OF_WORD, shape):
        start = rest.start() - len(_LONG_WORD)
        if start < end or _PLAIN_NAME.fullmatch(text, start, rest.end()):
            continue
        if text[start - 1] == ".":  # SG.…, ya29.…, or a token's short header
            start = max(end, shape.rfind(b" ", 0, max(start - 1, 0)) + 1)
        end = dotted.end() if (dotted := _DOTTED.match(text, rest.end())) else rest.end()
        for key in _VENDOR_KEY.finditer(text, start, end):
            yield key.span()


# Private keys. Their lines may carry quotes, line numbers or diff marks, which stay.

_ARMOUR = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})(?:-----)?")
_BASE64 = re.compile(r"\\[nr]|(?P<run>[A-Za-z0-9/][A-Za-z0-9+/=]{3,})")
_ENCODED_AGAIN = re.compile(
    r"LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|FQyBQUklWQVRF|QUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/=]+"
)
_KEY_LINE = 32  # the shortest run that is taken for a full line of a key
_KEY_GAP = 200  # the most that may stand between two lines: prefixes, or the headers of an encrypted key


def _private_keys(text: str) -> Iterator[_Span]:
    if "LS0tLS1CRUdJTiB" in text:  # a whole key file in base64, as Kubernetes stores it
        yield from (key.span() for key in _ENCODED_AGAIN.finditer(text))
    if "PRIVATE KEY" not in text:
        return
    markers = list(_ARMOUR.finditer(text))
    for before, after in zip([None, *markers], [*markers, None], strict=True):
        start, end = before.end() if before else 0, after.start() if after else len(text)
        opened = before is not None and before[1] == "BEGIN" and "PRIVATE KEY" in before[2]
        closed = after is not None and after[1] == "END" and "PRIVATE KEY" in after[2]
        if not opened and not closed:
            continue
        runs = [run for run in _BASE64.finditer(text, start, end) if run["run"] and _is_encoded(run[0])]
        if opened:
            yield from _key_body(runs, start)
        if closed:
            yield from _key_body(runs[::-1], end)


def _is_encoded(run: str) -> bool:
    if len(run) >= _KEY_LINE:
        return not run.islower()
    return run.endswith("=") or (len(run) >= 8 and not _WORDS.fullmatch(run) and not run.islower())


def _key_body(runs: list[re.Match[str]], edge: int) -> Iterator[_Span]:
    """The runs that follow one another closely from `edge`, unless they are only code that names a marker."""
    body = []
    for run in runs:
        if min(abs(run.start() - edge), abs(run.end() - edge)) > _KEY_GAP:
            break
        body.append(run.span())
        edge = run.end() if run.start() >= edge else run.start()
    if any(end - start >= _KEY_LINE or runs[0][0].startswith("MII") for start, end in body):
        yield from body


# Credentials that their place gives away.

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
_CURL_USER = re.compile(rb"""[^\n]{0,200}? (?:-u|--user)[ =]["']?[\w.@-]{1,64}:([^\s"'<>]{6,256})""")


def _credentials(text: str, lower: bytes) -> Iterator[_Span]:
    for url in _after(b"://", _URL_SECRET, lower):
        start, end = url.span(url.lastgroup or 0)
        if url["user"] != lower[start:end] and not _is_stand_in(text[start:end]):
            yield start, end
    for word, pattern in (b"bearer", _BEARER), (b"authorization", _HEADER), (b"curl ", _CURL_USER):
        for found in _after(word, pattern, lower):
            start, end = found.span(1)
            if not _is_stand_in(text[start:end]) and not _WORDS.fullmatch(text, start, end):
                yield start, end


# A literal given to a name that says it is secret.

_NAMES = (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"auth")
_ASSIGNED = re.compile(
    rb"""(?:word|wd|phrase|orization|(?<=credential)s)? (?:_?(?:base|prod|production|live|dev|value|\d{1,2}))?
    (?P<link>
        \\?["'`]?\]?[ \t]{0,40}+
        (?: :[ ]?&?(?:'static[ ])?[\w.\[\]]{1,24}[ ]= | string[ ]= | := | => | ={1,3} | :(?!:) ) [ \t]{0,40}+
      | ["'],[ ]?(?=["']) | \((?=["']) | > | [ ](?:is|was):?[ ] | [ ](?=["']|[\w+/=.-]{0,16}\d)
    )
    (?: \(?[bru@]?\\?(?P<quote>["'`])(?:(?P=quote){2})? (?P<quoted>[^\s\\,"'`]{7,}+) \\?(?P=quote)
      | (?P<bare>(?:[^\s"'`,;&<>(){}\[\]\\]|&(?!&|\w+=)){6,4096}(?<![.:?])) )""",
    re.VERBOSE,
)
_NAME_BACKWARDS = re.compile(r"[\w.-]*(?: (?:IPA|ipa)\b)?")  # "API key" is one name
_ENV_VALUE = re.compile(r"""[^\s"'`,\\]{16,256}(?![^\s"'`])""")
_PASSWORD_NAME = re.compile(
    r"pass(?:word|wd|phrase)|(?:^|db|sql|redis|ftp|smtp|mail|user|admin|root)[_.-]*pass$"
    r"|(?<!old)(?<!^)pwd|secret"
)
_KEY_NAME = re.compile(
    r"token|credential|(?:api|access|account|app|auth|client|crypt|encryption|hmac|jwt|licen[cs]e|master"
    r"|private|service|shared|signing|subscription)[_. -]?key"
)
_PUBLIC_NAME = re.compile(r"(?:pub|public|publishable|site|cache|page|next|continuation)[_.-]?(?:key|token)$")
_SECRET_WORD = re.compile(r"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
_STAND_IN = re.compile(
    r"""^\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)$ | ^[$%][({]?[A-Za-z_-]+[)}%$]?$ | ^<.*>$
    | \$\{ | \{\{ | \{[\w.]*\} | %\( | ^[\^~>=v]*\d+\.\d+\. | ^0x[0-9a-fA-F]{1,16}$ | ^sha\d+-
    | ^[a-z_]+_(?:password|secret|token|key)\d?$               # a field's name
    | \.\.\. | \*\*\* | \[REDACTED\] | :// | ^%s$ | ^[~.]{0,2}/[a-z.][a-z0-9._-]+/
    | ^(?:(?:bcrypt|pbkdf2|argon2|scrypt|sha|md5)\w*|\$\w{1,8})\$[\w=,./]*\$  # a password's hash
    | (?i: ^your | [_-]here$ | x{6} | placeholder | change[_-]?(?:me|this)
         | ^(?:[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|api|key|test|user|example|dummy|foo|bar|my)){1,4}
           [_-]?(?:\d|123)?$ )""",
    re.VERBOSE,
)
_WORDS = re.compile(r"(?>[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[_./:-]){1,32}")
_NO_WORD = re.compile(r"[a-z]{24}|[A-Z]{24}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_IDENTIFIER = re.compile(r"[*!@$]?[A-Za-z_][\w.:?]*")


def _assignments(text: str, lower: bytes) -> Iterator[_Span]:
    for word in _NAMES:
        for found in _after(word, _ASSIGNED, lower):
            start, end = found.span("quoted" if found["quoted"] else "bare")
            link, name_end = found["link"].decode(), found.start("link")
            if not text[name_end - 1].isupper() and found["bare"] and _WORDS.fullmatch(text, start, end):
                continue  # plain code or prose, by far the commonest case
            backwards = _NAME_BACKWARDS.match(text[max(0, name_end - 48) : name_end][::-1])
            name = backwards[0][::-1] if backwards else ""
            after = None if found["quoted"] else text[end : end + 1]
            if link == "=" and name.isupper() and after and (whole := _ENV_VALUE.match(text, start)):
                # In an env file brackets and ampersands are part of the value.
                end, after = (whole.end(), "") if _is_random(whole[0]) else (end, after)
            if _is_secret(name, link, text[start:end], after):
                yield start, end


def _is_secret(name: str, link: str, value: str, after: str | None) -> bool:
    """`link` joins name and value. `after` is the character after a bare value, None after a quoted one."""
    lowered = name.lower()
    is_password = bool(_PASSWORD_NAME.search(lowered))
    is_named = is_password or bool(_KEY_NAME.search(lowered))
    if not is_named and "auth" not in lowered and not (name.isupper() and "_KEY" in name):
        return False
    if after in ("(", "[", "{") or _PUBLIC_NAME.search(lowered) or _is_stand_in(value):
        return False
    if _is_random(value) or not is_named:
        return _is_random(value)
    if link in (" ", "(", ">") or "," in link:  # not surely an assignment
        return is_password and _is_mixed(value) and (after in (None, "<") or name.startswith("--"))
    if link.strip(" :").isalpha():  # prose
        return is_password and _is_mixed(value) and not re.search(r"-[a-z]+$", value)
    if name.isupper() and after is not None and not after.strip() and _is_setting(link, value):
        return is_password or len(value) >= 12
    if after is not None and _IDENTIFIER.fullmatch(value) and _is_variable(value, after):
        return False
    if _is_mixed(value):
        return is_password or len(value) >= 12
    is_phrase = after is None and len(value) >= 16 and value.isascii() and not re.search(r"[./:]", value)
    return is_phrase and not _SECRET_WORD.search(value) and (is_password or bool(_NO_WORD.search(value)))


def _is_setting(link: str, value: str) -> bool:
    """In `NAME=value`, or in YAML's `NAME: value`, even a plain word is a literal."""
    if link != "=":
        return link == ": " and len(value) >= 10 and value.isalpha() and value.islower()
    return not ("_" in value and _WORDS.fullmatch(value) and _SECRET_WORD.search(value))


def _is_variable(value: str, after: str) -> bool:
    looks_named = _SECRET_WORD.search(value) and not re.search(r"\d\d$", value)
    return bool(after in (",", ")", "}", "]") or re.search(r"[_.:]|^\W", value) or looks_named)


def _is_stand_in(value: str) -> bool:
    """A reference, a template field, a path or a word that only stands where a secret would."""
    return bool(_STAND_IN.search(value))


def _is_mixed(value: str) -> bool:
    return bool(re.search(r"[0-9!@#$%^&*]", value) and re.search(r"[A-Za-z]", value))


def _is_random(value: str) -> bool:
    """Names are made of words. What a machine draws changes between cases and digits every few characters."""
    pieces = _PIECE.findall(value)
    return len(value) >= 16 and len(pieces) >= 6 and sum(map(len, pieces)) < 3 * len(pieces)


# Files that hold nothing but secrets.

_SECRET_FILE = re.compile(
    r"""(?:^|/)(?:
      \.env(?:[._-][^/]*)? | [^/]+\.env | [._]netrc | \.(?:pgpass|pypirc|htpasswd|git-credentials|s3cfg)
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | [^/]+\.(?:key|p12|pfx|jks|keystore|ppk|kdbx|tfstate(?:\.backup)?)
    | \.aws/credentials | \.docker/config\.json | \.kube/config
    | \.?credentials\.json | \.?secrets\.(?:json|toml|ya?ml)
    )$""",
    re.VERBOSE,
)
_SAMPLE_FILE = re.compile(r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:$|[._-])")
_CODE_FILE = re.compile(r"\.(?:[cm]?[jt]s|py|rb|go|php|md)$")


def is_secret_path(path: str) -> bool:
    """Whether a file exists to hold secrets, so that none of it may be stored or shown."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    return bool(_SECRET_FILE.search(path)) and not _SAMPLE_FILE.search(name) and not _CODE_FILE.search(name)
