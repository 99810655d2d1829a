"""Finding and masking secrets.

Everything stored or shown passes through `mask`, so each search starts with a literal, which the regex engine
skips to quickly, and none can read a character more than a bounded number of times.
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
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += text[done:start], MASK
        done = max(done, end)
    return "".join(parts) + text[done:]


# Keys that their vendor's prefix gives away.

_VENDOR_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=\dm))(?:  # also after an escape or a colour code
      (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])         # AWS
    | (?:gh[pousr]|npm|hf|gsk|r8|whsec|[sr]k_(?:live|test)|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|sbp|ntn|dckr_pat)
      _[A-Za-z0-9]{20}
    | (?:github_pat_|gl(?:pat|ptt|rt|dt)-|glsa_|sntry[su]_|sq0(?:atp|csp)-|GOCSPX-|pypi-AgE|ya29\.|hv[sb]\.)
      [\w-]{20}
    | (?:xox[abeoprs]|xapp)-\d[\w-]{14}                          # Slack
    | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16}                 # Anthropic, OpenAI, OpenRouter
    | (?:sk|xai|pplx)-[A-Za-z0-9]{20}
    | (?:AIza|ATATT3|AGE-SECRET-KEY-1)[\w-]{30}                  # Google, Atlassian, age
    | (?:SK|key-|dapi)[0-9a-f]{32}(?![A-Za-z0-9])                # Twilio, Mailgun, Databricks
    | SG\.[\w-]{16,32}\.[\w-]{16}                                # SendGrid
    | (?<=\d{8}:)AA[\w-]{32}                                     # Telegram
    | (?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]{2,}+){1,4}\.[\w-]*       # JSON web token
    )[\w-]*""",
    re.VERBOSE | re.ASCII,
)
_KEY_CHARACTERS = bytes(97 if re.match(rb"[\w.-]", bytes([byte])) else 32 for byte in range(256))
_LONG_WORD = re.compile(b"a" * 20 + b"a*")


def _vendor_keys(text: str, plain: bytes) -> Iterator[_Span]:
    for word in _LONG_WORD.finditer(plain.translate(_KEY_CHARACTERS)):
        start, end = word.span()
        if _KEY_HINT.search(text, start, end):
            yield from (key.span() for key in _VENDOR_KEY.finditer(text, start, end))


_KEY_HINT = re.compile(r"[0-9-]|[A-Z]{3}|[A-Z][a-z]?[A-Z]|_[A-Za-z]{20}")

# Private keys. Their lines may carry quotes, line numbers or diff marks, which stay.

_ARMOUR = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})(?:-----)?")
_BASE64 = re.compile(r"\\[nr]|(?P<run>[A-Za-z0-9/][A-Za-z0-9+/=]{3,})")
_KEY_LINE = 32  # the shortest run that is taken for a full line of a key
_KEY_GAP = 200  # the most that may stand between two lines: prefixes, or the headers of an encrypted key


def _private_keys(text: str) -> Iterator[_Span]:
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

_URL_PASSWORD = re.compile(rb"://(?P<user>[^\s/:@\"'<>]{0,128}):(?P<secret>[^\s/\"'<>]{3,256})@[\w\[$-]")
_WEBHOOK = re.compile(
    rb"://(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})"
)
_BEARER = re.compile(rb"bearer +([\w.~+/-]{8,}=*)")
_AUTHORIZATION = re.compile(
    rb"authorization[\"'\]]{0,2} ?[:=,] {0,3}[bf]?[\"'`]?(?:[a-z-]{3,12} )?([\w.~+/-]{8,}=*)"
)


def _credentials(text: str, lower: bytes) -> Iterator[_Span]:
    if b"://" in lower:
        for url in _URL_PASSWORD.finditer(lower):
            password = text[slice(*url.span("secret"))]
            if url["user"] != url["secret"] and not _is_stand_in(password):
                yield url.span("secret")
        yield from (hook.span(1) for hook in _WEBHOOK.finditer(lower))
    for header in chain(_BEARER.finditer(lower), _AUTHORIZATION.finditer(lower)):
        value = text[slice(*header.span(1))]
        if not _is_stand_in(value) and (_is_random(value) or (len(value) >= 12 and _is_mixed(value))):
            yield header.span(1)


# A literal given to a name that says it is secret.

