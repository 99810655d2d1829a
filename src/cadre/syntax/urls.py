"""URL paths as keys, and the requests that browser code makes."""

import re
from collections.abc import Iterator

from cadre.base.text.patterns import lazy_pattern

_HOLE = r"\$\{(?:[^{}]|\{[^{}]*\})*\}"
_PARAMETER = lazy_pattern(
    rf"{_HOLE}|\(\?P?<[^/>]*>(?:[^()]|\([^()]*\))*\)|\{{+[^}}]*\}}+|<[^>]*>|\[[^\]]*\]+|:\w+\??|\*\w*"
)
_LITERAL = rf"""`(?:[^`$\s]|{_HOLE}){{1,200}}`|'[^'\s]{{1,200}}'|"[^"\s]{{1,200}}\""""
_OPERAND = r"[\w$.]{1,80}(?:\([^()\n]{0,80}\))?"
_CONCATENATION = lazy_pattern(rf"(?:{_OPERAND} \+ )?(?:{_LITERAL})(?: \+ (?:{_LITERAL}|{_OPERAND}))*")
_PART = lazy_pattern(rf"({_LITERAL})|{_OPERAND}")
_NAMED = lazy_pattern(
    rf"(?<![\w$])([\w$]+)(?::|(?:: string)? =)\s*(?:\([^()]{{0,200}}\)(?:: string)? =>\s*)?({_LITERAL})"
)
_CALL = lazy_pattern(
    r"(?i)\b(?:\w*(?:fetch|request|axios|swr|ajax|websocket|eventsource)\w*|api|(get|post|put|patch|delete|del)"
    r"|use(update|delete)query)(?:<[^()]{0,200}>)?\(\s*(?:\w+\((?=[`'\"]))?"
    r"|\b(?:url|endpoint|baseRoute|itemRoute)(?::| =)\s*"
)
_METHOD = lazy_pattern(r"""\b(?:method|type): ["'](\w+)""")
_VERBS = {"del": "DELETE", "update": "POST"}


def url_key(url: str) -> str:
    """A URL's path with `*` for each parameter. The host, the query and a leading variable are left out."""
    path = _PARAMETER.sub("*", re.sub(r"^\w+://[^/]*", "", url)).partition("?")[0]
    parts = filter(None, (part.strip("^$") for part in path.split("/") if not part.startswith("(")))
    return "/".join(
        (part.strip("*") or "*") if part.startswith("*") or part[-2:-1].isalpha() else part for part in parts
    )


def _evaluated(expression: str, names: dict[str, str]) -> str:
    """The text of a concatenation of strings, with the known `names` filled in and `*` for any other value."""
    parts = (part[1][1:-1] if part[1] else f"${{{part[0]}}}" for part in _PART.finditer(expression))
    return re.sub(
        _HOLE, lambda hole: names.get(hole[0][2:-1].partition("(")[0].rpartition(".")[2], "*"), "".join(parts)
    )


def _start_of_options(text: str, at: int) -> int:
    """Where the object that holds a `url:` option begins."""
    opened = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*+\Z").search(text, max(at - 600, 0), at)
    return opened.start() if opened else at


def requests_in(text: str) -> Iterator[tuple[int, str, str]]:
    """The offset, method and key of each request. A path may be given a name first, as in `routes.recipe(id)`."""
    names: dict[str, str] = {}
    for named in _NAMED.finditer(text):
        if "/" in (url := _evaluated(named[2], names)) and url[0] in "/*" and named[1] not in ("url", "path"):
            names[named[1]] = url
    for call in _CALL.finditer(text):
        if written := _CONCATENATION.match(text, call.end()):
            url = _evaluated(written[0], names)
        else:
            name = re.compile(r"(?:[\w$]+\.)*([\w$]+)").match(text, call.end())
            url = names.get(name[1], "") if name else ""
        if "/" not in url and not (url.startswith("*") and written and " + " in written[0]):
            continue
        verb = (call[1] or call[2] or "").lower()
        if not verb:
            opened = call.end() if "(" in call[0] else _start_of_options(text, call.start())
            method = _METHOD.search(text[opened : opened + 300].partition(");")[0])
            verb = method[1] if method else "get" if "fetch" in call[0] else ""
        key = url_key(url.lstrip("*"))
        if key.strip("*/"):
            yield call.start(), _VERBS.get(verb, verb.upper()), key
