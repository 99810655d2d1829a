"""Applying filters: sorting the lines of an output into summary, failures, warnings, noise and the rest."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from cadre.features.shell.filter_table import BlockRule, Filter

# Patterns see only this much of a line, which bounds their cost.
_MATCHED_CHARS = 2000


class Line(NamedTuple):
    number: int
    text: str
    role: str = "other"  # Or "summary" or "noise".


@dataclass
class Entry:
    """The lines that one block rule claims: a failed test, a diagnostic, a commit."""

    rule: BlockRule
    number: int
    values: dict[str, str]
    body: list[str] = field(default_factory=list)
    head: str = ""

    @property
    def name(self) -> str:
        # pytest calls one test both `Class::test` and `Class.test`.
        return self.values.get("name", "").replace("::", ".")

    @property
    def message(self) -> str:
        return " ".join(filter(None, map(self.values.get, ("severity", "message", "detail"))))


@dataclass
class Report:
    summary: list[str] = field(default_factory=list)
    failures: list[Entry] = field(default_factory=list)
    warnings: list[Entry] = field(default_factory=list)
    skips: list[Entry] = field(default_factory=list)
    other: list[Line] = field(default_factory=list)


def parse(lines: Sequence[Line], filters: Sequence[Filter]) -> Iterator[Line | Entry]:
    """Each line with its role, or as part of an entry, in order."""
    context: dict[str, str] = {}
    inner = {position for each in filters if each.sections for position in _inner_runs(lines, each)}
    position = 0
    while position < len(lines):
        line = lines[position]
        text = line.text[:_MATCHED_CHARS]
        position += 1
        for each in filters:
            if match := each.context.search(text):
                context |= match.groupdict()
        if position - 1 in inner:
            yield line
        elif any(each.summary.search(text) for each in filters):
            yield line._replace(role="summary")
        elif found := _start(text, filters):
            each, rule, values = found
            entry = Entry(rule, line.number, context | values | {"start": line.text})
            while position < len(lines) and (
                position in inner or _continues(each, rule, lines[position].text[:_MATCHED_CHARS])
            ):
                _add(entry, lines[position].text)
                position += 1
            if not any(map(rule.unless.search, (text, *entry.body))):
                entry.head = " ".join(rule.head.format_map(defaultdict(str, entry.values)).split())
                yield entry
        else:
            yield line._replace(role="noise") if any(each.noise.search(text) for each in filters) else line


@dataclass
class _Run:
    start: int
    section: int
    inner: list[range] = field(default_factory=list)


def _inner_runs(lines: Sequence[Line], each: Filter) -> Iterator[int]:
    """The positions of runs that a test printed: there, the sections start over before the outer run has ended.

    Both must be seen to end. If one was killed, too many failures are better than too few.
    """
    begun: list[_Run] = []
    for position, line in enumerate(lines):
        text = line.text[:_MATCHED_CHARS]
        section = next((n for n, pattern in enumerate(each.sections) if pattern.search(text)), None)
        if section is None:
            continue
        if (
            section == len(each.sections) - 1
            and len(begun) == 1
            and _goes_on(lines, position, each, begun[0].section)
        ):
            yield position
            continue
        if not begun or section == 0 or section < begun[-1].section:
            begun.append(_Run(position, section))
        begun[-1].section = section
        if section == len(each.sections) - 1:
            ended = begun.pop()
            yield from chain.from_iterable(ended.inner)
            if begun:
                begun[-1].inner.append(range(ended.start, position + 1))


def _goes_on(lines: Sequence[Line], position: int, each: Filter, section: int) -> bool:
    """Whether a closing line was only printed by a test: the run's later sections follow it."""
    for number in range(position + 1, len(lines)):
        text = lines[number].text[:_MATCHED_CHARS]
        following = next((n for n, pattern in enumerate(each.sections) if pattern.search(text)), None)
        if following is not None:
            return section < following or following == section == 1
    return False


def _start(text: str, filters: Sequence[Filter]) -> tuple[Filter, BlockRule, dict[str, str]] | None:
    for each in filters:
        for rule in each.blocks:
            if match := rule.start.search(text):
                return each, rule, match.groupdict("")
    return None


def _continues(each: Filter, rule: BlockRule, text: str) -> bool:
    if rule.until is None:
        return bool(rule.continues.search(text))
    if rule.until.search(text) or each.summary.search(text):
        return False
    # Recaps, warnings and skips look like much that a test may print, so they do not end the test's block.
    ending = (other for other in each.blocks if other.role not in ("recap", "warning", "skip"))
    return rule.opaque or not any(other.start.search(text) for other in ending)


def _add(entry: Entry, text: str) -> None:
    for pattern in entry.rule.fields:
        match = pattern.search(text[:_MATCHED_CHARS])
        if match and not any(entry.values.get(key) for key in pattern.groupindex):
            entry.values |= match.groupdict("")
            return
    entry.body.append(text)


def report(lines: Sequence[Line], filters: Sequence[Filter]) -> Report:
    """What a test runner, linter or compiler reported, with all that it said of one failure brought together."""
    result = Report()
    logs: dict[str, list[Entry]] = defaultdict(list)
    recaps, printed = [], []
    judged = set()
    for item in parse(lines, filters):
        if isinstance(item, Line):
            if item.role == "summary":
                result.summary.append(item.text)
            elif item.role == "other" and item.text:
                result.other.append(item)
        elif item.rule.role == "log":
            logs[item.name].append(item)
        elif item.rule.role == "recap":
            recaps.append(item)
        elif item.rule.role == "printed":
            printed.append(item)
        else:
            judged.add(item.name)
            item.body[:0] = [text for log in logs.pop(item.name, ()) for text in log.body]
            lists = {"failure": result.failures, "warning": result.warnings, "skip": result.skips}
            lists.get(item.rule.role, []).append(item)

    # A test that never got a verdict took the process down with it.
    shown = [log for name in logs if name.partition("/")[0] not in judged for log in logs[name]]
    failed = "".join(f"{failure.name}\n" for failure in result.failures)
    # A run with no summary may have died of what a test printed.
    shown += [each for each in printed if f"{each.name}\n" in failed or not result.summary]
    for log in shown:
        result.other += [Line(log.number + n, text) for n, text in enumerate([log.head, *log.body])]
    result.other.sort()
    _share_messages(result.failures)
    result.failures = _without_repeats(_with_recaps(result.failures, recaps))
    result.warnings = _without_repeats(result.warnings)
    return result


def _share_messages(failures: list[Entry]) -> None:
    for later, earlier in zip(failures[:0:-1], failures[-2::-1], strict=True):
        if earlier.rule.shares_next and not earlier.body:
            earlier.body = later.body


def _with_recaps(failures: list[Entry], recaps: list[Entry]) -> list[Entry]:
    waiting: dict[str, deque[Entry]] = defaultdict(deque)
    for failure in failures:
        waiting[failure.name].append(failure)
    alone = []
    for recap in recaps:
        if waiting[recap.name]:
            waiting[recap.name].popleft().head = recap.head
        else:
            alone.append(recap)
    return failures + alone


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    """Some programs print each failure again at the end."""
    unique: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        shown = (text for text in entry.body if text and not entry.rule.drop.search(text))
        unique.setdefault((entry.head, entry.message, *shown), entry)
    return list(unique.values())
