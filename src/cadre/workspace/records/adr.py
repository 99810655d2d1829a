"""Decisions as Markdown: our own files, which hold everything, and ordinary Nygard and MADR records."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import yaml

from cadre.base.errors import CadreError
from cadre.base.text.decoding import decode, unix_newlines, well_formed
from cadre.store.decisions import ACTIVE, RETIRED, SUPERSEDED, Anchor, Decision, Event, timestamp

_FORMAT = 1
_STATUS_WORDS = {ACTIVE: "accepted", SUPERSEDED: "superseded", RETIRED: "deprecated"}
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)?---[ \t]*\n", re.DOTALL)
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
    ours: bool = False
    successor: str = ""
    """For an ordinary record: the file name or the number of the one that supersedes it."""


def stable_uid(*parts: object) -> str:
    """For a decision that arrives without one, so that a second import finds it again."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def status_from(words: str) -> str:
    if re.search(r"super[sc]eded", words, re.IGNORECASE):
        return SUPERSEDED
    closed = re.match(
        r"\W*(deprecated|rejected|retired|obsolete|withdrawn|abandoned|archived)", words, re.IGNORECASE
    )
    return RETIRED if closed else ACTIVE


def render(decision: Decision) -> str:
    """Text that would not be read back as it is, such as a carriage return, is also kept exactly, in ASCII."""
    text = _rendered(decision, exact=False)
    with suppress(CadreError):
        if read("", text.encode()).decision == decision._replace(id=0):
            return text
    return _rendered(decision, exact=True)


def _rendered(decision: Decision, exact: bool) -> str:
    own: dict[str, Any] = {
        "format": _FORMAT,
        "id": decision.uid,
        "superseded_by": decision.superseded_by,
        "anchors": [
            {name: value for name, value in anchor._asdict().items() if value or name != "watched"}
            for anchor in decision.anchors
        ],
        "history": [
            {name: value for name, value in each._asdict().items() if value} for each in decision.history
        ],
        "title": exact and decision.title,
        "rationale": exact and decision.rationale,
    }
    front = {
        "status": _STATUS_WORDS[decision.status],
        "date": decision.history[0].at[:10],
        "tags": list(decision.tags),
        "cadre": {name: value for name, value in own.items() if value},
    }
    matter = yaml.safe_dump(front, sort_keys=False, allow_unicode=not exact, width=10_000)
    heading = decision.title if _CONTROL.sub("", decision.title) else "Untitled"
    body = f"# {heading}\n\n{decision.rationale}\n"
    if exact:
        body = _CONTROL.sub("", body).replace("\n<<<<<<< ", "\n <<<<<<< ")
    return f"---\n{matter}---\n\n{body}"


def _front_matter(text: str) -> tuple[Mapping[str, Any], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # This loader leaves every value as text, so that a hash of digits stays what it is.
        front = yaml.load(found[1] or "", yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise CadreError("its front matter is not valid YAML") from error
    return front if isinstance(front, dict) else {}, text[found.end() :]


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


def _anchor(given: Mapping[str, Any]) -> Anchor:
    path = _text(given["path"])
    if "\0" in path or {"", ".", ".."} & set(path.split("/")):
        raise ValueError("an anchor's path is not inside the repository")
    shape, version, commit = (_hash(given[name]) for name in ("shape", "version", "commit"))
    branch = _text(given["branch"]).replace("\0", "")
    return Anchor(
        path,
        _text(given["symbol"]),
        shape,
        version,
        commit,
        branch,
        given["committed"] == "true",
        given.get("watched") == "true",
    )


def _ours(front: Mapping[str, Any], title: str, body: str) -> Decision:
    own = front["cadre"]
    if int(own["format"]) > _FORMAT:
        raise CadreError("a newer cf wrote it; upgrade cadre-fabric")
    history = tuple(
        Event(
            _text(each["at"]), _text(each["what"]), _hash(each.get("commit", "")), _text(each.get("note", ""))
        )
        for each in own["history"]
    )
    if not history or not own["id"] or not _DATE.match(history[0].at):
        raise ValueError("it has no id or no date")
    return Decision(
        0,
        _hash(own["id"]),
        _text(own.get("title", title)),
        _text(own.get("rationale", "")) or body.removeprefix("\n").removeprefix("\n").removesuffix("\n"),
        _tags(front),
        status_from(_text(front.get("status", ""))),
        _hash(own.get("superseded_by", "")),
        history,
        tuple(map(_anchor, own.get("anchors", ()))),
    )


def _ordinary(name: str, front: Mapping[str, Any], title: str, body: str) -> Record:
    facts = {key: value for key, value in front.items() if isinstance(value, str)}
    for key, pattern in (("status", _STATUS_SECTION), ("status", _STATUS_FIELD), ("date", _DATE_FIELD)):
        if key not in facts and (found := pattern.search(body)):
            facts[key] = found[1].strip()
            body = body[: found.start()] + body[found.end() :]
    status = facts.get("status", "")
    try:
        made = datetime.fromisoformat(facts.get("date", "")[:10]).replace(tzinfo=UTC)
    except ValueError:
        made = None
    title = _NUMBERING.sub("", title.strip())
    event = Event(timestamp(made), "recorded", note=" ".join(f"From {name}. {status}".split()))
    tags = (
        *_tags(front),
        *(("proposed",) if re.match(r"\W*(proposed|draft)", status, re.IGNORECASE) else ()),
    )
    decision = Decision(
        0, stable_uid(name, title), title, body.strip(), tags, status_from(status), history=(event,)
    )
    successor = _SUCCESSOR.search(status)
    return Record(decision, successor=successor[1] or successor[2] if successor else "")


def read(name: str, data: bytes, encodings: Sequence[str] = ()) -> Record:
    """`name` is the file's, without its folder. A `CadreError` says in a clause what is wrong with it."""
    if (decoded := decode(data, encodings)) is None:
        raise CadreError("it is not text")
    if _CONFLICT.search(text := unix_newlines(decoded.text)):
        raise CadreError("it has an unresolved merge conflict")
    front, rest = _front_matter(text)
    heading = _TITLE.search(rest)
    if (
        "cadre" not in front
        and isinstance(front.get("title"), str)
        and not (heading and not rest[: heading.start()].strip())
    ):
        return _ordinary(name, front, _text(front["title"]), rest)
    if heading is None:
        raise CadreError("it has no title")
    title, body = heading[1] or heading[2], rest[heading.end() :]
    if "cadre" not in front:
        return _ordinary(name, front, title, body)
    try:
        return Record(_ours(front, title, body), ours=True)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise CadreError(f"its `cadre` front matter is damaged ({error})") from error
