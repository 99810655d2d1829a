"""Rendering failures: the name, message and `file:line` of each, and a message that many share only once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from cadre.features.shell.digest import shorten
from cadre.features.shell.parse import Entry

_PLACE = re.compile(r"\S.*\.\w+(:\d+)+")
_PYTHON_FRAME = re.compile(r'[ |]*File "(.+)", line (\d+)(?:, (in .*))?')
_FRAME = re.compile(
    r"""(?x) (?:at|❯|location:)\ .*(?::\d+|\(native\)|<anonymous>|Native\ Method|Unknown\ Source)\)?'?(?:\ \{)?
      | (?:at\ )?(?:async\ |new\ )?\S+\ \((?:<anonymous>|index\ \d+)\)
      | \S+\.py:\d+:?(?:\ in\ \S+|\ [\w.]+)? | (?:(?:async\ |new\ )?\S+\ \()?\S+[\w>]:\d+(?::\d+)?\)?(?:\ \+0x\w+)?"""
)
_LIBRARY = re.compile(
    r"""(?x) -packages[/\\] | node_modules | \bnode: | [/\\][lL]ib[/\\]python | <frozen | /rustc/ | /\.cargo/
      | /pkg/mod/ | /src/(?:testing|runtime|reflect)/ | \((?:native|<anonymous>|index\ \d+)\)
      | ^at\ (?:java|jdk|sun|junit|org\.(?:junit|apache\.maven|hamcrest|assertj|gradle))\."""
)
_TEST_FILE = re.compile(r"(?i)(?:test|spec)[\w.-]*:\d")
_FILE = re.compile(r"(?<![\w-])[\w-]+\.[A-Za-z.]+")
_TEST_AFFIX = re.compile(r"^test_|[_-]?(?:tests?|spec)$")
_EXCEPTION = re.compile(r"(?:E |Caused by: )?[\w.]+(?:Error|Exception)\b")
_DIFFERS = re.compile(r"(?:E )?[-+] (?!Expected|Received|actual - |expected - | +(?:where|and) )")
_UNDERLINE = re.compile(r"(?:E )?(?:\? [\s^+-]*|[\s^~|]*)|E")
_VARYING_PARTS = re.compile(r"\w+://\S+|(?<![\w.])/[\w./?=&%-]+|\b[\w-]*\d[\w-]*")
_FILE_AND_LINE = re.compile(r"(?<![\w./-])[\w./-]+\.[A-Za-z]+:\d+")
_MANY, _VERY_MANY, _NAMED_OF_VERY_MANY, _NAMED_CASES = 20, 100, 10, 3
_SUGGESTED_LINES = 10
_PLACES_PER_LINE = 8
_SHOWN_IN_FULL = 4
_FULL_MESSAGE_CHARS, _BRIEF_MESSAGE_CHARS = 800, 330


class OutputRow(NamedTuple):
    text: str
    completes: int = 0
    """How many failures end with this row, and so count as shown once the row is."""


@dataclass
class _Failure:
    head: str
    lines: list[str]
    roles: list[str]  # For each line: "message", "frame", "source", "printed" or "suggestion".
    is_variant: bool = False  # One of many cases of a test that fail alike, but with different values.

    def positions(self, role: str) -> list[int]:
        return [position for position, line_role in enumerate(self.roles) if line_role == role]

    def texts(self, role: str) -> list[str]:
        return [self.lines[position] for position in self.positions(role)]


def renderings(
    entries: Sequence[Entry], changed: Collection[str] = ()
) -> tuple[list[OutputRow], list[OutputRow]]:
    """The failures with the first few in detail, and all of them in brief. `changed` are the uncommitted files."""
    by_message: dict[object, list[_Failure]] = {}
    for failure in map(_classify_lines, entries):
        message = _cause(failure, len(entries) > _MANY)
        by_message.setdefault((message or id(failure), _is_diagnostic(failure)), []).append(failure)
    by_message = _with_cases_together(by_message)
    stems = {_stem(path) for path in changed}
    # A group whose list of names is cut short takes little room, so it goes first. Other large groups go last,
    # so that the budget cuts repeats rather than different failures.
    groups = sorted(
        by_message.values(),
        key=lambda group: (not _is_cut_short(group), len(group) > _MANY, -_nearness(group, stems)),
    )
    seen: set[str] = set()
    brief = [_group_rows(group, seen, full=False) for group in groups]
    detailed = [_group_rows(group, set(), full=True) for group in groups[:_SHOWN_IN_FULL]]
    detailed += brief[_SHOWN_IN_FULL:]
    return [row for rows in detailed for row in rows], [row for rows in brief for row in rows]


def _origin(failure: _Failure) -> tuple[str, ...]:
    """Where a test failed, or else its name without parameters, followed by the type of exception that it raised."""
    text = "\n".join(failure.lines[n] for n, role in enumerate(failure.roles) if role != "printed")
    places = _FILE_AND_LINE.findall(text) or [re.split(r"\[|/(?!.*::)| \(", failure.head)[0]]
    raised = [match[0] for line in failure.texts("message") if (match := _EXCEPTION.match(line))]
    return *places, *raised[-1:]


def _with_cases_together(groups: dict[object, list[_Failure]]) -> dict[object, list[_Failure]]:
    """Merge the groups of a test's many cases that fail at one line, as they have one cause whatever their values."""
    origins = {key: _origin(group[0]) for key, group in groups.items() if not _is_diagnostic(group[0])}
    variants = Counter(origins.values())
    together: dict[object, list[_Failure]] = {}
    for key, group in groups.items():
        is_case = key in origins and variants[origins[key]] > _MANY
        together.setdefault(origins[key] if is_case else key, []).extend(group)
        for failure in group:
            failure.is_variant = is_case
    return together


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lower()


