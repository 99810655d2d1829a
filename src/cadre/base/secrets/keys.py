"""Secrets that are recognised by their format alone: vendors' API keys and private keys."""

import re
from collections.abc import Iterator

from cadre.base.secrets.values import WORDS, Extent, matches_after
from cadre.base.text.patterns import lazy_pattern

_VENDOR_KEY = lazy_pattern(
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
_LONG_WORD = b"a" * 20  # Every vendor's key contains a word this long.
_REST_OF_WORD = re.compile(b"a*")
_PLAIN_NAME = lazy_pattern(
    r"(?:[a-z]{0,19}+[_-]){1,20}[a-z]{0,19}+ | [a-z]{0,19}+(?:[A-Z][a-z]{2,19}+){1,20} | [A-Z_]+_[A-Z]{1,12}",
    re.VERBOSE,
)
_DOTTED = lazy_pattern(r"[\w.-]*", re.ASCII)


def vendor_keys(text: str, ascii_text: bytes) -> Iterator[Extent]:
    """Keys with a vendor's prefix. `ascii_text` is `text` with one byte for each character."""
    shape = ascii_text.translate(_WORD_SHAPE)
    end = 0
    for rest in matches_after(_LONG_WORD, _REST_OF_WORD, shape):
        start = rest.start() - len(_LONG_WORD)
        if start < end or _PLAIN_NAME.fullmatch(text, start, rest.end()):
            continue
        if text[start - 1] == ".":  # SG.…, ya29.…, or a token's short header
            start = max(end, shape.rfind(b" ", 0, max(start - 1, 0)) + 1)
        end = dotted.end() if (dotted := _DOTTED.match(text, rest.end())) else rest.end()
        yield from (key.span() for key in _VENDOR_KEY.finditer(text, start, end))


_ARMOUR = lazy_pattern(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})(?:-----)?")
_BASE64 = lazy_pattern(r"\\[nr]|(?P<run>[A-Za-z0-9/][A-Za-z0-9+/=]{3,})")
_BASE64_KEY_FILE = lazy_pattern(
    r"LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|FQyBQUklWQVRF|QUklWQVRF|PUEVOU1NI)[A-Za-z0-9+/=]+"
)
_KEY_LINE = 32  # the shortest run that is taken for a full line of a key
_KEY_GAP = 200  # the most that may stand between two lines: prefixes, or the headers of an encrypted key


def private_keys(text: str) -> Iterator[Extent]:
    """The base64 lines of private keys, without any quotes, line numbers or diff marks around those lines."""
    if "LS0tLS1CRUdJTiB" in text:  # a whole key file in base64, as Kubernetes stores it
        yield from (key.span() for key in _BASE64_KEY_FILE.finditer(text))
    if "PRIVATE KEY" not in text:
        return
    markers = list(_ARMOUR.finditer(text))
    for before, following in zip([None, *markers], [*markers, None], strict=True):
        start, end = before.end() if before else 0, following.start() if following else len(text)
        opened = before is not None and before[1] == "BEGIN" and "PRIVATE KEY" in before[2]
        closed = following is not None and following[1] == "END" and "PRIVATE KEY" in following[2]
        if not opened and not closed:
            continue
        runs = [
            run for run in _BASE64.finditer(text, start, end) if run["run"] and _looks_like_base64(run[0])
        ]
        if opened:
            yield from _key_body(runs, start)
        if closed:
            yield from _key_body(runs[::-1], end)


def _looks_like_base64(run: str) -> bool:
    if len(run) >= _KEY_LINE:
        return not run.islower()
    return run.endswith("=") or (len(run) >= 8 and not WORDS.fullmatch(run) and not run.islower())


def _key_body(runs: list[re.Match[str]], edge: int) -> Iterator[Extent]:
    """The base64 runs that follow closely on the marker at `edge`, unless they are only code that names a marker."""
    body = []
    for run in runs:
        if min(abs(run.start() - edge), abs(run.end() - edge)) > _KEY_GAP:
            break
        body.append(run.span())
        edge = run.end() if run.start() >= edge else run.start()
    if any(end - start >= _KEY_LINE or runs[0][0].startswith("MII") for start, end in body):
        yield from body
