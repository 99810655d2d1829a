"""Decisions as Markdown: the files that cf exports, which hold everything, and ordinary Nygard and MADR records."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import yaml

from cadre.base.errors import CadreError
from cadre.base.text.decoding import decode, unix_newlines, well_formed
from cadre.decisions.model import (
    ACTIVE,
    LONGEST_TITLE,
    RETIRED,
    SUPERSEDED,
    Anchor,
    Decision,
    Event,
    timestamp,
)
from cadre.syntax.front_matter import front_matter, has_cadre_key

FORMAT = 1
STATUS_WORDS = {ACTIVE: "accepted", SUPERSEDED: "superseded", RETIRED: "deprecated"}
LARGEST_RECORD = 1 << 20
_ADOPTED = re.compile(r"^\s+adopted: true\s*$", re.MULTILINE)
_TITLE = re.compile(r"^# ([^\n]+)$|^([^\n]+)\n===+$", re.MULTILINE)
_NUMBERING = re.compile(r"^(?:ADR[-_ ]?\d+\s*[.:–—-]?|\d+\s*[.:–—)-])\s+", re.IGNORECASE)
_STATUS_SECTION = re.compile(r"^(?:#{2,3} +Status\b.*|Status\n--+)\n((?:(?!#|.+\n--+$).*\n?)*)", re.I | re.M)
_FIELD = r"^(?:[*-] +)?\**{}\**:\** *(.*)\n?"
_STATUS_FIELD = re.compile(_FIELD.format("Status"), re.IGNORECASE | re.MULTILINE)
_DATE_FIELD = re.compile(_FIELD.format("Date"), re.IGNORECASE | re.MULTILINE)
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d")
_SUCCESSOR = re.compile(r"super[sc]eded by\b[^\n]*?(?:\]\((?:[^)]*/)?([^)]+)\)|ADR[- ]?(\d+))", re.IGNORECASE)
_CONFLICT = re.compile(r"^<{7} .*\n(?:(?!<{7} ).*\n)*?>{7} ", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_HASH = re.compile("[0-9a-f]{0,64}")


class Record(NamedTuple):
    decision: Decision
    has_id: bool = False
    """Whether the file has `cadre` front matter, which holds the id, the anchors and the history."""
    successor: str = ""
    """For an ordinary record: the file name or the number of the record that supersedes it."""


def stable_uid(*parts: object) -> str:
    """A uid made from the parts, for a decision that arrives without one, so that a second import finds it again."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def status_from(words: str) -> str:
    if re.search(r"super[sc]eded", words, re.IGNORECASE):
        return SUPERSEDED
    closed = re.match(
        r"\W*(deprecated|rejected|retired|obsolete|withdrawn|abandoned|archived)", words, re.IGNORECASE
    )
    return RETIRED if closed else ACTIVE


def is_exported(text: str) -> bool:
    """Whether cf wrote the whole file. This also answers for a file that is damaged or in conflict."""
    return has_cadre_key(text) and not _ADOPTED.search(text)


def file_name(decision: Decision) -> str:
    """The name of a decision's file. It starts with the date, as running numbers would collide between branches."""
    slug = "-".join(re.findall(r"[^\W_]+", decision.title.lower()))[:50].strip("-")
    return "-".join(filter(None, (decision.history[0].at[:10], slug, decision.uid[:6]))) + ".md"


def masked(record: Record, mask: Callable[[str], str]) -> Record:
    """The record with its secrets masked. Raises if its title is empty or too long."""
    decision = record.decision
    if not decision.title.strip() or len(decision.title) > LONGEST_TITLE:
        raise CadreError(f"its title is empty, or longer than {LONGEST_TITLE} characters")
    decision = decision._replace(
        title=mask(decision.title),
        rationale=mask(decision.rationale),
        tags=tuple(map(mask, decision.tags)),
        forbid=tuple(map(mask, decision.forbid)),
        history=tuple(event._replace(note=mask(event.note)) for event in decision.history),
    )
    return record._replace(decision=decision)


def anchor_fields(anchor: Anchor) -> dict[str, Any]:
    return {name: value for name, value in anchor._asdict().items() if value or name != "watched"}