def _nearness(group: Sequence[_Failure], changed_stems: Collection[str]) -> int:
    """2 if the group's first failure names a changed file, 1 if it names the tests of one, and otherwise 0."""
    failure = group[0]
    text = " ".join([failure.head, *failure.texts("frame")])
    stems = set(map(_stem, _FILE.findall(text)))
    if not stems.isdisjoint(changed_stems):
        return 2
    return any(_TEST_AFFIX.sub("", stem) in changed_stems for stem in stems)


def _cause(failure: _Failure, is_one_of_many: bool) -> tuple[str, ...]:
    """The key by which failures are grouped. Among many failures, ids, numbers and URLs in an exception are ignored."""
    texts = failure.texts("message")
    raised = [text for text in texts if _EXCEPTION.match(text) and "Assertion" not in text][-1:]
    if is_one_of_many and raised:
        return (_VARYING_PARTS.sub("…", raised[0]),)
    texts += [] if is_one_of_many else failure.texts("suggestion")
    return tuple(re.sub(r"0x[0-9a-f]{6,}", "0x", text) for text in texts)


def _is_cut_short(group: Sequence[_Failure]) -> bool:
    return group[0].is_variant or (len(group) > _VERY_MANY and not _is_diagnostic(group[0]))


def _is_diagnostic(failure: _Failure) -> bool:
    """Whether the failure is headed by `file:line`, as a compiler's is, and not by a test's name."""
    return bool(_PLACE.fullmatch(failure.head)) and not re.match(r"FAIL|ERROR|not ok|panic", failure.head)


def _classify_lines(entry: Entry) -> _Failure:
    head, message = (entry.head, entry.message) if entry.head else (entry.message, "")
    lines = [("frame" if _FRAME.fullmatch(message) else "message", message)] if message else []
    printed = after_python_frame = is_suggesting = False
    for raw in entry.body:
        text = re.sub(r"^([E>])  +", r"\1 ", shorten(raw.strip().removeprefix(f"{head}: ")))
        is_source = text.startswith("> ") or (after_python_frame and raw.startswith("    "))
        if frame := _PYTHON_FRAME.fullmatch(raw):
            is_the_test = frame[3] and f" {frame[3].removeprefix('in ')} (" in head
            text = f"{frame[1]}:{frame[2]}: {'' if is_the_test else frame[3] or ''}".rstrip()
        after_python_frame = bool(frame) or bool(re.fullmatch(r"\S+\.py:\d+: in \S+", text))
        suggests = entry.rule.suggests.search(raw)
        is_suggesting = bool(suggests) or (is_suggesting and not raw.startswith("note"))
        if suggests or (is_suggesting and entry.rule.suggested.search(raw)):
            lines.append(("suggestion", shorten(raw[suggests.start() if suggests else 0 :].strip())))
        elif entry.rule.printed.search(raw):
            printed = True
        elif _UNDERLINE.fullmatch(text) or (entry.rule.drop.search(raw) and not (is_source or printed)):
            continue
        elif printed:
            lines.append(("printed", f"printed: {text}"))
        elif frame or _FRAME.fullmatch(text):
            lines.append(("frame", text))
        else:
            lines.append(("source" if is_source else "message", re.sub(r"^\| [ |_^-]*", "", text)))
    return _Failure(shorten(head), [text for _, text in lines], [role for role, _ in lines])