_ASSIGNED = rb"""
    (?:_?(?:base|prod|production|live|dev|value|\d{1,2}))?
    (?P<link>
        \\?["'`]?\]?[ \t]{0,40}+(?::[ ]?&?(?:'static[ ])?[\w.\[\]]{1,24}[ ]=|[ ]string[ ]=|:=|=>|={1,3}|:)[ \t]{0,40}+
      | ["'],[ ]?(?=["']) | \((?=["']) | > | [ ](?:is|was|to):?[ ] | [ ]
    )
    (?: [bru@]?\\?(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\s\\]){6,}+)\\?(?P=quote)
      | (?P<bare>[^\s"'`,;&<>(){}\[\]\\]{6,}+) )
"""
_NAMES = ("pass(?:word|wd|phrase)?", "pwd", "secret", "token", "key", "credentials?", "auth")
_ASSIGNMENTS = [re.compile(name.encode() + _ASSIGNED, re.VERBOSE) for name in _NAMES]
_NAME_START = re.compile(r"[\w.-]{0,40}$")
_PASSWORD_NAME = re.compile(r"pass(?:word|wd|phrase)|(?:db|[_.-]|^)pass(?![a-z])|(?<!old)(?<!^)pwd|secret")
_KEY_NAME = re.compile(
    r"token|credential|auth|(?:api|access|account|app|client|crypt|encryption|hmac|jwt|licen[cs]e|master"
    r"|private|service|shared|signing|subscription)[_. -]?key"
)
_PUBLIC_NAME = re.compile(r"pub|site|cache|page|next|hash|csrf")
_SECRET_WORD = re.compile(r"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)
_STAND_IN = re.compile(
    r"""^[$%<{*] (?:[A-Za-z_({<*]|$) | \$\{ | \{\{ | \{\w*\} | %[s(] | \.\.\. | \*\*\* | \[REDACTED\] | :// | ^[~.]{0,2}/[a-z.]+/
    | ^(?:[a-z][a-z0-9_]+|\$\w{1,8})\$[\w=,]*\$                # a password's hash
    | (?i: ^(?:your|my|the)[_-] | [_-]here$ | x{6} | placeholder | change[_-]?(?:me|this)
         | ^(?:[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|api|key|test|user|example|dummy|foo|bar|new|old|my)){1,4}
           [_-]?(?:\d|123\d{0,7})?$ )""",
    re.VERBOSE,
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z])|[_./:-])++")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_IDENTIFIER = re.compile(r"[*!@]?[A-Za-z_][\w.:?!]*")


def _assignments(text: str, lower: bytes) -> Iterator[_Span]:
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lower):
            start, end = found.span("quoted" if found["quoted"] else "bare")
            if found["bare"]:
                end = start + len(found["bare"].rstrip(b".:?"))
            value = text[start:end]
            link = found["link"]
            if link != b"=" and not found["quoted"] and value.islower() and _WORDS.fullmatch(value):
                continue  # prose and plain code: by far the commonest case
            name_end = found.start("link")
            prefix = _NAME_START.search(text, max(0, found.start() - 40), found.start())
            name = text[prefix.start() if prefix else found.start() : name_end]
            after = None if found["quoted"] else text[end : end + 1]
            if _is_secret(name, link.decode(), value, after):
                yield start, end


def _is_secret(name: str, link: str, value: str, after: str | None) -> bool:
    """`link` joins name and value. `after` is the character after a bare value, and None after a quoted one."""
    lowered = name.lower()
    if _PUBLIC_NAME.search(lowered) or _is_stand_in(value) or after in ("(", "[", "{") or not value.isascii():
        return False
    is_password = bool(_PASSWORD_NAME.search(lowered))
    if not is_password and not _KEY_NAME.search(lowered):
        return name.isupper() and "_KEY" in name and len(value) >= 20 and _is_random(value)
    if _is_random(value):
        return True
    if link in (" ", "(", ">") or "," in link:
        return is_password and _is_mixed(value) and (after in (None, "<") or name.startswith("--"))
    if link == "=" and name.isupper() and after is not None and not after.strip():
        return len(value) >= 8 and not ("_" in value and _SECRET_WORD.search(value))
    if after is not None and _IDENTIFIER.fullmatch(value):
        in_code = after in (",", ")", "}", "]") or "_" in value or "." in value or _SECRET_WORD.search(value)
        if in_code:
            return False
    if _is_mixed(value):
        return is_password or len(value) >= 12
    return is_password and after is None and len(value) >= 16 and not _SECRET_WORD.search(value)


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
    | \.aws/credentials | \.docker/config\.json | \.kube/config | \.?credentials\.json | \.?secrets\.(?:json|toml|ya?ml)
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