def event_fields(event: Event) -> dict[str, str]:
    return {name: value for name, value in event._asdict().items() if value}


def render(decision: Decision) -> str:
    """The text of a decision's file. Wording that Markdown would not give back exactly is also kept in ASCII YAML."""
    text = _rendered(decision, exact=False)
    with suppress(CadreError):
        if read("", text.encode()).decision == decision._replace(id=0, file=""):
            return text
    return _rendered(decision, exact=True)


def _rendered(decision: Decision, exact: bool) -> str:
    cadre: dict[str, Any] = {
        "format": FORMAT,
        "id": decision.uid,
        "superseded_by": decision.superseded_by,
        "anchors": list(map(anchor_fields, decision.anchors)),
        "forbid": list(decision.forbid),
        "requires": list(decision.requires),
        "history": list(map(event_fields, decision.history)),
        "title": exact and decision.title,
        "rationale": exact and decision.rationale,
    }
    front = {
        "status": STATUS_WORDS[decision.status],
        "date": decision.history[0].at[:10],
        "tags": list(decision.tags),
        "cadre": {name: value for name, value in cadre.items() if value},
    }
    matter = yaml.safe_dump(front, sort_keys=False, allow_unicode=not exact, width=10_000)
    body = _body(decision.title, decision.rationale)
    return f"---\n{matter}---\n\n{_printable(body) if exact else body}"


def _body(title: str, rationale: str) -> str:
    return f"# {title if _CONTROL.sub('', title) else 'Untitled'}\n\n{rationale}\n"


def _printable(body: str) -> str:
    return _CONTROL.sub("", body).replace("\n<<<<<<< ", "\n <<<<<<< ")


def split(text: str) -> tuple[Mapping[str, Any], str]:
    """The front matter's values, and the text that follows it."""
    if not (span := front_matter(text)):
        return {}, text
    try:
        # This loader leaves every value as text, so that a hash of digits stays what it is.
        front = yaml.load(text[span.start : span.end], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise CadreError("its front matter is not valid YAML") from error
    return front if isinstance(front, dict) else {}, text[span.body :]


def has_current_exact_copy(cadre: Mapping[str, Any], rest: str) -> bool:
    """Whether the exact wording in the front matter is still what the body says. An edit of the body wins."""
    if "title" not in cadre:
        return False
    return _printable(_body(_text(cadre["title"]), _text(cadre.get("rationale", "")))).split() == rest.split()


def status_span(body: str) -> tuple[int, int] | None:
    """Where the first line of an ordinary record's status stands in its body."""
    status = _STATUS_SECTION.search(body) or _STATUS_FIELD.search(body)
    words = status and re.compile(r"\S.*").search(body, *status.span(1))
    return words.span() if words else None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a list or a table stands where text belongs")
    return well_formed(value)


def _hash(value: object) -> str:
    if not _HASH.fullmatch(text := _text(value)):
        raise ValueError("a hash is not hexadecimal")
    return text


def _tags(front: Mapping[str, Any]) -> tuple[str, ...]:
    given = front.get("tags", [])
    tags = [tag.strip() for tag in given.split(",")] if isinstance(given, str) else given
    return tuple(_text(tag) for tag in tags if tag and isinstance(tag, str))


def read_anchor(given: Mapping[str, Any] | str) -> Anchor:
    """Parse an entry under `anchors`. One that a user typed may have only a path and a symbol, or be `path::symbol`."""
    if isinstance(given, str):
        given = dict(zip(("path", "symbol"), given.split("::", 1), strict=False))
    path = _text(given["path"])
    if path == ".":
        path = "**"
    elif path.endswith("/"):
        path += "**"
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError("an anchor's path is not inside the repository")
    shape, version, commit = (_hash(given.get(name, "")) for name in ("shape", "version", "commit"))
    return Anchor(
        path,
        _text(given.get("symbol", "")),
        shape,
        version,
        commit,
        _text(given.get("branch", "")).replace("\0", ""),
        given.get("committed") == "true",
        given.get("watched") == "true",
    )


def _one_or_more(value: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, [value] if isinstance(value, str) else value)))