def _first_and_last(positions: list[int], first: int, last: int) -> list[int]:
    return positions[:first] + positions[first:][-last:]


def _project_frames(failure: _Failure, seen: set[str]) -> list[int]:
    """The positions of the project's stack frames, preferring those not `seen` before, as a shared wrapper's is."""
    frames = failure.positions("frame")
    in_project = [n for n in frames if not _LIBRARY.search(failure.lines[n])]
    distinct = {failure.lines[n].replace("./", ""): n for n in reversed(in_project)}.values()
    unseen = [n for n in distinct if failure.lines[n] not in seen]
    return sorted(unseen or distinct) or _first_and_last(frames, 1, 1)


def _body(failure: _Failure, seen: set[str], full: bool) -> list[str]:
    messages = failure.positions("message")
    # In a chain of exceptions, the last is the one that failed the test.
    raised = [n for n in messages if _EXCEPTION.match(failure.lines[n])][-1:]
    # In a diff, the lines that differ say more than the first ones.
    differing = [n for n in messages[1:] if _DIFFERS.match(failure.lines[n])]
    opening = _first_and_last(messages, 10, 2) if full else messages[: 1 if differing else 4]
    # The message is also limited in characters, since a line that dumps a whole object says little.
    room = _FULL_MESSAGE_CHARS if full else _BRIEF_MESSAGE_CHARS
    lengths = accumulate(len(failure.lines[n]) for n in opening)
    opening = opening[: max(1, sum(length < room for length in lengths))]
    kept = {*opening, *differing[: 10 if full else 4], *raised}
    hidden = len(messages) - len(kept)
    frames = _first_and_last(_project_frames(failure, seen), *((2, 2) if full else (1, 1)))
    seen.update(failure.lines[n] for n in frames if not _TEST_FILE.search(failure.lines[n]))
    kept.update(frames, failure.positions("suggestion")[:_SUGGESTED_LINES])
    hidden += len(failure.positions("suggestion")[_SUGGESTED_LINES:])
    if full:
        sources = failure.positions("source")
        marked = [n for n in sources if failure.lines[n].startswith("> ")]
        kept.update(marked[:1] or [n for n in sources if n - 1 in frames], failure.positions("printed")[-3:])
    texts = [failure.lines[n] for n in sorted(kept)]
    return [*texts, f"[+{hidden} lines]"] if hidden else texts


def _group_rows(group: list[_Failure], seen: set[str], full: bool) -> list[OutputRow]:
    first, *others = group
    body = _body(first, seen, full)
    if _is_diagnostic(first):
        texts = [f"{first.head}: {''.join(body[:1])}", *(f" {text}" for text in body[1:])]
        chunks = [others[n : n + _PLACES_PER_LINE] for n in range(0, len(others), _PLACES_PER_LINE)]
        more = [OutputRow(f" also {_places(chunk)}", len(chunk)) for chunk in chunks]
    else:
        texts = [first.head, *(f" {text}" for text in body)]
        relation = "same cause, with other values," if first.is_variant else "same message"
        more = [OutputRow(f" {relation} in {len(others)} more:")] if others else []
        most = _NAMED_CASES if first.is_variant else _NAMED_OF_VERY_MANY
        named = others[:most] if _is_cut_short(group) else others
        for other in named:
            more.append(OutputRow(" ".join([f" {other.head}", *_new_places(other, body, seen)]), 1))
        if unnamed := len(others) - len(named):
            more.append(OutputRow(f" [and {unnamed:,} more, which the stored output names]", unnamed))
    return [*map(OutputRow, texts[:-1]), OutputRow(texts[-1], 1), *more]


def _places(failures: list[_Failure]) -> str:
    """The failures' places without column numbers, so that each line is named once."""
    return " ".join(dict.fromkeys(re.sub(r"(:\d+)(:\d+)+$", r"\1", failure.head) for failure in failures))


def _new_places(failure: _Failure, shown: list[str], seen: set[str]) -> list[str]:
    """The `file:line` of the failure's first and last project frame, unless `shown` already holds that frame."""
    frames = [failure.lines[n] for n in _first_and_last(_project_frames(failure, seen), 1, 1)]
    return [place[0] for text in frames if text not in shown and (place := re.search(r"[^\s(']+:\d+", text))]
