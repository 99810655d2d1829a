"""Rendering failures: the name, message and `file:line` of each, and a message that many share only once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from cadre.features.shell.generic import shorten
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
_PARTICULARS = re.compile(r"\w+://\S+|(?<![\w.])/[\w./?=&%-]+|\b[\w-]*\d[\w-]*")
_FILE_AND_LINE = re.compile(r"(?<![\w./-])[\w./-]+\.[A-Za-z]+:\d+")
_MANY, _VERY_MANY, _NAMED_OF_VERY_MANY, _NAMED_CASES = 20, 100, 10, 3
_SUGGESTED_LINES = 10
_PLACES_A_LINE = 8
_SHOWN_IN_FULL = 4
_MESSAGE_CHARS = {True: 800, False: 330}


class OutputRow(NamedTuple):
    text: str
    completes: int = 0
    """The number of failures that have been shown in whole once this row has."""


@dataclass
class _Failure:
    head: str
    lines: list[
        tuple[str, str]
    ]  # Each with its sort: "message", "frame", "source", "printed" or "suggestion".
    has_own_values: bool = False

    def of(self, sort: str) -> list[int]:
        return [position for position, line in enumerate(self.lines) if line[0] == sort]

    def texts(self, positions: Sequence[int]) -> list[str]:
        return [self.lines[position][1] for position in positions]


def renderings(
    entries: Sequence[Entry], changed: Collection[str] = ()
) -> tuple[list[OutputRow], list[OutputRow]]:
    """The failures with the first few in detail, and all of them in brief. `changed` are the uncommitted files."""
    by_message: dict[object, list[_Failure]] = {}
    for failure in map(_read, entries):
        message = _cause(failure, len(entries) > _MANY)
        by_message.setdefault((message or id(failure), _is_place(failure)), []).append(failure)
    by_message = _with_cases_together(by_message)
    stems = {_stem(path) for path in changed}
    # A cause of very many failures leads, as its list is cut short. Otherwise the budget should cut a repeat
    # rather than another failure.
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
    """Where a test failed and what it raised, without the values. Failing that, its name without its parameters."""
    text = "\n".join(text for sort, text in failure.lines if sort != "printed")
    raised = [found[0] for line in failure.texts(failure.of("message")) if (found := _EXCEPTION.match(line))]
    return *(_FILE_AND_LINE.findall(text) or [re.split(r"\[|/(?!.*::)| \(", failure.head)[0]]), *raised[-1:]


def _with_cases_together(groups: dict[object, list[_Failure]]) -> dict[object, list[_Failure]]:
    """The many cases of one test that fail at the same line have one cause, whatever their values."""
    origins = {key: _origin(group[0]) for key, group in groups.items() if not _is_place(group[0])}
    variants = Counter(origins.values())
    together: dict[object, list[_Failure]] = {}
    for key, group in groups.items():
        is_case = key in origins and variants[origins[key]] > _MANY
        together.setdefault(origins[key] if is_case else key, []).extend(group)
        for failure in group:
            failure.has_own_values = is_case
    return together


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0].lower()


def _nearness(group: Sequence[_Failure], changed_stems: Collection[str]) -> int:
    """2 if it names a changed file, and 1 if it names the tests of one."""
    failure = group[0]
    text = " ".join([failure.head, *failure.texts(failure.of("frame"))])
    stems = set(map(_stem, _FILE.findall(text)))
    if not stems.isdisjoint(changed_stems):
        return 2
    return any(_TEST_AFFIX.sub("", stem) in changed_stems for stem in stems)


def _cause(failure: _Failure, is_one_of_many: bool) -> tuple[str, ...]:
    """Among many failures, those that raise the same thing apart from ids, numbers and URLs have one cause."""
    texts = failure.texts(failure.of("message"))
    raised = [text for text in texts if _EXCEPTION.match(text) and "Assertion" not in text][-1:]
    if is_one_of_many and raised:
        return (_PARTICULARS.sub("…", raised[0]),)
    texts += [] if is_one_of_many else failure.texts(failure.of("suggestion"))
    return tuple(re.sub(r"0x[0-9a-f]{6,}", "0x", text) for text in texts)


def _is_cut_short(group: Sequence[_Failure]) -> bool:
    return group[0].has_own_values or (len(group) > _VERY_MANY and not _is_place(group[0]))


def _is_place(failure: _Failure) -> bool:
    return bool(_PLACE.fullmatch(failure.head)) and not re.match(r"FAIL|ERROR|not ok|panic", failure.head)


def _read(entry: Entry) -> _Failure:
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
    return _Failure(shorten(head), lines)


def _ends(positions: list[int], first: int, last: int) -> list[int]:
    return (
        positions
        if len(positions) <= first + last
        else positions[:first] + positions[len(positions) - last :]
    )


def _own_frames(failure: _Failure, seen: set[str]) -> list[int]:
    """Those in the project. One that is in `seen`, as a wrapper of every test would be, tells nothing new."""
    frames = failure.of("frame")
    own = {
        failure.lines[n][1].replace("./", ""): n
        for n in reversed(frames)
        if not _LIBRARY.search(failure.lines[n][1])
    }
    new = [n for n in own.values() if failure.lines[n][1] not in seen]
    return sorted(new or own.values()) or _ends(frames, 1, 1)


def _body(failure: _Failure, seen: set[str], full: bool) -> list[str]:
    messages = failure.of("message")
    # In a chain of exceptions, the last is the one that failed the test.
    raised = [n for n in messages if _EXCEPTION.match(failure.lines[n][1])][-1:]
    # In a diff, the lines that differ say more than the first ones.
    differing = [n for n in messages[1:] if _DIFFERS.match(failure.lines[n][1])]
    opening = _ends(messages, 10, 2) if full else messages[: 1 if differing else 4]
    # Lines that dump whole objects are worth less than their length.
    lengths = accumulate(map(len, failure.texts(opening)))
    opening = opening[: max(1, sum(length < _MESSAGE_CHARS[full] for length in lengths))]
    kept = {*opening, *differing[: 10 if full else 4], *raised}
    hidden = len(messages) - len(kept)
    frames = _ends(_own_frames(failure, seen), *((2, 2) if full else (1, 1)))
    seen.update(text for text in failure.texts(frames) if not _TEST_FILE.search(text))
    kept.update(frames, failure.of("suggestion")[:_SUGGESTED_LINES])
    hidden += len(failure.of("suggestion")[_SUGGESTED_LINES:])
    if full:
        sources = failure.of("source")
        marked = [n for n in sources if failure.lines[n][1].startswith("> ")]
        kept.update(marked[:1] or [n for n in sources if n - 1 in frames], failure.of("printed")[-3:])
    texts = failure.texts(sorted(kept))
    return [*texts, f"[+{hidden} lines]"] if hidden else texts


def _group_rows(group: list[_Failure], seen: set[str], full: bool) -> list[OutputRow]:
    first, *others = group
    body = _body(first, seen, full)
    if _is_place(first):
        texts = [f"{first.head}: {''.join(body[:1])}", *(f" {text}" for text in body[1:])]
        chunks = [others[n : n + _PLACES_A_LINE] for n in range(0, len(others), _PLACES_A_LINE)]
        more = [OutputRow(f" also {_places(chunk)}", len(chunk)) for chunk in chunks]
    else:
        texts = [first.head, *(f" {text}" for text in body)]
        same = "same cause, with other values," if first.has_own_values else "same message"
        more = [OutputRow(f" {same} in {len(others)} more:")] if others else []
        most = _NAMED_CASES if first.has_own_values else _NAMED_OF_VERY_MANY
        named = others[:most] if _is_cut_short(group) else others
        more += [OutputRow(" ".join([f" {each.head}", *_new_places(each, body, seen)]), 1) for each in named]
        if unnamed := len(others) - len(named):
            more.append(OutputRow(f" [and {unnamed:,} more, which the stored output names]", unnamed))
    return [*map(OutputRow, texts[:-1]), OutputRow(texts[-1], 1), *more]


def _places(failures: list[_Failure]) -> str:
    """Without columns, and so each line once."""
    return " ".join(dict.fromkeys(re.sub(r"(:\d+)(:\d+)+$", r"\1", each.head) for each in failures))


def _new_places(failure: _Failure, shown: list[str], seen: set[str]) -> list[str]:
    frames = [text for text in failure.texts(_ends(_own_frames(failure, seen), 1, 1)) if text not in shown]
    return [place[0] for text in frames if (place := re.search(r"[^\s(']+:\d+", text))]