def _with_cadre_fields(decision: Decision, cadre: Mapping[str, Any]) -> Decision:
    if int(cadre["format"]) > FORMAT:
        raise CadreError("a newer cf wrote it; upgrade cadre-fabric")
    history = tuple(
        Event(
            _text(event["at"]),
            _text(event["what"]),
            _hash(event.get("commit", "")),
            _text(event.get("note", "")),
        )
        for event in cadre["history"]
    )
    if not history or not cadre["id"] or not _DATE.match(history[0].at):
        raise ValueError("it has no id or no date")
    return decision._replace(
        uid=_hash(cadre["id"]),
        superseded_by="" if decision.status == ACTIVE else _hash(cadre.get("superseded_by", "")),
        history=history,
        anchors=tuple(map(read_anchor, cadre.get("anchors", ()))),
        forbid=_one_or_more(cadre.get("forbid", ())),
        requires=_one_or_more(cadre.get("requires", ())),
    )


def _read_exported(front: Mapping[str, Any], title: str, body: str, rest: str) -> Decision:
    cadre = front["cadre"]
    rationale = body.removeprefix("\n").removeprefix("\n").removesuffix("\n")
    if has_current_exact_copy(cadre, rest):
        title, rationale = _text(cadre["title"]), _text(cadre.get("rationale", ""))
    return Decision(0, "", title, rationale, _tags(front), status_from(_text(front.get("status", ""))))


def _read_ordinary(name: str, front: Mapping[str, Any], title: str, body: str) -> Record:
    facts = {key: value for key, value in front.items() if isinstance(value, str)}
    for key, pattern in (("status", _STATUS_SECTION), ("status", _STATUS_FIELD), ("date", _DATE_FIELD)):
        if key not in facts and (match := pattern.search(body)):
            facts[key] = match[1].strip()
            body = body[: match.start()] + body[match.end() :]
    status = facts.get("status", "")
    made = ""
    with suppress(ValueError):
        made = timestamp(datetime.fromisoformat(facts.get("date", "")[:10]).replace(tzinfo=UTC))
    title = _NUMBERING.sub("", title.strip())
    event = Event(made, "recorded", note=" ".join(f"From {name}. {status}".split()))
    tags = _tags(front)
    if re.match(r"\W*(proposed|draft)", status, re.IGNORECASE):
        tags += ("proposed",)
    decision = Decision(
        0, stable_uid(name, title), title, body.strip(), tags, status_from(status), history=(event,)
    )
    successor = _SUCCESSOR.search(status)
    return Record(decision, successor=successor[1] or successor[2] if successor else "")


def read(name: str, data: bytes, encodings: Sequence[str] = ()) -> Record:
    """Parse a decision's file, whose `name` has no folder. A `CadreError` says in a clause what is wrong with it.

    The first event of an ordinary record has an empty time if the record gives no date.
    """
    if len(data) > LARGEST_RECORD:
        raise CadreError(f"it is over the limit of {LARGEST_RECORD >> 20} MiB")
    if (decoded := decode(data, encodings)) is None:
        raise CadreError("it is not text")
    if _CONFLICT.search(text := unix_newlines(decoded.text)):
        raise CadreError("it has an unresolved merge conflict")
    front, rest = split(text)
    heading = _TITLE.search(rest)
    cadre = front.get("cadre")
    is_ordinary = cadre is None or (isinstance(cadre, dict) and cadre.get("adopted") == "true")
    opens_with_heading = heading and not rest[: heading.start()].strip()
    if is_ordinary and isinstance(front.get("title"), str) and not opens_with_heading:
        title, body = _text(front["title"]), rest
    elif heading:
        title, body = heading[1] or heading[2], rest[heading.end() :]
    else:
        raise CadreError("it has no title")
    if cadre is None:
        return _read_ordinary(name, front, title, body)
    try:
        if is_ordinary:
            record = _read_ordinary(name, front, title, body)
        else:
            record = Record(_read_exported(front, title, body, rest))
        return record._replace(decision=_with_cadre_fields(record.decision, cadre), has_id=True)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise CadreError(f"its `cadre` front matter is damaged ({error})") from error
